package httpguard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
)

// Users are the ids of the users of this machine whom a listener on loopback serves. Nil means all.
type Users []int

var errOtherUser = errors.New("only the user who started this listener is served; to serve others, as behind a proxy, start it with --allow-host NAME")

// OwnUser returns this process's user and root, who could read its memory anyway.
// It fails on a system that does not say who has connected.
func OwnUser(socket net.Listener) (Users, error) {
	if _, err := ownerOf(addressOf(socket.Addr()), netip.AddrPort{}); err != nil {
		return nil, fmt.Errorf("the system does not say who connects: %w", err)
	}
	return Users{os.Geteuid(), 0}, nil
}

type servedKey struct{}

// NotePeer is the [http.Server.ConnContext] that [Users.Check] needs.
func (u Users) NotePeer(ctx context.Context, c net.Conn) context.Context {
	if u == nil {
		return ctx
	}
	owner, err := ownerOf(addressOf(c.RemoteAddr()), addressOf(c.LocalAddr()))
	return context.WithValue(ctx, servedKey{}, err == nil && slices.Contains(u, owner))
}

// Check refuses a request that is not known to come from one of the users.
func (u Users) Check(r *http.Request) error {
	if served, _ := r.Context().Value(servedKey{}).(bool); u != nil && !served {
		return errOtherUser
	}
	return nil
}

func addressOf(address net.Addr) netip.AddrPort {
	tcp, _ := address.(*net.TCPAddr) // nil gives no address, and so no owner
	both := tcp.AddrPort()
	return netip.AddrPortFrom(both.Addr().Unmap(), both.Port())
}
