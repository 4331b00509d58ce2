package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"github.com/vouchgate/vouchgate/internal/door/httpguard"
	"github.com/vouchgate/vouchgate/internal/door/mcp"
)

// httpFlags say which sides of the gateway speak Streamable HTTP.
type httpFlags struct {
	url, listen string
	headers     []string
	listener    mcp.Listener
	// ownToken is true if --header supplies Authorization, so that no sign-in is used.
	ownToken bool
}

var variableReference = regexp.MustCompile(`\$\{\w+\}`)

func (f *httpFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "url", "", "guard the Streamable HTTP server at `URL`, instead of COMMAND")
	flags.StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` to --url, with ${VAR} read from the environment (repeatable)")
	// Hosts expand ${VAR} in arguments themselves, which would put the value on the command line.
	flags.Func("header-env", "send to --url the header `NAME=VAR`, whose value is in that variable (repeatable)", func(pair string) error {
		name, variable, _ := strings.Cut(pair, "=")
		reference := "${" + variable + "}"
		if variableReference.FindString(reference) != reference {
			return errors.New("write it as NAME=VAR, such as X-Api-Key=API_KEY")
		}
		f.headers = append(f.headers, name+": "+reference)
		return nil
	})
	flags.StringVar(&f.listen, "listen", "", "serve clients over Streamable HTTP at `[HOST:]PORT` (default host: 127.0.0.1)")
	registerAccess(cmd, &f.listener.Access)
	flags.IntVar(&f.listener.MaxSessions, "max-sessions", 256, "keep at most `N` sessions under --listen")
	flags.DurationVar(&f.listener.IdleTimeout, "idle-timeout", time.Hour, "end a session under --listen that is idle for `DURATION`")
}

// check refuses flags that do not go together, and reads the others.
func (f *httpFlags) check(cmd *cobra.Command, command []string) error {
	switch {
	case f.url == "" && len(command) == 0:
		return errors.New(`name the server's command after "--", or its address with --url`)
	case f.url != "" && len(command) > 0:
		return errors.New("give either --url or a command, not both")
	case f.url == "" && len(f.headers) > 0:
		return errors.New("--header needs --url")
	case f.listener.MaxSessions < 1 || f.listener.IdleTimeout <= 0:
		return errors.New("--max-sessions and --idle-timeout must be above zero")
	}
	for _, name := range []string{"allow-host", "allow-origin", "max-sessions", "idle-timeout"} {
		if f.listen == "" && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s needs --listen", name)
		}
	}
	if err := tidyAccess(&f.listener.Access); err != nil || f.url == "" {
		return err
	}
	header, err := parseHeaders(f.headers)
	if err != nil {
		return fmt.Errorf("--header: %w", err)
	}
	f.ownToken = header.Get("Authorization") != ""
	if f.listener.Endpoint, err = mcp.NewEndpoint(f.url, header); err != nil {
		return fmt.Errorf("--url: %w", err)
	}
	return nil
}

// parseHeaders never repeats a value in an error, since most are secrets.
func parseHeaders(lines []string) (http.Header, error) {
	header := make(http.Header)
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(name) {
			return nil, errors.New("write it as 'NAME: VALUE', such as 'Authorization: Bearer ${TOKEN}'")
		}
		name = http.CanonicalHeaderKey(name)
		if strings.HasPrefix(name, "Mcp-") || strings.HasPrefix(name, "Content-") || slices.Contains([]string{"Host", "Accept-Encoding", "Last-Event-Id"}, name) {
			return nil, fmt.Errorf("%s is set by the gateway; leave it out", name)
		}
		var unset error
		value = strings.TrimSpace(variableReference.ReplaceAllStringFunc(value, func(reference string) string {
			text := os.Getenv(strings.Trim(reference, "${}"))
			if text == "" {
				unset = fmt.Errorf("%s needs %s, which is empty; set it in the gateway's environment", name, reference)
			}
			return text
		}))
		if unset != nil {
			return nil, unset
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the value of %s has a line break or control character; remove it", name)
		}
		header.Add(name, value)
	}
	return header, nil
}

// serve runs the gateway, and returns its exit status.
func (f *httpFlags) serve(ctx context.Context, std streams, newRelay func() (*mcp.Relay, func(), error), command []string) (int, error) {
	// Under --listen nobody uses this one, but a bad setting shows at the start.
	relay, release, err := newRelay()
	if err != nil {
		return 0, err
	}
	defer release()
	defer f.settleSignIn()
	client := mcp.Stdio{In: std.in, Out: std.out, Err: std.err}
	switch {
	case f.listen == "" && f.url == "":
		return mcp.ServeStdio(ctx, relay, client, command)
	case f.listen == "":
		f.useSignIn(std)
		return mcp.ServeRemote(ctx, relay, client, f.listener.Endpoint), nil
	}
	socket, err := listen(f.listen)
	if err != nil {
		return 0, err
	}
	fmt.Fprintf(std.err, "vouchgate: listening at http://%s%s\n", socket.Addr(), mcp.Path)
	if !isLoopback(socket) {
		std.warn("other machines can reach this address, and the gateway has no TLS and no login of its own")
	} else if f.url != "" && len(f.listener.Access.Hosts)+len(f.listener.Access.Origins) == 0 {
		f.useSignIn(std) // which is the user's own, so clients from elsewhere bring theirs
	}
	if isLoopback(socket) && len(f.listener.Access.Hosts) == 0 { // a host's name says that a proxy brings others
		if f.listener.Users, err = httpguard.OwnUser(socket); err != nil {
			std.warn("every user of this machine can use this gateway, since %v", err)
		}
	}
	f.listener.NewRelay, f.listener.Command, f.listener.Log = newRelay, command, std.err
	return 0, f.listener.Serve(ctx, socket)
}
