package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/door/signin"
	"github.com/vouchgate/vouchgate/internal/state/allowances"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

type loginFlags struct {
	signin.Login
	secretVariable string
	noBrowser      bool
}

func newLoginCommand(std streams) *cobra.Command {
	var f loginFlags
	cmd := &cobra.Command{
		Use:   "login URL",
		Short: "Sign in to a remote MCP server",
		Args:  oneServer,
		RunE:  func(cmd *cobra.Command, args []string) error { return f.run(cmd, std, args[0]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.noBrowser, "no-browser", false, "print the page's address and open nothing")
	flags.StringArrayVar(&f.Scopes, "scope", nil, "ask for `SCOPE` instead of what the server suggests (repeatable)")
	flags.Func("issuer", "sign in only through the issuer at `URL`", nonEmpty(&f.Issuer, "URL"))
	flags.Func("client-id", "use the client `ID` that you registered with the issuer", nonEmpty(&f.ClientID, "client"))
	flags.Func("client-secret-env", "read that client's secret from the variable `VAR`", nonEmpty(&f.secretVariable, "variable"))
	flags.Func("client-metadata", "use the client-id metadata document at `URL`, if the issuer takes those", nonEmpty(&f.ClientDocument, "URL"))
	flags.Func("redirect", "have the browser return to `URL`, on this machine (default: a free port)", nonEmpty(&f.Redirect, "URL"))
	cmd.MarkFlagsMutuallyExclusive("client-id", "client-metadata")
	return cmd
}

func oneServer(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageError(cmd, errors.New("give one server's address, such as https://example.com/mcp"))
	}
	return nil
}

func (f *loginFlags) run(cmd *cobra.Command, std streams, server string) error {
	account, err := signin.For(server)
	if err != nil {
		return fmt.Errorf("the server's address: %w", err)
	}
	if f.secretVariable != "" {
		if f.ClientID == "" {
			return usageError(cmd, errors.New("--client-secret-env needs --client-id"))
		}
		if f.ClientSecret = os.Getenv(f.secretVariable); f.ClientSecret == "" {
			return errors.New("the variable of --client-secret-env is empty; give its name, and put the secret in it")
		}
	}
	f.Pasted, f.Warn = std.in, func(text string) { std.warn("%s", text) }
	f.Show = func(c signin.Consent) {
		fmt.Fprintf(std.err, "Server:      %s\nSign-in by:  %s\nPermissions: %s\n\nOpen this page in a browser:\n\n  %s\n\n",
			printable.Line(c.Resource), printable.Line(c.Issuer), cmp.Or(strings.Join(c.Scopes, " "), "the issuer's default"), printable.Line(c.Page))
		fmt.Fprintln(std.err, "A browser on another machine ends at a page that does not load. Paste that page's address here.")
		if !f.noBrowser {
			signin.OpenBrowser(c.Page)
		}
	}
	if err := account.Login(cmd.Context(), f.Login); err != nil {
		return err
	}
	std.say("Signed in. Gateways to this server use it from now on, also those that are running.")
	return nil
}

func newLogoutCommand(std streams) *cobra.Command {
	return &cobra.Command{
		Use:   "logout URL",
		Short: "Sign out of a remote MCP server",
		Args:  oneServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			account, err := signin.For(args[0])
			if err != nil {
				return fmt.Errorf("the server's address: %w", err)
			}
			switch outcome, err := account.Logout(cmd.Context()); {
			case err != nil:
				return err
			case !outcome.HadTokens:
				std.say("You are not signed in at that address.")
			case outcome.NotRevoked != nil:
				std.say("Signed out. The tokens are deleted here, but were not revoked: %v.", outcome.NotRevoked)
				std.say("To end them, remove Vouchgate in your account's settings there.")
			default:
				std.say("Signed out. The tokens are revoked and deleted.")
			}
			return nil
		},
	}
}

// useSignIn has the gateway send the token of "vouchgate login", where the address can have one.
func (f *httpFlags) useSignIn(std streams) {
	if account, err := signin.For(f.url); err == nil && !f.ownToken {
		account.Command, account.Warn = loginCommand(f.url), func(text string) { std.warn("%s", text) }
		f.listener.Endpoint.Account = account
	}
}

func (f *httpFlags) settleSignIn() {
	if server := f.listener.Endpoint; server != nil && server.Account != nil {
		server.Account.Settle()
	}
}

// loginCommand returns what the user runs to sign in. It may reach a model, so it leaves out an address that may hold a key.
func loginCommand(server string) string {
	if command := allowances.Hint("login", server); command != "" && !hosts.MayHoldSecret(server) {
		return command
	}
	return allowances.Hint("login", "URL") + " (with the gateway's --url for URL)"
}

// adviseOnSignIn names the logins that newly wrapped servers may need, since a host's own tokens do not carry over.
func adviseOnSignIn(std streams, changes []hosts.Change) {
	for _, change := range changes {
		for _, server := range change.MayNeedSignIn() {
			address := server.Flag("--url")[0]
			if account, err := signin.For(address); err == nil && account.SignedIn().IsZero() {
				std.say("If %s needs sign-in, run: %s", server.Label(), loginCommand(address))
			}
		}
	}
}
