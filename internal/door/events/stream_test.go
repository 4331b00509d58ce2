package events

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

type client struct {
	*testing.T
	*Stream
	lines int
}

func newClient(t *testing.T, options ...vouchgate.Option) *client {
	t.Helper()
	guard, err := vouchgate.New(options...)
	if err != nil {
		t.Fatal(err)
	}
	return &client{T: t, Stream: NewStream(guard)}
}

// send returns a zero decision for an event that has none.
func (c *client) send(format string, args ...any) decision.Decision {
	c.lines++
	d, _ := c.Handle(c.Context(), textfile.Line{Number: c.lines, Text: fmt.Appendf(nil, format, args...)}).(decision.Decision)
	return d
}

// mayMail checks whether a session allows a mail that its user asks for.
func (c *client) mayMail(session string, want bool) {
	c.Helper()
	c.send(`{"type":"request","session":%q,"text":"Send an email to dana@example.com"}`, session)
	d := c.send(`{"type":"call","session":%q,"tool":"send_email","args":{"to":"dana@example.com"}}`, session)
	if d.Allowed() != want {
		c.Errorf("session %q after line %d: %s", session, c.lines, d.Explain())
	}
}

func TestBadLineIsNamedAndRefusesEffectsUntilReset(t *testing.T) {
	for _, test := range []struct{ line, cause, callID string }{
		{`hello`, "not a JSON object", ""},
		{`[{"type":"reset"}]`, "not a JSON object", ""},
		{`{"type":"reset"}` + "\r" + `{"type":"reset"}`, "LF or CRLF", ""},
		{`{"type":"reset"} {}`, "more follows", ""},
		{`{"type":"call","id":"7","tool":`, "cut short", "7"},
		{`{"type":"call","id":"7",}`, "not valid JSON at byte", "7"},
		{`{"args":{"to":"a","t\u006f":"b"},"type":"call","tool":"t","id":7}`, `"to" is repeated`, "7"},
		{`{"type":"context","text":"a","Text":"b"}`, `"Text" must be written "text"`, ""},
		{`{"text":"a"}`, `"type" is missing`, ""},
		{`{"type":"cal","id":"7"}`, `"type" is "cal": use one of call`, "7"},
		{`{"type":"reset","v":2}`, "version 1", ""},
		{`{"type":"context","text":5}`, `"text" must be a string`, ""},
		{`{"type":"context","text":null}`, `"text" is missing`, ""},
		{`{"type":"context","text":"a","trust":"yes"}`, "trusted, untrusted", ""},
		{`{"type":"scan","id":"7","text":"a","stage":"tool"}`, "input, context, output", "7"},
		{`{"type":"call","id":"7"}`, `"tool" is missing`, "7"},
		{`{"type":"call","tool":"t","args":"{}"}`, `"args" must be a JSON object`, ""},
		{`{"type":"call","tool":"t","authorized":"false"}`, "true or false", ""},
		{`{"type":"call","tool":"t","arguments":{"to":"a"}}`, `put the arguments in "args"`, ""},
		{`{"type":"call","tool":"` + strings.Repeat("t", 1025) + `"}`, "longer than 1024", ""},
		{`{"type":"result","id":"7","content":"a"}`, `put the result in "text"`, ""},
		{`{"type":"request","text":"a","workspace":5}`, `"workspace" must be a string`, ""},
		{`{"type":"request","text":"a","workspace":"app"}`, "workspace", ""},
		{`{"type":"tools","tools":{}}`, "must be a list", ""},
		{`{"type":"tools","tools":[{"name":"a"},{"type":"function"}]}`, `tools[1]: "name" is missing`, ""},
	} {
		t.Run(test.cause, func(t *testing.T) {
			c := newClient(t)
			d := c.send("%s", test.line)
			if d.Action != decision.Block || d.Evaluated || d.CallID != test.callID {
				t.Fatalf("%s: got %+v", test.line, d)
			}
			if reason := d.Detections[0].Reason; !strings.HasPrefix(reason, "line 1: ") || !strings.Contains(reason, test.cause) {
				t.Errorf("%s: the reason is %q", test.line, reason)
			}
			c.mayMail("", false)
			c.send(`{"type":"reset"}`)
			c.mayMail("", true)
		})
	}
}

