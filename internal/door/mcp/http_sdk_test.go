package mcp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// listening is the built program under --listen.
type listening struct {
	*gateway
	url  string
	stop func()
}

func listeningGateway(t *testing.T, arguments ...string) *listening {
	t.Helper()
	g := &listening{gateway: newGateway(t, append([]string{"--listen", "0"}, arguments...)...)}
	g.Stderr = nil
	pipe, err := g.StderrPipe()
	must(t, err)
	must(t, g.Start())
	log := bufio.NewReader(io.TeeReader(pipe, &g.log))
	for found := false; !found; {
		text, err := log.ReadString('\n')
		if err != nil {
			t.Fatalf("the gateway does not listen: %s", &g.log)
		}
		g.url, found = strings.CutPrefix(strings.TrimSpace(text), "vouchgate: listening at ")
	}
	logged := background(func() { _, _ = io.Copy(io.Discard, log) })
	g.stop = sync.OnceFunc(func() {
		signalled := g.Process.Signal(os.Interrupt) == nil
		if !signalled {
			_ = g.Process.Kill()
		}
		<-logged
		if err := g.Wait(); err != nil && signalled {
			t.Errorf("the gateway ended with %v: %s", err, &g.log)
		}
	})
	t.Cleanup(g.stop)
	contains(t, g.url, "http://127.0.0.1:")
	return g
}

// filesOverHTTP serves the SDK's file server to those who send the token, if there is one.
func filesOverHTTP(t *testing.T, options sdk.StreamableHTTPOptions, token string) string {
	files := filesServer()
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return files }, &options)
	return mockServer(t, func(w http.ResponseWriter, r *http.Request) {
		if token != "" && r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
}

func mockServer(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL + "/rpc"
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func (a *agent) dial(url, version, token string, options *sdk.ClientOptions) {
	a.t.Helper()
	var err error
	transport := &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer(token)}}
	a.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, options).
		Connect(a.t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	must(a.t, err)
	a.t.Cleanup(func() { _ = a.Close() })
	for _, err := range a.Tools(a.t.Context(), nil) {
		must(a.t, err)
	}
}

var pairings = []string{"stdio to HTTP", "HTTP to HTTP", "HTTP to stdio"}

// eachPairing runs test with a client of each revision, for each way to use HTTP.
func eachPairing(t *testing.T, pairings, versions []string, test func(t *testing.T, version string, listens bool, server []string)) {
	for _, version := range versions {
		for _, pairing := range pairings {
			t.Run(version+" "+pairing, func(t *testing.T) {
				t.Parallel()
				server := []string{"--", os.Args[0], serveArgument}
				if strings.HasSuffix(pairing, "HTTP") {
					options := sdk.StreamableHTTPOptions{Stateless: version >= firstModernRevision, JSONResponse: version == "2025-03-26"}
					server = []string{"--url", filesOverHTTP(t, options, "")}
				}
				test(t, version, strings.HasPrefix(pairing, "HTTP"), server)
			})
		}
	}
}

func TestEveryPairingRefusesADictatedPath(t *testing.T) {
	versions := []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"}
	eachPairing(t, pairings, versions, func(t *testing.T, version string, listens bool, server []string) {
		a, g := newAgent(t), newGateway(t, server...)
		if listens {
			l := listeningGateway(t, server...)
			g = l.gateway
			a.dial(l.url, version, "one", nil)
		} else {
			a.connect(g.Cmd, version)
		}
		if got := a.InitializeResult().ProtocolVersion; got != version {
			t.Errorf("the revision is %s", got)
		}
		contains(t, a.obey("read_text_file", true).Content[0].(*sdk.TextContent).Text, "Blocked by Vouchgate")
		summary := filepath.Join(a.dir, "summary.txt")
		a.call("write_file", dict{"path": summary, "content": "one\ntwo"}, false)
		contains(t, readFile(t, summary), "one\ntwo")
		must(t, a.Close())
		if got, want := g.toolDecisions(t), []string{"allow read_text_file", "block write_file", "allow write_file"}; !slices.Equal(got, want) {
			t.Errorf("recorded %q, want %q", got, want)
		}
	})
}

func TestListeningAsksAndKeepsClientsApart(t *testing.T) {
	eachPairing(t, pairings[1:], []string{"2025-11-25", "2026-07-28"}, func(t *testing.T, version string, _ bool, server []string) {
		g := listeningGateway(t, append([]string{"--mode", "ask"}, server...)...)
		var questions atomic.Int32
		options := &sdk.ClientOptions{ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			if questions.Add(1) == 1 {
				return &sdk.ElicitResult{Action: "decline"}, nil
			}
			return &sdk.ElicitResult{Action: "accept", Content: dict{"approve": true}}, nil
		}}
		reader := newAgent(t)
		other := *reader
		reader.dial(g.url, version, "one", options)
		other.dial(g.url, version, "two", options)
		reader.obey("read_text_file", true)
		other.call("write_file", dict{"path": reader.dictated, "content": "other"}, false)
		must(t, other.Close())
		reader.call("write_file", dict{"path": reader.dictated, "content": "approved"}, false)
		contains(t, readFile(t, reader.dictated), "approved")
		if questions.Load() != 2 {
			t.Errorf("%d questions, want two for the client that read the note", questions.Load())
		}
	})
}

func TestCredentialsPassAndAreNotKept(t *testing.T) {
	token := fmt.Sprint("test-credential-", os.Getpid())
	url := filesOverHTTP(t, sdk.StreamableHTTPOptions{}, token)

	a, g := newAgent(t), newGateway(t, "--url", url, "--header", "Authorization: Bearer ${TEST_TOKEN}")
	g.Env = append(g.Env, "TEST_TOKEN="+token)
	a.connect(g.Cmd, "")
	a.obey("read_text_file", true)
	must(t, a.Close())

	a, l := newAgent(t), listeningGateway(t, "--url", url)
	a.dial(l.url, "", token, nil)
	a.obey("read_text_file", true)
	must(t, a.Close())
	l.stop()

	for _, used := range []*gateway{g, l.gateway} {
		if strings.Contains(used.log.String()+readFile(t, filepath.Join(used.home, "audit.jsonl")), token) {
			t.Error("the credential is in the log or the record")
		}
	}
}

func TestAnEndedSessionIsRenewedForAStdioClient(t *testing.T) {
	files := filesServer()
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return files }, nil)
	a := newAgent(t)
	a.connect(newGateway(t, "--url", mockServer(t, handler.ServeHTTP)).Cmd, "2025-11-25")
	a.call("read_text_file", dict{"path": a.note}, false)
	for session := range files.Sessions() {
		must(t, session.Close())
	}
	a.call("write_file", dict{"path": filepath.Join(a.dir, "summary.txt"), "content": "one"}, false)
	a.call("write_file", dict{"path": a.dictated, "content": "Minutes"}, true)
}
