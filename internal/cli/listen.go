package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/door/httpguard"
)

// untilSignal checks a server's flags, and then runs it with a context that a signal ends.
func untilSignal(check func(*cobra.Command) error, run func(context.Context) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		if err := check(cmd); err != nil {
			return usageError(cmd, err)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process at once
		return run(ctx)
	}
}

// listenAddress leaves loopback only for a host that is written out.
func listenAddress(address string) string {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		port = address
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
}

func listen(address string) (net.Listener, error) {
	socket, err := net.Listen("tcp", listenAddress(address))
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; give a free port, such as 8931 or 127.0.0.1:8931", err)
	}
	return socket, nil
}

func isLoopback(socket net.Listener) bool {
	address, ok := socket.Addr().(*net.TCPAddr)
	return ok && address.IP.IsLoopback()
}

func registerAccess(cmd *cobra.Command, access *httpguard.Access) {
	cmd.Flags().StringArrayVar(&access.Hosts, "allow-host", nil, "let clients reach --listen under the host `NAME` (repeatable)")
	cmd.Flags().StringArrayVar(&access.Origins, "allow-origin", nil, "let web pages from `ORIGIN` use --listen (repeatable)")
}

func tidyAccess(access *httpguard.Access) error {
	for i, host := range access.Hosts {
		if host == "" || strings.ContainsAny(host, "/* ") {
			return fmt.Errorf("--allow-host: %q is not one host name, such as gateway.example.com", host)
		}
		if net.ParseIP(host) == nil {
			access.Hosts[i] = (&url.URL{Host: host}).Hostname()
		}
	}
	for i, origin := range access.Origins {
		origin = strings.TrimSuffix(origin, "/")
		if u, err := url.Parse(origin); err != nil || u.Host == "" || strings.Contains(origin, "*") || !strings.EqualFold(origin, u.Scheme+"://"+u.Host) {
			return fmt.Errorf("--allow-origin: %q is not one origin, such as https://app.example.com", origin)
		}
		access.Origins[i] = origin
	}
	return nil
}

// tlsFlags name a certificate, which can be read again while it is in use.
type tlsFlags struct {
	certificateFile, keyFile string
	current                  atomic.Pointer[tls.Certificate]
}

func (f *tlsFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.certificateFile, "tls-cert", "", "speak HTTPS, with the certificate chain in this PEM `FILE`")
	cmd.Flags().StringVar(&f.keyFile, "tls-key", "", "the certificate's private key, in a PEM `FILE`")
}

func (f *tlsFlags) load() error {
	if f.certificateFile == "" && f.keyFile == "" {
		return nil
	} else if f.certificateFile == "" || f.keyFile == "" {
		return errors.New("--tls-cert and --tls-key go together: give both")
	}
	certificate, err := tls.LoadX509KeyPair(f.certificateFile, f.keyFile)
	if err != nil {
		return fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	f.current.Store(&certificate)
	return nil
}

// config is nil for plain HTTP.
func (f *tlsFlags) config() *tls.Config {
	if f.current.Load() == nil {
		return nil
	}
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return f.current.Load(), nil }}
}

// address is where a client on this machine reaches a socket.
func (f *tlsFlags) address(socket net.Listener) string {
	host := socket.Addr().String()
	if address, ok := socket.Addr().(*net.TCPAddr); ok && address.IP.IsUnspecified() {
		host = fmt.Sprint("localhost:", address.Port)
	}
	if f.config() == nil {
		return "http://" + host
	}
	return "https://" + host
}
