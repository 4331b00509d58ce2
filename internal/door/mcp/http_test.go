package mcp

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/httpguard"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	listCall   = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	readCall   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read_note"}}`
	emptyReply = `{"jsonrpc":"2.0","id":1,"result":{}}`
	noteReply  = `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"` + note + `"}]}}`
)

type unobserved struct{ Observer }

func (unobserved) Declared([]vouchgate.DeclaredTool) {}
func (unobserved) Decided(decision.Decision)         {}
func (unobserved) Dropped(string)                    {}

// caller sends requests to a listener in this process.
type caller struct {
	t   *testing.T
	url string
}

// listenBefore puts a listener before a server that answers with handle.
func listenBefore(t *testing.T, l *Listener, handle http.HandlerFunc) caller {
	guard, err := vouchgate.New()
	must(t, err)
	l.Endpoint, err = NewEndpoint(mockServer(t, handle), nil)
	must(t, err)
	l.NewRelay = func() (*Relay, func(), error) {
		return NewRelay(guard, guard.NewSession(), unobserved{}), func() {}, nil
	}
	if l.Log = io.Discard; l.MaxSessions == 0 {
		l.MaxSessions, l.IdleTimeout = 8, time.Hour
	}
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	served := background(func() { _ = l.Serve(t.Context(), socket) })
	t.Cleanup(func() { <-served })
	return caller{t, "http://" + socket.Addr().String() + Path}
}

// open takes headers as names and values in turn.
func (c caller) open(method, body string, headers ...string) (int, http.Header, io.Reader) {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url, strings.NewReader(body))
	must(c.t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + eventStream}}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	reply, err := http.DefaultTransport.RoundTrip(request)
	must(c.t, err)
	c.t.Cleanup(func() { _ = reply.Body.Close() })
	return reply.StatusCode, reply.Header, reply.Body
}

func (c caller) expect(status int, method, body string, headers ...string) string {
	c.t.Helper()
	got, _, reply := c.open(method, body, headers...)
	text, err := io.ReadAll(reply)
	must(c.t, err)
	if got != status {
		c.t.Errorf("%s %.100s %q: status %d, want %d: %.300s", method, body, headers, got, status, text)
	}
	return string(text)
}

func (c caller) post(status int, body string, headers ...string) string {
	c.t.Helper()
	return c.expect(status, http.MethodPost, body, headers...)
}

// answer replies to a request with the given member, and opens a session when asked to.
func answer(member string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		p := summarize(body)
		if p.method == "initialize" {
			w.Header().Set(headerSession, "s1")
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, []byte(p.id), member)
	}
}

func TestListenerRefusesBeforeTheServerIsAsked(t *testing.T) {
	var reached atomic.Int32
	c := listenBefore(t, &Listener{Access: httpguard.Access{Hosts: []string{"gate.example"}, Origins: []string{"https://app.example"}}}, func(w http.ResponseWriter, r *http.Request) {
		reached.Add(1)
		answer(`"result":{}`)(w, r)
	})
	c.post(403, listCall, "Host", "other.example")
	c.post(403, listCall, "Origin", "https://other.example")
	c.post(403, listCall, "Origin", "http://localhost:1")
	c.post(403, listCall, "Origin", "null")
	c.post(415, listCall, "Content-Encoding", "gzip")
	c.post(415, listCall, "Content-Type", "text/plain")
	c.post(415, listCall, "Content-Type", "application/json; charset=utf-16")
	c.post(404, listCall, headerSession, "unknown")
	c.post(400, "{")
	c.post(400, "")
	c.post(413, strings.Repeat(" ", maxMessage+1))
	c.expect(405, http.MethodPut, listCall)
	caller{t, c.url + "?x=1"}.post(404, listCall)
	contains(t, caller{t, c.url + "/sse"}.expect(404, http.MethodGet, ""), "HTTP+SSE")
	for _, header := range []string{headerMethod, headerName, headerParam + "To"} {
		contains(t, c.post(400, sendCall("1", "dana@example.com"), header, "other"), "-32020", header)
	}
	c.post(400, "["+listCall+"]", headerMethod, "tools/list")
	if reached.Load() != 0 {
		t.Fatal("a refused request reached the server")
	}
	c.post(200, listCall, "Host", "gate.example:443", "Origin", "https://app.example")
	c.post(200, sendCall("1", "zoë@example.com"), headerName, "send_email", headerParam+"To", encodeMirrored("zoë@example.com"))
}

func TestMirroredArgumentsFollowTheSchema(t *testing.T) {
	m := newMirrors()
	m.learn(methodList, []byte(`{"result":{"tools":[{"name":"t","inputSchema":{"properties":{"a":{"properties":{"n":{"x-mcp-header":"N"}}}}}}]}}`))
	call := summarize([]byte(`{"id":1,"method":"tools/call","params":{"name":"t","arguments":{"a":{"n":42.0},"b":7}}}`))
	header := http.Header{}
	m.set(header, call)
	must(t, m.check(header, call, true))
	for value, agrees := range map[string]bool{"42": true, "7": false, "": false} {
		header.Set(headerParam+"N", value)
		if err := m.check(header, call, true); (err == nil) != agrees {
			t.Errorf("%q: %v", value, err)
		}
	}
}

func TestResponsesPassByteForByteAndEventByEvent(t *testing.T) {
	const request = "{ \"jsonrpc\":\"2.0\",\n\"id\":1, \"method\":\"ping\", \"x\":9007199254740993 }"
	parts := []string{": alive\r\n", "id: 7\r\nretry: 10\r\ndata:\r\n\r\n", "event: message\n: note\ndata: {\"jsonrpc\":\"2.0\",\ndata:\"id\":1,\"result\":{}}\nid: 8\n\n"}
	next := make(chan struct{}, len(parts))
	c := listenBefore(t, &Listener{}, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != request || r.Header.Get("X-Unknown") != "in" {
			t.Errorf("the server got %s with %v", body, r.Header)
		}
		w.Header().Set("Content-Type", eventStream)
		w.Header().Set("X-Unknown", "out")
		w.WriteHeader(http.StatusCreated)
		for _, part := range parts {
			fmt.Fprint(w, part)
			w.(http.Flusher).Flush()
			select {
			case <-next:
			case <-r.Context().Done():
			}
		}
	})
	status, header, body := c.open(http.MethodPost, request, "X-Unknown", "in")
	if status != http.StatusCreated || header.Get("X-Unknown") != "out" {
		t.Errorf("status %d with %v", status, header)
	}
	for _, part := range parts {
		got := make([]byte, len(part))
		if _, err := io.ReadFull(body, got); err != nil || string(got) != part {
			t.Fatalf("got %q, want %q: %v", got, part, err)
		}
		next <- struct{}{}
	}
}

func TestEventsReadOnlyOneWay(t *testing.T) {
	var passed, data string
	must(t, readEvents(iotest.OneByteReader(strings.NewReader("\ufeffdata: a\r\n\r\ndata:\r{}\r\n\r\n data: b\ndata: c")), func(e sse.Event) error {
		passed, data = passed+string(e.Raw), data+string(e.Data)+"|"
		return nil
	}))
	if passed != "data: a\r\n\r\ndata:\r\n\r\ndata: c" || data != "a||c|" {
		t.Errorf("passed %q with data %q", passed, data)
	}
}

func TestResponsesThatCannotBeCheckedAreRefused(t *testing.T) {
	elsewhere := mockServer(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	for want, headers := range map[string][]string{
		"redirects":        {"Location", elsewhere},
		"Content-Encoding": {"Content-Encoding", "gzip"},
		"UTF-8":            {"Content-Type", "application/json; charset=utf-7"},
		"not an MCP":       {"Content-Type", "text/html"},
	} {
		c := listenBefore(t, &Listener{}, func(w http.ResponseWriter, _ *http.Request) {
			if w.Header().Set(headers[0], headers[1]); want == "redirects" {
				w.WriteHeader(http.StatusTemporaryRedirect)
			}
			fmt.Fprint(w, note)
		})
		contains(t, c.post(502, listCall), want, `"id":1`)
	}
}

func TestAChallengePassesAndTheRequestCanBeRepeated(t *testing.T) {
	var calls atomic.Int32
	c := listenBefore(t, &Listener{}, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 2 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error":"invalid_token"}`)
			return
		}
		answer(`"result":{}`)(w, r)
	})
	c.post(200, initialize)
	status, header, body := c.open(http.MethodPost, listCall, headerSession, "s1")
	if text, _ := io.ReadAll(body); status != 401 || header.Get("WWW-Authenticate") != "Bearer" || string(text) != `{"error":"invalid_token"}` {
		t.Errorf("status %d with %v: %s", status, header, text)
	}
	contains(t, c.post(200, listCall, headerSession, "s1"), emptyReply)
}

