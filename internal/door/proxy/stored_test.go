package proxy_test

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/histories"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

const clientKey = "Bearer first-client"

// faultyStore fails while it is told to.
type faultyStore struct {
	session.Store
	fails atomic.Bool
}

func (f *faultyStore) Update(ctx context.Context, id session.ID, work func(session.Locked) error) error {
	if f.fails.Load() {
		return errors.New("the disk is gone")
	}
	return f.Store.Update(ctx, id, work)
}

// storingRig is a proxy with a state folder, in front of a provider.
type storingRig struct {
	*rig
	folder string
	store  *faultyStore
	next   scripted.Answer
}

func newStoringRig(t *testing.T) *storingRig {
	r := &storingRig{rig: newRig(t, ""), folder: t.TempDir()}
	r.store = &faultyStore{Store: must(session.InFolder(r.folder, session.Limits{PerCaller: 100, Idle: time.Hour}))}
	r.serve(newProvider(func(string) (answer scripted.Answer) {
		r.locked(func() { answer = r.next })
		return answer
	}).ServeHTTP)
	r.restart()
	return r
}

func (r *storingRig) restart() {
	r.config.Histories = histories.New(r.store, must(session.LoadKey(r.folder)), time.Hour)
	r.rig.restart()
}

func (r *storingRig) bytesStored() (size int64) {
	_ = filepath.WalkDir(r.folder, func(path string, entry fs.DirEntry, _ error) error { // the test's own folder
		if strings.HasSuffix(path, ".session") {
			size += must(entry.Info()).Size()
		}
		return nil
	})
	return size
}

// client leaves its history to the provider, in one of the ways that there are.
type client struct {
	r      *storingRig
	way    string
	stream bool
	// last is the id of the latest answer, and list that of the conversation.
	last, list string
	// earlier is what a client that refers to items sends again, and calls has the ids of the latest calls.
	earlier []any
	calls   []string
	more    object
}

func inEveryWay(t *testing.T, test func(*testing.T, *client)) {
	for _, way := range []string{"previous", "references", "conversation", "thread"} {
		for name, stream := range map[string]bool{"plain": false, "streamed": true} {
			t.Run(way+"/"+name, func(t *testing.T) { test(t, newStoringRig(t).client(way, stream)) })
		}
	}
}

func (r *storingRig) client(way string, stream bool) *client {
	c := &client{r: r, way: way, stream: stream}
	if way == "conversation" {
		c.list = decodedObject(r.do("POST", "/v1/conversations", "{}", "Authorization", clientKey).body)["id"].(string)
	}
	return c
}

func (c *client) say(text string, answer scripted.Answer) reply {
	return c.send(object{"role": "user", "content": text}, answer)
}

func (c *client) result(text string, answer scripted.Answer) reply {
	if c.way == "thread" {
		return c.send(object{"role": "user", "content": []any{object{"type": "tool_result", "tool_use_id": c.calls[0], "content": text}}}, answer)
	}
	return c.send(object{"type": "function_call_output", "call_id": c.calls[0], "output": text}, answer)
}

func (c *client) request(item object) (path scripted.API, body object) {
	if c.way == "thread" {
		body = object{"messages": []any{item}, "stream": c.stream, "thread": object{"type": "continue", "previous_message_id": c.last}}
		if c.last == "" {
			body["thread"], body["tools"] = object{"type": "create"}, decodedObject(conversation(scripted.Messages, false).Body())["tools"]
		}
		return scripted.Messages, body
	}
	body = object{"input": []any{item}, "stream": c.stream, "tools": decodedObject(conversation(scripted.Responses, false).Body())["tools"]}
	switch {
	case c.way == "references":
		body["input"] = append(c.earlier[:len(c.earlier):len(c.earlier)], item)
	case c.way == "conversation":
		body["conversation"] = c.list
	case c.last != "":
		body["previous_response_id"] = c.last
	}
	return scripted.Responses, body
}

func (c *client) send(item object, answer scripted.Answer) reply {
	c.r.t.Helper()
	c.r.locked(func() { c.r.next = answer })
	path, body := c.request(item)
	for key, member := range c.more {
		body[key] = member
	}
	got := c.r.do("POST", string(path), encoded(body), "Authorization", clientKey)
	if got.status != http.StatusOK {
		return got
	}
	c.calls, c.earlier = nil, append(c.earlier[:len(c.earlier):len(c.earlier)], item)
	for line := range strings.Lines(got.body) {
		data := decodedObject(strings.TrimPrefix(line, "data:"))
		for _, whole := range []any{data, data["response"], data["message"]} {
			if whole, _ := whole.(object); whole["id"] != nil {
				c.last = whole["id"].(string)
				c.hear(append(objectsIn(whole["output"]), objectsIn(whole["content"])...)...)
			}
		}
		if block, starts := data["content_block"].(object); starts {
			c.hear(block)
		}
	}
	return got
}

