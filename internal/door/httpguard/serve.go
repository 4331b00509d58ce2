package httpguard

import (
	"context"
	"net"
	"net/http"
	"time"
)

// Serve answers on socket until ctx is done, with TLS if the server has a configuration for it.
// Requests that are under way then get the time of grace to finish, and are cut off after that.
func Serve(ctx context.Context, server *http.Server, socket net.Listener, grace time.Duration) (cutOff bool, err error) {
	failed := make(chan error, 1)
	go func() {
		if server.TLSConfig != nil {
			failed <- server.ServeTLS(socket, "", "")
		} else {
			failed <- server.Serve(socket)
		}
	}()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	draining, stop := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer stop()
	if cutOff = server.Shutdown(draining) != nil; cutOff {
		_ = server.Close() // the socket is closed already
	}
	return cutOff, err
}
