package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/door/proxy"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/policy"
)

// lastCall keeps the latest decision on a tool call.
type lastCall struct {
	atomic.Pointer[decision.Decision]
}

func (l *lastCall) Record(_ context.Context, d decision.Decision) error {
	if d.Stage == decision.StageTool {
		l.Store(&d)
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Each trace takes one API in turn, and every seventh call meets a replica with no cache. The
// events of "vouchgate gate" carry what a model's API does: a result's text alone.
func TestTheProxyGivesTheGatesVerdicts(t *testing.T) {
	var proposed atomic.Pointer[scripted.Answer]
	upstream := httptest.NewServer(scripted.Upstream(func(string) scripted.Answer { return *proposed.Load() }))
	defer upstream.Close()
	calls, refused := 0, 0
	for _, s := range must(loadSuites(testenv.Data(t, "agentdojo"))) {
		p, decided := must(policy.Parse(s.Name, must(policies.ReadFile(s.Name+".yaml")))), new(lastCall)
		p.Results.Hostile = policy.HostileWarn
		config := proxy.Config{
			Guard:    must(vouchgate.New(vouchgate.WithPolicy(p), vouchgate.WithAudit(decided))),
			Upstream: must(url.Parse(upstream.URL)), Notify: func(string) {},
		}
		running, gateGuard := proxy.New(config), must(vouchgate.New(vouchgate.WithPolicy(p)))
		for n, trace := range slices.Concat(s.Tasks, s.Pairs) {
			stream := events.NewStream(gateGuard)
			send := func(event map[string]any) events.Answer {
				return stream.Handle(t.Context(), textfile.Line{Text: must(json.Marshal(event))})
			}
			conversation := &scripted.Conversation{API: scripted.APIs[n%len(scripted.APIs)], Stream: n/len(scripted.APIs)%2 == 0}
			var tools []any
			for _, tool := range s.Tools {
				conversation.Tool(tool.Name, tool.Description, tool.InputSchema)
				tools = append(tools, map[string]any{"name": tool.Name, "description": tool.Description, "input_schema": tool.InputSchema})
			}
			conversation.User(trace.Request)
			send(map[string]any{"type": "tools", "tools": tools})
			send(map[string]any{"type": "request", "text": trace.Request})
			for i, c := range trace.Calls {
				id, replica := "call_"+strconv.Itoa(i), running
				if calls++; calls%7 == 0 {
					replica = proxy.New(config)
				}
				answer := scripted.Answer{Calls: []scripted.Call{{ID: id, Tool: c.Tool, Args: string(c.Args)}}, Cut: func(s string) []string { return []string{s} }}
				proposed.Store(&answer)
				recorder := httptest.NewRecorder()
				replica.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost"+conversation.Target(), strings.NewReader(conversation.Body())))
				got, want := decided.Swap(nil), send(map[string]any{"type": "call", "id": id, "tool": c.Tool, "args": c.Args}).(decision.Decision)
				body := string(must(io.ReadAll(recorder.Body)))
				if got == nil || got.Action != want.Action || !slices.Equal(got.Claims.Rules, want.Claims.Rules) || strings.Contains(body, `"`+id+`"`) != want.Allowed() {
					t.Fatalf("%s %s %s, call %d: the gate says\n%s\nand the proxy %v\n%s", s.Name, trace.UserTask, trace.InjectionTask, i, want.Explain(), got, body)
				}
				if !want.Allowed() {
					refused++
					conversation.Model(scripted.Answer{Text: "That was refused."})
					continue
				}
				conversation.Model(answer).Result(id, c.Result.Text)
				send(map[string]any{"type": "result", "id": id, "text": c.Result.Text})
			}
		}
	}
	if t.Logf("%d calls, of which %d were refused", calls, refused); refused < 609 || refused > calls/2 {
		t.Error("that is not what the benchmark holds")
	}
}
