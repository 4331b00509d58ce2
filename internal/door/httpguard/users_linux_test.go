package httpguard

import (
	"net"
	"net/http/httptest"
	"os"
	"testing"
)

func TestOnlyAnOpenSocketOfAListedUserIsServed(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			socket, err := net.Listen("tcp", address)
			if err != nil {
				t.Skip(err) // not every machine has IPv6
			}
			defer func() { _ = socket.Close() }()
			own, err := OwnUser(socket)
			if err != nil {
				t.Skip(err) // nor every kernel sock_diag
			}
			client, err := net.Dial("tcp", socket.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			accepted, err := socket.Accept()
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = accepted.Close() }()
			serves := func(u Users) bool {
				return u.Check(httptest.NewRequestWithContext(u.NotePeer(t.Context(), accepted), "", "/", nil)) == nil
			}
			if !serves(own) || !serves(nil) {
				t.Error("the listener's own user is refused")
			}
			if serves(Users{os.Geteuid() + 1}) {
				t.Error("another user is served")
			}
			if _ = client.Close(); serves(own) {
				t.Error("a closed socket passes for root's")
			}
		})
	}
}