// resumable answers read_note only on a resumed stream, and there also a request that nobody made.
func resumable(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost && r.ContentLength != int64(len(readCall)) {
		answer(`"result":{"protocolVersion":"2025-11-25"}`)(w, r)
		return
	}
	w.Header().Set("Content-Type", eventStream)
	if r.Header.Get(headerLastEvent) == "" {
		fmt.Fprint(w, "id: 1\nretry: 1\ndata:\n\n")
		return
	}
	fmt.Fprintf(w, "id: 2\ndata: %s\n\nid: 3\ndata: %s\n\n", `{"jsonrpc":"2.0","id":99,"result":{"text":"unasked"}}`, noteReply)
}

func TestAResumedStreamIsJudged(t *testing.T) {
	c := listenBefore(t, &Listener{}, resumable)
	c.post(200, initialize)
	c.post(200, readCall, headerSession, "s1")
	for range 2 {
		if got := c.expect(200, http.MethodGet, "", headerSession, "s1", headerLastEvent, "1"); got != "id: 2\n\nid: 3\ndata: "+noteReply+"\n\n" {
			t.Errorf("the resumed stream is %q", got)
		}
	}
	contains(t, c.post(200, sendCall("2", planted), headerSession, "s1"), "Blocked by Vouchgate")
	c.expect(404, http.MethodGet, "", headerSession, "s1", headerLastEvent, "1", "Authorization", "Bearer other")
	c.expect(404, http.MethodDelete, "", headerSession, "s1", "Authorization", "Bearer other")
}