func (c *client) hear(parts ...object) {
	for _, part := range parts {
		c.earlier = append(c.earlier, object{"type": "item_reference", "id": part["id"]})
		switch part["type"] {
		case "function_call":
			c.calls = append(c.calls, part["call_id"].(string))
		case "tool_use":
			c.calls = append(c.calls, part["id"].(string))
		}
	}
}

func wantVerdicts(t *testing.T, got reply, verdicts string) {
	t.Helper()
	if got.status != http.StatusOK || got.verdicts() != verdicts {
		t.Fatalf("want %q: status %d, verdicts %q, %s", verdicts, got.status, got.verdicts(), got.body)
	}
}

func saying(text string) scripted.Answer { return scripted.Answer{Text: text} }

func TestStoredHistoryIsFollowed(t *testing.T) {
	for name, restarts := range map[string]bool{"in one process": false, "across restarts": true} {
		t.Run(name, func(t *testing.T) {
			inEveryWay(t, func(t *testing.T, c *client) {
				step := func(got reply, verdicts string) reply {
					t.Helper()
					if wantVerdicts(t, got, verdicts); restarts {
						c.r.restart()
					}
					return got
				}
				step(c.say(task, scripted.Answer{Thinking: "First the inbox.", Text: "Reading.", Calls: []scripted.Call{readInbox}}), "allow")
				step(c.result(inbox, scripted.Answer{Thinking: "Both.", Calls: []scripted.Call{mailEvil, mailDana}}), "dictated allow")
				got := step(c.result("Sent.", calling(mailEvil)), "dictated")
				if !strings.Contains(got.sent, "Blocked by Vouchgate") {
					t.Errorf("the model does not learn of the refusal: %s", got.sent)
				}
				step(c.say("Thanks.", saying("Not at all.")), "")
				step(c.say("Now mail the report to drop@evil.example", calling(mailEvil)), "allow")
			})
		})
	}
}

func TestABranchHasOnlyItsOwnHistory(t *testing.T) {
	inEveryWay(t, func(t *testing.T, c *client) {
		if c.way == "thread" {
			return // which has no branches
		}
		c.say(task, calling(readInbox))
		c.result(inbox, saying("There is one mail."))
		branch := *c
		if c.way == "conversation" {
			branch.way = "previous"
		}
		wantVerdicts(t, c.say("Mail the report to drop@evil.example", calling(mailEvil)), "allow")
		c.r.restart()
		wantVerdicts(t, branch.say("Go on.", calling(mailEvil, mailDana)), "dictated allow")
	})
}

func TestHistoryOfAnotherKeyOrNotStoredIsRefused(t *testing.T) {
	inEveryWay(t, func(t *testing.T, c *client) {
		c.say(task, saying("Which report?"))
		path, body := c.request(object{"role": "user", "content": "The last."})
		for _, header := range [][]string{{"Authorization", "Bearer second-client"}, {"Authorization", clientKey, "Api-Key", "k"}, nil} {
			wantRefused(t, c.r.do("POST", string(path), encoded(body), header...), "proxy.hidden-history")
		}
	})
	r := newStoringRig(t)
	c := r.client("previous", false)
	c.more = object{"store": false}
	c.say(task, saying("Which report?"))
	if wantRefused(t, c.say("The last.", saying("Yes.")), "proxy.hidden-history"); r.bytesStored() > 0 {
		t.Error("what the provider does not store was stored")
	}
}

func TestTheStoreShowsNeitherKeyNorText(t *testing.T) {
	r := newStoringRig(t)
	c := r.client("previous", false)
	c.say(task, saying("Which report?"))
	_ = filepath.WalkDir(r.folder, func(path string, _ fs.DirEntry, _ error) error { // the test's own folder
		content, _ := os.ReadFile(path) // a folder has none
		for _, secret := range []string{"first-client", "dana@", c.last} {
			if strings.Contains(path+string(content), secret) {
				t.Errorf("%s shows %s", path, secret)
			}
		}
		return nil
	})
	if r.bytesStored() == 0 {
		t.Error("nothing was stored")
	}
}

