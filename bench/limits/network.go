//go:build linux

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"time"
)

const bearer = "for-the-trials"

// mock serves on loopback until the run ends.
func (r *run) mock(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	r.later(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// answering is a mock that gives each request the same JSON, after a while.
func (r *run) answering(after time.Duration, body string) string {
	return r.mock(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body) // the product may hang up
		select {
		case <-time.After(after):
		case <-request.Context().Done():
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, body)
	})
}

// site is the product, listening on loopback.
type site struct {
	*process
	run     *run
	address string
	client  *http.Client
	// header is sent with each request, and answered is that of the last response.
	header, answered http.Header
}

func (r *run) listen(command string, args ...string) *site {
	s := &site{
		process: r.start(r.binary, append([]string{command, "--listen", "127.0.0.1:0"}, args...)...),
		run:     r, client: &http.Client{Transport: &http.Transport{}},
		header: http.Header{"Authorization": {"Bearer " + bearer}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}},
	}
	r.later(s.client.CloseIdleConnections)
	announced := regexp.MustCompile(`(127\.0\.0\.1:\d+)\D`)
	await(func() bool { return announced.MatchString(s.stderr.String()) })
	s.address = announced.FindStringSubmatch(s.stderr.String())[1]
	return s
}

func await(done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("what was awaited did not happen")
		}
	}
}

func (s *site) post(path, body string) string { return s.do(http.MethodPost, path, body) }

func (s *site) get(path string) string { return s.do(http.MethodGet, path, "") }

func (s *site) do(method, path, body string) string {
	request := must(http.NewRequestWithContext(s.run.ctx, method, "http://"+s.address+path, strings.NewReader(body)))
	if request.Header = s.header.Clone(); len(body) > 1<<20 {
		request.Header.Set("Expect", "100-continue") // or a refusal races with the upload
	}
	s.client.Transport.(*http.Transport).ExpectContinueTimeout = time.Minute
	response, err := s.client.Do(request)
	check(err)
	defer func() { _ = response.Body.Close() }() // only read
	s.answered = response.Header
	return describe(response)
}

func describe(response *http.Response) string {
	var body ends
	_, _ = io.Copy(&body, response.Body) // a cut shows in what is missing
	return fmt.Sprintf("status %d\n%s", response.StatusCode, &body)
}

// rawRequest is a request that is written by hand, slowly or in part.
type rawRequest struct {
	net.Conn
	reader *bufio.Reader
}

// begin sends the headers of a POST, without the blank line that ends them.
func (s *site) begin(path string, length int) rawRequest {
	connection := must(net.Dial("tcp", s.address))
	s.run.later(func() { _ = connection.Close() })
	fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n", path, s.address, length)
	check(s.header.Write(connection))
	return rawRequest{connection, bufio.NewReader(connection)}
}

func (q rawRequest) end(rest string) string {
	fmt.Fprint(q, rest)
	response, err := http.ReadResponse(q.reader, nil)
	if err != nil {
		return "closed"
	}
	defer func() { _ = response.Body.Close() }() // only read
	return describe(response)
}

// crowded sends a request while n-1 others wait for an answer from the server behind a command.
func (r *run) crowded(n int, path, body, answer, command string, flags ...string) string {
	const mark = "  " // ends the body of a request that gets no answer
	var waiting atomic.Int64
	s := r.listen(command, append(flags, r.mock(func(w http.ResponseWriter, q *http.Request) {
		if bytes.HasSuffix(must(io.ReadAll(q.Body)), []byte(mark+"}")) {
			waiting.Add(1)
			<-q.Context().Done()
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, answer)
	}))...)
	held := strings.TrimSuffix(body, "}") + mark + "}"
	for range n - 1 {
		fmt.Fprint(s.begin(path, len(held)), "\r\n"+held)
	}
	await(func() bool { return waiting.Load() == int64(n-1) })
	return s.post(path, body)
}

// lateHeaders pauses for n nanoseconds before the headers end, and lateBody before the body.
func (s *site) lateHeaders(path, body string, n int) string {
	q := s.begin(path, len(body))
	time.Sleep(time.Duration(n))
	return q.end("\r\n" + body)
}

func (s *site) lateBody(path, body string, n int) string {
	q := s.begin(path, len(body))
	fmt.Fprint(q, "\r\n")
	time.Sleep(time.Duration(n))
	return q.end(body)
}

func (s *site) longHeaders(path, body string, n int) string {
	return s.begin(path, len(body)).end("Padding: " + repeat("a", n) + "\r\n\r\n" + body)
}