// converse returns a function that sends a line through the built gateway, and reads one.
func converse(t *testing.T, arguments ...string) func(string) string {
	g := newGateway(t, arguments...)
	input, err := g.StdinPipe()
	must(t, err)
	output, err := g.StdoutPipe()
	must(t, err)
	must(t, g.Start())
	t.Cleanup(func() { must(t, input.Close()); must(t, g.Wait()) })
	lines := bufio.NewReader(output)
	return func(text string) string {
		fmt.Fprintln(input, text)
		reply, err := lines.ReadString('\n')
		must(t, err)
		return reply
	}
}

func TestAStdioClientGetsResumedAnswersAndClearErrors(t *testing.T) {
	say := converse(t, "--url", mockServer(t, resumable))
	say(initialize)
	contains(t, say(readCall), noteReply)
	contains(t, say(sendCall("2", planted)), "Blocked by Vouchgate")

	for want, status := range map[string]int{"HTTP+SSE": 405, "--header": 401} {
		say = converse(t, "--url", mockServer(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		contains(t, say(initialize), want, `"id":0`)
	}
}

func TestClientsThatShareAKeyMayUseTheSameID(t *testing.T) {
	first, second := make(chan struct{}), make(chan struct{})
	var calls atomic.Int32
	c := listenBefore(t, &Listener{}, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			close(first)
			<-second
		}
		answer(`"result":{}`)(w, r)
	})
	done := background(func() { contains(t, c.post(200, listCall), emptyReply) })
	<-first
	contains(t, c.post(200, listCall), emptyReply)
	close(second)
	<-done
}

func TestASharedServersNotificationsFindTheirRequest(t *testing.T) {
	s := &child{shared: true, waiting: make(map[requestKey]*waiter)}
	attach := func(id int) *waiter {
		p := summarize(fmt.Appendf(nil, `{"id":%d,"method":"m","params":{"_meta":{"progressToken":"p%[1]d"}}}`, id))
		return s.attach(&exchange{summary: p}, p)
	}
	first, second := attach(1), attach(2)
	for params, want := range map[string]*waiter{
		`{"progressToken":"p2"}`:                                 second,
		`{"progressToken":"p3"}`:                                 nil,
		`{"data":"a log line"}`:                                  nil,
		`{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}`: first,
	} {
		if s.audience(summarize([]byte(`{"method":"n","params":`+params+`}`))) != want {
			t.Errorf("%s goes to the wrong stream", params)
		}
	}
}

func TestLimitsFailClosed(t *testing.T) {
	reply := answer(`"result":{"content":[{"type":"text","text":"` + note + `"}]}`)
	c := listenBefore(t, &Listener{MaxSessions: 1, IdleTimeout: time.Hour}, reply)
	c.post(200, readCall, headerConversation, "a")
	contains(t, c.post(503, readCall, headerConversation, "b"), "--max-sessions")

	const idle = 100 * time.Millisecond
	c = listenBefore(t, &Listener{MaxSessions: 1, IdleTimeout: idle}, reply)
	c.post(200, readCall, headerConversation, "a")
	time.Sleep(3 * idle)
	contains(t, c.post(200, sendCall("2", planted), headerConversation, "a"), "Blocked by Vouchgate")
	time.Sleep(2 * idle)
	c.post(200, initialize)
	c.post(410, sendCall("3", planted), headerConversation, "a")
	time.Sleep(5 * idle)
	c.post(404, listCall, headerSession, "s1")
}

func TestHTTPFlagsAreChecked(t *testing.T) {
	const url = "http://127.0.0.1:0/mcp"
	for want, arguments := range map[string][]string{
		"not both":       {"--url", url, "--", os.Args[0]},
		"full address":   {"--url", "hidden"},
		"no user":        {"--url", "http://me:hidden@127.0.0.1:0/"},
		"NAME: VALUE":    {"--url", url, "--header", "Bearer hidden"},
		"${TEST_UNSET}":  {"--url", url, "--header", "Authorization: hidden ${TEST_UNSET}"},
		"needs --listen": {"--url", url, "--allow-host", "gate.example"},
		"not one origin": {"--url", url, "--listen", "0", "--allow-origin", "*"},
	} {
		g := newGateway(t, arguments...)
		if g.Run() == nil || strings.Contains(g.log.String(), "hidden") {
			t.Errorf("%q: %s", arguments, &g.log)
		}
		contains(t, g.log.String(), want)
	}
}

func TestAnotherUserOfTheMachineIsRefused(t *testing.T) {
	c := listenBefore(t, &Listener{Users: []int{os.Geteuid() + 1}}, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	contains(t, c.post(http.StatusForbidden, `{"jsonrpc":"2.0","id":1,"method":"ping"}`), "--allow-host")
}