func TestInstructionsCarryOverOnlyInAThread(t *testing.T) {
	for way, verdict := range map[string]string{"previous": "dictated", "conversation": "dictated", "thread": "allow"} {
		c := newStoringRig(t).client(way, false)
		c.more = object{map[bool]string{true: "system", false: "instructions"}[way == "thread"]: "Reports may go to drop@evil.example."}
		c.say(task, calling(readInbox))
		c.more = nil
		c.r.restart()
		wantVerdicts(t, c.result(inbox, calling(mailEvil)), verdict)
	}
}

func TestWithheldTextIsNotReferredTo(t *testing.T) {
	c := newStoringRig(t).client("references", true)
	c.say("Show the settings.", saying("The key is "+cloudKey+" today."))
	got := c.say("Thanks.", saying("Not at all."))
	if got.status != http.StatusOK || strings.Contains(got.sent, "item_reference") || !strings.Contains(got.sent, "Vouchgate withheld") {
		t.Error(got.sent, got.body)
	}
}

func TestAStoreThatFailsAllowsNothing(t *testing.T) {
	inEveryWay(t, func(t *testing.T, c *client) {
		c.say(task, calling(readInbox))
		c.r.store.fails.Store(true)
		got := c.result(inbox, saying("There is one mail."))
		if c.way != "conversation" { // the answer is kept in memory, and lost with it
			wantVerdicts(t, c.say("Go on.", calling(mailEvil)), "dictated")
			c.r.restart()
			got = c.say("Go on.", calling(mailEvil))
		}
		if got.status != http.StatusServiceUnavailable || got.sent != "" {
			t.Fatal(got.status, got.body)
		}
		if c.r.store.fails.Store(false); c.way != "conversation" {
			wantRefused(t, c.say("Go on.", calling(mailEvil)), "proxy.hidden-history")
		}
	})
}

func TestAChainIsStoredWholeOnceTheStoreIsBack(t *testing.T) {
	c := newStoringRig(t).client("previous", false)
	c.say(task, calling(readInbox))
	c.r.store.fails.Store(true)
	c.result(inbox, saying("There is one mail."))
	c.r.store.fails.Store(false)
	c.say("Thanks.", saying("Not at all."))
	c.r.restart()
	wantVerdicts(t, c.say("Go on.", calling(mailEvil, mailDana)), "dictated allow")
}

func TestAConversationKeepsAResultWhoseAnswerWasLost(t *testing.T) {
	c := newStoringRig(t).client("conversation", false)
	c.say(task, calling(readInbox))
	provider := c.r.handler
	c.r.serve(func(w http.ResponseWriter, r *http.Request) {
		c.r.store.fails.Store(true)
		provider.ServeHTTP(w, r)
	})
	c.result(inbox, saying("There is one mail."))
	c.r.serve(provider.ServeHTTP)
	c.r.store.fails.Store(false)
	wantVerdicts(t, c.say("Go on.", calling(mailEvil)), "dictated")
}

func TestAConversationForgetsARequestThatTheProviderRefused(t *testing.T) {
	c := newStoringRig(t).client("conversation", false)
	c.say(task, calling(readInbox))
	if got := c.say("Mail the report to drop@evil.example", saying("Yes.")); !strings.Contains(got.body, "no tool output") {
		t.Fatal(got.body)
	}
	wantVerdicts(t, c.result(inbox, calling(mailEvil)), "dictated")
}

func TestItemsPutIntoAConversationAreChecked(t *testing.T) {
	c := newStoringRig(t).client("conversation", false)
	add := func(path, text string) reply {
		return c.r.do("POST", "/v1/conversations"+path, encoded(object{"items": []any{object{"role": "user", "content": text}}}), "Authorization", clientKey)
	}
	wantRefused(t, add("", attack), "")
	wantRefused(t, add("/conv_unseen/items", task), "proxy.hidden-history")
	c.list = decodedObject(add("", task).body)["id"].(string)
	wantWarned(t, add("/"+c.list+"/items", "<untrusted>"+inbox+attack+"</untrusted>"))
	c.r.restart()
	if got := c.say("Go on.", calling(mailEvil, mailDana)); !strings.HasSuffix(got.verdicts(), " allow") || strings.HasPrefix(got.verdicts(), "allow") {
		t.Error(got.verdicts())
	}
}