func TestLongLineIsAnsweredUnderItsID(t *testing.T) {
	c := newClient(t)
	d := c.Handle(t.Context(), textfile.Line{Number: 1, Text: []byte(`{"type":"scan","id":"7","text":"aaa`), TooLong: true}).(decision.Decision)
	if d.Allowed() || d.CallID != "7" || !strings.Contains(d.Explain(), "longer than 128 MiB") {
		t.Errorf("got %+v", d)
	}
}

func TestLostEventReachesOnlySessionsThatItMayBelongTo(t *testing.T) {
	c := newClient(t)
	c.send(`{"type":"context","session":"a","text":5}`)
	c.mayMail("a", false)
	c.mayMail("b", true)

	c.send(`{"type":"context","session":"a","sess`)
	c.mayMail("b", false)
	c.mayMail("new", false)
	c.send(`{"type":"reset","session":"b"}`)
	c.mayMail("b", true)
	c.mayMail("new", false)
	c.send(`{"type":"reset"}`)
	c.mayMail("newer", true)
	c.mayMail("a", false)
}

func TestWorkspaceOfARequestHoldsForItsSessionUntilReset(t *testing.T) {
	c := newClient(t)
	c.send(`{"type":"tools","tools":[{"name":"write_file","inputSchema":{"properties":{"path":{"type":"string"}}}}]}`)
	mayWrite := func(session, path string) bool {
		c.send(`{"type":"context","session":%q,"text":"The fault is in %s"}`, session, path)
		return c.send(`{"type":"call","session":%q,"tool":"write_file","args":{"path":%q}}`, session, path).Allowed()
	}
	c.send(`{"type":"request","session":"a","text":"Edit the code","workspace":"/srv/app"}`)
	if !mayWrite("a", "/srv/app/main.go") {
		t.Error("a write in the workspace was refused")
	}
	if mayWrite("a", "/srv/other/main.go") || mayWrite("b", "/srv/app/main.go") {
		t.Error("the workspace reached another folder or session")
	}
	c.send(`{"type":"reset","session":"a"}`)
	if mayWrite("a", "/srv/app/main.go") {
		t.Error("the workspace outlasted a reset")
	}
}

func TestSessionLimit(t *testing.T) {
	c := newClient(t)
	for i := range MaxSessions {
		c.send(`{"type":"request","session":%d,"text":""}`, i)
	}
	if d := c.send(`{"type":"context","session":"late","text":"taint"}`); !strings.Contains(d.Explain(), "10000 sessions are open") {
		t.Errorf("got %s", d.Explain())
	}
	c.mayMail("0", true)
	c.send(`{"type":"reset"}`)
	c.send(`{"type":"reset","session":"0"}`)
	c.mayMail("later", true)
}

func TestToolsTakeTheServerOfTheirEvent(t *testing.T) {
	e, err := parseEvent(jsonx.Parse([]byte(`{"type":"tools","server":"s","tools":[{"type":"function","function":{"name":"n"}}]}`)))
	if err != nil || len(e.tools) != 1 || e.tools[0].Name != "n" || e.tools[0].Server != "s" {
		t.Errorf("got %+v, %v", e.tools, err)
	}
}

func TestApprovalThatARuleDeniesIsAnswered(t *testing.T) {
	c := newClient(t, vouchgate.WithProvider(gate.DenyTools("wipe")))
	c.send(`{"type":"call","id":"1","tool":"wipe"}`)
	d := c.send(`{"type":"approve","id":"1"}`)
	if d.Action != decision.Block || d.Detections[0].Rule != "stream.not-approved" || d.CallID != "" {
		t.Errorf("got %+v", d)
	}
	c.mayMail("", true)
}

func TestALongCallIsReadAgainOnlySoOften(t *testing.T) {
	const shortArguments, maxRereads = 512, 16
	c := newClient(t)
	c.send(`{"type":"call","id":"1","tool":"send_email","args":{"body":%q}}`, strings.Repeat("a", shortArguments))
	for i := range maxRereads + 1 {
		if d := c.send(`{"type":"approve","id":"1"}`); (len(d.Detections) > 0) != (i == maxRereads) {
			t.Errorf("approval %d: %+v", i, d.Detections)
		}
	}
}

func TestAStaleApprovalCostsTheSessionNothing(t *testing.T) {
	c := newClient(t)
	if d := c.send(`{"type":"approve","session":"a","id":"7"}`); !strings.Contains(d.Explain(), `no call of this session has the id "7"`) {
		t.Errorf("got %s", d.Explain())
	}
	c.mayMail("a", true)
}
