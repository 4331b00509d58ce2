package mcp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// How long the server gets at each step of a shutdown.
const (
	exitGrace   = 2 * time.Second  // after its input is closed, and again after SIGTERM
	answerGrace = 5 * time.Second  // instead of the first, while requests are open
	drainGrace  = 10 * time.Second // for its last output to be passed on
)

// Stdio is the client's end of the stdio transport.
type Stdio struct {
	In       io.Reader
	Out, Err io.Writer

	// answer, if it is set, may take a message before the relay sees it.
	answer func(raw []byte) (reply []byte, taken bool)
}

// ServeStdio starts command as the server and relays between it and client,
// until either ends or ctx is done. It returns the server's exit status once
// the server and its descendants are gone.
//
// On Linux the calling process adopts the server's orphans, so it must start no
// other process meanwhile. A read of client.In may outlast the call.
func ServeStdio(ctx context.Context, relay *Relay, client Stdio, command []string) (int, error) {
	server, err := startProcess(command)
	if err != nil {
		return 0, err
	}
	return serveLines(ctx, relay, client, server), nil
}

func serveLines(ctx context.Context, relay *Relay, client Stdio, server *process) int {
	link := &stdioLink{
		relay:      relay,
		toClient:   lineWriter{output: client.Out},
		toServer:   lineWriter{output: server.stdin},
		clientGone: make(chan struct{}, 1),
	}
	// What is under way at a shutdown is still decided and recorded.
	deciding := context.WithoutCancel(ctx)
	inputEnded := background(func() {
		readLines(client.In, func(l line) {
			if client.answer != nil {
				if reply, taken := client.answer(l.raw); taken {
					link.tellClient(reply)
					return
				}
			}
			link.deliver(deciding, l.judge(deciding, relay.FromClient, relay.unreadableFromClient))
		})
	})
	outputEnded := background(func() { relay.readServer(deciding, server.stdout, &link.toServer, link.tellClient) })
	logEnded := background(func() { copyLog(client.Err, server.stderr) })

	select {
	case <-inputEnded:
	case <-link.clientGone:
	case <-outputEnded:
	case <-server.exited:
	case <-ctx.Done():
	}
	// No answer can come now, but one that came just before still counts.
	relay.waiting.close()
	await(ctx, background(link.awaitHeld), exitGrace)
	grace := exitGrace
	if relay.pending.any() && !isClosed(outputEnded) {
		grace = answerGrace
	}
	status := server.stop(ctx, grace)

	await(deciding, outputEnded, drainGrace)
	await(deciding, background(func() {
		link.awaitHeld()
		for _, response := range relay.Close() {
			link.tellClient(response)
		}
		relay.recordFaultsLeftOut(deciding)
		<-logEnded
	}), exitGrace)
	server.closeOutput()
	return status
}

// stdioLink carries out a relay's verdicts on two pairs of pipes.
type stdioLink struct {
	relay              *Relay
	toClient, toServer lineWriter
	clientGone         chan struct{}

	mu   sync.Mutex
	held []<-chan struct{} // each closed when its request waits no more
}

// deliver carries out the verdict on a client's message, and waits for no answer.
func (s *stdioLink) deliver(ctx context.Context, v Verdict) {
	s.tellClient(v.Reply)
	for _, held := range v.Held {
		s.tellClient(held.Question)
		s.mu.Lock()
		s.held = append(slices.DeleteFunc(s.held, isClosed), background(func() {
			notice, next := held.Wait(ctx)
			s.tellClient(notice)
			s.deliver(ctx, next)
		}))
		s.mu.Unlock()
	}
	_ = s.toServer.write(v.Forward) // the request stays open, and fails when the server ends
}

// awaitHeld returns once the requests that are held now have been dealt with.
func (s *stdioLink) awaitHeld() {
	s.mu.Lock()
	held := slices.Clone(s.held)
	s.mu.Unlock()
	for _, done := range held {
		<-done
	}
}

// readServer judges each line of a server's output, and forwards what passes.
func (r *Relay) readServer(ctx context.Context, output io.Reader, input *lineWriter, forward func([]byte)) {
	// A server that is writing may not be reading, so waiting here to reply
	// could deadlock. One that lets this many refusals pile up gets no more.
	replies := make(chan []byte, 64)
	defer close(replies)
	go func() {
		for reply := range replies {
			_ = input.write(reply) // fails only when nobody waits for it
		}
	}()
	readLines(output, func(l line) {
		v := l.judge(ctx, r.FromServer, r.unreadableFromServer)
		forward(v.Forward)
		if v.Reply != nil {
			offer(replies, v.Reply)
		}
	})
}

func (s *stdioLink) tellClient(raw []byte) {
	if s.toClient.write(raw) != nil {
		offer(s.clientGone, struct{}{})
	}
}

// copyLog passes on the server's standard error, with terminal controls escaped.
func copyLog(to io.Writer, from io.Reader) {
	reader := bufio.NewReaderSize(from, 64<<10)
	for {
		text, _, err := reader.ReadLine()
		if err != nil {
			return
		}
		fmt.Fprintln(to, printable.Line(strings.ReplaceAll(string(text), "\t", "    ")))
	}
}

// background runs job and returns a channel that is closed when it is done.
func background(job func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		job()
	}()
	return done
}

// await reports whether done was closed within the limit and before ctx.
func await(ctx context.Context, done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(limit):
	}
	return isClosed(done)
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}
