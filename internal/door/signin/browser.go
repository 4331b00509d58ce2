package signin

import (
	"bufio"
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const consentTimeout = 10 * time.Minute

// OpenBrowser starts the user's browser at a page, if this machine has one.
func OpenBrowser(page string) {
	var command []string
	switch browser := os.Getenv("BROWSER"); {
	case browser != "":
		command = []string{browser}
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		command = []string{"xdg-open"}
	default:
		return
	}
	cmd := exec.Command(command[0], append(command[1:], page)...) //nolint:gosec,noctx // the user's own browser, which outlives the login
	go func() { _ = cmd.Run() }()                                 // the page is printed too
}

// callback takes the browser back from the issuer.
type callback struct {
	address, state string
	server         *http.Server
	answers        chan url.Values
}

// listenForBrowser listens at redirect, or at a free port if that is "".
func listenForBrowser(ctx context.Context, redirect, state string) (*callback, error) {
	at, err := parseAddress(cmp.Or(redirect, "http://127.0.0.1:0/callback"))
	if err != nil || at.Scheme != "http" {
		return nil, errors.New("--redirect must be on this machine, such as http://127.0.0.1:8765/callback")
	}
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", at.hostAndPort())
	if err != nil {
		return nil, fmt.Errorf("the browser could not come back: %w; free that port, or give another --redirect", err)
	}
	c := &callback{address: cmp.Or(redirect, "http://"+socket.Addr().String()+at.Path), state: state, answers: make(chan url.Values, 1)}
	c.server = &http.Server{Handler: c, ReadHeaderTimeout: requestTimeout}
	go func() { _ = c.server.Serve(socket) }() // until close
	return c, nil
}

// close gives the browser a moment to get its page.
func (c *callback) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.server.Shutdown(ctx)
}

// accept takes the first answer to this very login. Any page can send a browser here, so others end nothing.
func (c *callback) accept(answer url.Values) bool {
	if subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(c.state)) != 1 {
		return false
	}
	select {
	case c.answers <- answer:
	default:
	}
	return true
}

func (c *callback) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if !c.accept(request.URL.Query()) {
		http.Error(w, "This is not the answer that Vouchgate is waiting for.", http.StatusBadRequest)
		return
	}
	fmt.Fprintln(w, "Vouchgate has the answer. You can close this page; the terminal says how it went.")
}

func (c *callback) readPasted(pasted io.Reader, warn func(string)) {
	for lines := bufio.NewScanner(pasted); lines.Scan(); {
		line := strings.TrimSpace(lines.Text())
		if at, err := url.Parse(line); err == nil && c.accept(at.Query()) {
			return
		} else if line != "" {
			warn("that is not the answer to this login; paste the whole address, which starts with " + c.address)
		}
	}
}

func (c *callback) wait(ctx context.Context, pasted io.Reader, warn func(string)) (url.Values, error) {
	if pasted != nil {
		go c.readPasted(pasted, warn)
	}
	ctx, cancel := context.WithTimeout(ctx, consentTimeout)
	defer cancel()
	select {
	case answer := <-c.answers:
		return answer, nil
	case <-ctx.Done():
		return nil, errors.New("no answer came from the browser in time; try again")
	}
}
