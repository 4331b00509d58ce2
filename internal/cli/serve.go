package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/door/service"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/policy"
)

const (
	playgroundBody = 64 << 10
	playgroundRate = 10
	// shortestToken is too long to guess over a network, if it is random.
	shortestToken = 16
)

// serveCommand is one run of "vouchgate serve".
type serveCommand struct {
	std              streams
	guard            guardFlags
	tls              tlsFlags
	config           service.Config
	limits           session.Limits
	listen, database string
	playground       bool
	logLevel         slog.Level
}

func newServeCommand(std streams) *cobra.Command {
	s := &serveCommand{std: std, limits: session.Limits{MarksExpired: true}}
	cmd := &cobra.Command{
		Use:   "serve [flags]",
		Short: "Run the HTTP API and the web console",
		Args:  cobra.NoArgs,
		RunE:  untilSignal(s.check, s.run),
	}
	s.guard.register(cmd)
	s.guard.registerGate(cmd)
	s.tls.register(cmd)
	registerAccess(cmd, &s.config.Access)
	f := cmd.Flags()
	f.Func("database", "keep the ledger and the sessions in the PostgreSQL database at `URL`", nonEmpty(&s.database, "database"))
	f.StringVar(&s.listen, "listen", "127.0.0.1:8470", "listen at `[HOST:]PORT`; only a host that is written out leaves loopback")
	f.BoolVar(&s.playground, "playground", false, "serve only the playground, with no token and nothing stored")
	f.Int64Var(&s.config.MaxBody, "max-body", 32<<20, "refuse a body of over `BYTES` (65536 with --playground)")
	f.Float64Var(&s.config.Rate, "rate", 50_000, "allow each caller `N` requests a second (each address 10 with --playground)")
	f.IntVar(&s.limits.PerCaller, "max-sessions", 10_000, "keep at most `N` sessions for each caller")
	f.DurationVar(&s.limits.Idle, "idle-timeout", 24*time.Hour, "end a session that is unused for `DURATION`")
	f.TextVar(&s.logLevel, "log-level", slog.LevelInfo, "log from `LEVEL` up: debug (every request), info, warn or error")
	return cmd
}

func (s *serveCommand) check(cmd *cobra.Command) error {
	if s.playground && !cmd.Flags().Changed("max-body") {
		s.config.MaxBody = playgroundBody
	}
	if s.playground && !cmd.Flags().Changed("rate") {
		s.config.Rate = playgroundRate
	}
	const highestRate = 1e9
	rateInRange := s.config.Rate > 0 && s.config.Rate <= highestRate
	limitsAboveZero := s.config.MaxBody > 0 && s.limits.PerCaller > 0 && s.limits.Idle > 0
	switch {
	case !rateInRange || !limitsAboveZero:
		return errors.New("--rate, --max-body, --max-sessions and --idle-timeout must be above zero, and --rate at most 1e9")
	case s.playground && (s.database != "" || s.guard.audit != ""):
		return errors.New("--playground stores nothing: leave --database and --audit out")
	case s.database != "" && s.guard.audit != "":
		return errors.New("the ledger is either in --database or in --audit: give one")
	}
	s.config.Access.AnyAddress = true
	return tidyAccess(&s.config.Access)
}

func (s *serveCommand) run(ctx context.Context) (err error) {
	p, _, err := s.guard.load() // before a mistake in it can start a ledger
	if err = cmp.Or(err, s.tls.load()); err != nil {
		return err
	}
	socket, err := listen(s.listen)
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }() // closed already, if it was served
	s.config.Load, s.config.Log = s.guard.load, slog.New(slog.NewJSONHandler(s.std.err, &slog.HandlerOptions{Level: s.logLevel}))
	madeUp := ""
	if !s.playground {
		if madeUp, err = s.readCallers(socket); err != nil {
			return err
		}
		closeStorage, openErr := s.openStorage(ctx, p.Ledger)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, closeStorage()) }()
	}
	server, err := service.New(s.config)
	if err != nil {
		return err
	}
	s.reloadOnHangUp(ctx, server)
	s.announce(socket, madeUp, p)
	return server.Serve(ctx, socket, s.tls.config())
}

// readCallers returns a token if it had to make one up.
func (s *serveCommand) readCallers(socket net.Listener) (madeUp string, err error) {
	if s.config.Callers, err = service.ReadCallers(os.Environ()); err != nil {
		return "", err
	}
	for _, c := range s.config.Callers {
		if !isLoopback(socket) && slices.ContainsFunc(c.Tokens, func(token string) bool { return len(token) < shortestToken }) {
			return "", fmt.Errorf(`other machines can reach this address, and could guess the token of %s: use at least %d random characters, as "openssl rand -hex 24" gives`, c.Name, shortestToken)
		}
	}
	if len(s.config.Callers) == 0 {
		madeUp = rand.Text()
		s.config.Callers = []service.Caller{{Name: service.AdminName, Rights: service.All, Tokens: []string{madeUp}}}
	}
	return madeUp, nil
}

func (s *serveCommand) reloadOnHangUp(ctx context.Context, server *service.Service) {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-hangUps:
			}
			if err := s.tls.load(); err != nil {
				s.config.Log.Error("the new certificate was refused, and the old one stays in use", "error", err)
			}
			_ = server.Reload() // which logs how it went
		}
	}()
}

func (s *serveCommand) announce(socket net.Listener, madeUp string, p *policy.Policy) {
	address := s.tls.address(socket)
	s.config.Log.Info("listening", "address", address, "policy_sha256", p.SHA256(), "version", version())
	if !isLoopback(socket) && s.tls.config() == nil && !s.playground {
		s.config.Log.Warn("other machines can reach this address, and tokens cross the network in the clear: give --tls-cert, or put a proxy with TLS in front")
	}
	if madeUp != "" {
		fmt.Fprintf(s.std.err, "\nConsole: %s/#token=%s\nToken:   %[2]s\nIt lasts until this process ends. Set %s to choose one.\n\n", address, madeUp, service.TokenVariable)
	}
}