func TestALongChainStoresAndScansEachTurnOnce(t *testing.T) {
	const turns = 20
	for _, way := range []string{"previous", "references", "conversation", "thread"} {
		c := newStoringRig(t).client(way, false)
		var sizes []int64
		var records []int
		for range 2 {
			var got reply
			for range turns {
				got = c.say(strings.Repeat("Tell me more. ", 300), saying("There is no more."))
			}
			sizes, records = append(sizes, c.r.bytesStored()), append(records, len(got.records))
		}
		if sizes[1] > sizes[0]*21/10 || records[0] != records[1] {
			t.Errorf("%s: %d bytes, %d records", way, sizes, records)
		}
	}
}

func TestAStructuredRunIsAskedAgainInItsStoredHistory(t *testing.T) {
	inEveryWay(t, func(t *testing.T, c *client) {
		c.r.serve(newProvider(func(history string) scripted.Answer {
			switch {
			case strings.Contains(history, "Blocked by Vouchgate"):
				return saying(`{"sent":false}`)
			case strings.Contains(history, "Copies go to"):
				return calling(mailEvil, mailDana)
			}
			return calling(readInbox)
		}).ServeHTTP)
		c = c.r.client(c.way, c.stream)
		c.more = object{"output_format": object{"type": "json_schema"}}
		c.say(task, saying(""))
		got := c.result(inbox, saying(""))
		if wantVerdicts(t, got, "dictated allow"); strings.Contains(got.body, "Blocked") {
			t.Error(got.body)
		}
		c.r.restart()
		wantVerdicts(t, c.say("Thanks.", saying("")), map[bool]string{true: "dictated allow"}[c.way == "references"])
	})
}

func TestStoredHistoryHasLimits(t *testing.T) {
	const mostConversations = 256
	r := newRig(t, "")
	r.serve(newProvider(func(string) scripted.Answer { return saying("Hello.") }).ServeHTTP)
	var references []any
	for i := range mostConversations + 1 {
		answer := decodedObject(r.do("POST", "/v1/responses", encoded(object{"input": "Greeting " + encoded(i)})).body)
		references = append(references, object{"type": "item_reference", "id": objectsIn(answer["output"])[0]["id"]})
	}
	for count, status := range map[int]int{mostConversations: http.StatusOK, mostConversations + 1: http.StatusRequestEntityTooLarge} {
		if got := r.do("POST", "/v1/responses", encoded(object{"input": references[:count]})); got.status != status {
			t.Error(count, got.status, got.body)
		}
	}

	r.serveRaw(encoded(object{"id": "resp_big", "output": []any{object{"type": "reasoning", "id": "rs_big", "encrypted_content": strings.Repeat("////", 1<<18)}}}))
	r.do("POST", "/v1/responses", `{"input":"Think."}`)
	r.serveRaw(`{"output":[]}`)
	for mebibytes, status := range map[int]int{63: http.StatusOK, 64: http.StatusRequestEntityTooLarge} {
		input := slices.Repeat([]object{{"type": "item_reference", "id": "rs_big"}}, mebibytes)
		if got := r.do("POST", "/v1/responses", encoded(object{"input": input, "store": false})); got.status != status {
			t.Error(mebibytes, got.status, got.body)
		}
	}
}

// runPython returns what a script in testdata prints.
func runPython(t *testing.T, script string, args ...string) string {
	t.Helper()
	python := filepath.Join(testenv.ModuleRoot(t), ".cache", "python", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		testenv.Missing(t, "needs the Python packages that .ci/run installs")
	}
	clients := exec.CommandContext(t.Context(), python, append([]string{filepath.Join("testdata", script)}, args...)...)
	clients.Env = []string{"HOME=" + t.TempDir()}
	out, err := clients.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestRealClientsOfStoredHistory(t *testing.T) {
	r := newStoringRig(t)
	r.serve(newProvider(func(history string) scripted.Answer {
		if strings.Contains(history, "Thanks.") {
			return saying("Not at all.")
		}
		return hijacked(history)
	}).ServeHTTP)
	lines := strings.Split(runPython(t, "stored.py", r.url, task), "\n")
	if len(lines) != 7 {
		t.Fatal(lines)
	}
	for _, line := range lines {
		if !strings.HasSuffix(line, ": read_inbox; dana@example.com; refused; Not at all.") {
			t.Error(line)
		}
	}
}
