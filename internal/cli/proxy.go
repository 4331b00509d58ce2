package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door/httpguard"
	"github.com/vouchgate/vouchgate/internal/door/proxy"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

// proxyCommand is one run of "vouchgate proxy".
type proxyCommand struct {
	std              streams
	guard            guardFlags
	tls              tlsFlags
	config           proxy.Config
	listen, upstream string
	quiet            bool
	history          historyFlags
}

func newProxyCommand(std streams) *cobra.Command {
	p := &proxyCommand{std: std}
	cmd := &cobra.Command{
		Use:   "proxy --upstream URL [flags]",
		Short: "Guard an application by changing its base URL",
		Args:  cobra.NoArgs,
		RunE:  untilSignal(p.check, p.run),
	}
	p.guard.register(cmd)
	p.guard.registerGate(cmd)
	p.guard.honoured = honouredByProxy
	p.tls.register(cmd)
	p.history.register(cmd)
	registerAccess(cmd, &p.config.Access)
	f := cmd.Flags()
	f.StringVar(&p.upstream, "upstream", "", "the model API's base `URL`")
	f.StringVar(&p.listen, "listen", "127.0.0.1:8480", "listen at `[HOST:]PORT`; only a host that is written out leaves loopback")
	f.StringVar(&p.config.Canary, "canary", "", "plant `TOKEN` in the system prompt, and withhold whatever repeats it")
	f.StringArrayVar(&p.config.UntrustedTags, "untrusted-tag", nil, "treat text between <`NAME`> and </NAME> as a document (repeatable)")
	f.StringArrayVar(&p.config.ProviderTools, "allow-provider-tool", nil, "let the provider run tools whose type starts with `TYPE`, ungated (repeatable)")
	f.StringArrayVar(&p.config.Fields, "allow-field", nil, "pass on the unknown field `NAME` of a request or a message, unchecked (repeatable)")
	f.StringArrayVar(&p.config.Pass, "pass", nil, "pass on, unchecked, other endpoints whose path starts with `PATH` (repeatable)")
	f.BoolVar(&p.quiet, "quiet", false, "do not name refusals on standard error")
	return cmd
}

func (p *proxyCommand) check(cmd *cobra.Command) (err error) {
	upstream, err := url.Parse(p.upstream)
	switch {
	case err != nil || upstream.Scheme != "http" && upstream.Scheme != "https" || upstream.Host == "":
		return errors.New("--upstream takes the API's base URL, such as https://api.openai.com")
	case upstream.User != nil:
		return errors.New("--upstream holds a user or password: let the application send its key")
	case cmd.Flags().Changed("canary") && p.config.Canary == "":
		return errors.New("--canary is empty: give a random token")
	case slices.Contains(p.config.ProviderTools, ""):
		return errors.New("--allow-provider-tool is empty: give a type, such as web_search")
	case slices.Contains(p.config.Fields, ""):
		return errors.New("--allow-field is empty: give the name that the refusal quotes")
	case slices.ContainsFunc(p.config.Pass, func(start string) bool { return !strings.HasPrefix(start, "/") }):
		return errors.New("--pass takes a path, such as /v1/images")
	case slices.ContainsFunc(p.config.UntrustedTags, func(tag string) bool { return tag == "" || strings.ContainsAny(tag, "<>/ ") }):
		return errors.New("--untrusted-tag takes a name without brackets, such as context")
	}
	p.config.Upstream, p.config.Access.AnyAddress = upstream, true
	return cmp.Or(p.history.check(), tidyAccess(&p.config.Access))
}

func (p *proxyCommand) run(ctx context.Context) (err error) {
	if p.guard.audit == "" {
		p.guard.audit, err = home.AuditFile()
	}
	if err = cmp.Or(err, p.tls.load()); err != nil {
		return err
	}
	var closeHistories func()
	if p.config.Histories, closeHistories, err = p.history.open(ctx, p.std); err != nil {
		return err
	}
	defer closeHistories()
	var options []vouchgate.Option
	if p.config.Canary != "" {
		options = append(options, vouchgate.WithCanary(p.config.Canary))
	}
	return p.guard.with(p.std, func(guard *openGuard) error {
		p.config.HostGuards = map[string]*vouchgate.Guard{}
		for _, profile := range proxy.HostProfiles() {
			if p.config.HostGuards[profile], err = guard.withProfile(profile); err != nil {
				return err
			}
		}
		socket, err := listen(p.listen)
		if err != nil {
			return err
		}
		p.config.Guard, p.config.Notify = guard.Guard, func(line string) {
			if !p.quiet {
				p.std.warn("%s", line)
			}
		}
		fmt.Fprintf(p.std.err, "vouchgate: listening at %s, in front of %s\n", p.tls.address(socket), p.config.Upstream.Host)
		if !isLoopback(socket) {
			p.std.warn("other machines can reach this address, and the proxy has no login of its own")
		}
		return p.serve(ctx, socket)
	}, options...)
}

func (p *proxyCommand) serve(ctx context.Context, socket net.Listener) error {
	const headerTimeout, idleTimeout, drainTimeout = 10 * time.Second, 2 * time.Minute, 30 * time.Second
	server := &http.Server{
		Handler: proxy.New(p.config), TLSConfig: p.tls.config(), ErrorLog: log.New(p.std.err, "vouchgate: ", 0),
		ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
	}
	_, err := httpguard.Serve(ctx, server, socket, drainTimeout)
	return err
}
