package testenv

import (
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"testing"
)

// These lie below the ports that systems assign, one of which a mock could get
// before the test listens on it.
const firstPort, ports = 20_000, 12_000

var portsTried atomic.Int32

// FreePort returns a port on loopback that was free a moment ago, and a new one each time.
func FreePort(t testing.TB) int {
	t.Helper()
	start := os.Getpid() % ports * 101 // packages are tested side by side
	var err error
	for range 100 {
		port := firstPort + (start+int(portsTried.Add(1)))%ports
		var socket net.Listener
		if socket, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			_ = socket.Close()
			return port
		}
	}
	t.Fatal(err)
	return 0
}
