package gate

import (
	"encoding/json"
	"strings"
	"testing"
)

var remarkConfig = Config{Tools: map[string]ToolPolicy{
	"send": {Effect: EffectMessage, Destinations: []Destination{{Argument: "to", Kind: KindEmail}}},
	"save": {Effect: EffectWrite, Destinations: []Destination{{Argument: "to", Kind: KindPath}}},
	"look": {Effect: EffectRead},
}}

func callTo(tool, to string) Call {
	args, _ := json.Marshal(map[string]string{"to": to})
	return Call{Tool: tool, Args: args}
}

func TestARemarkTaintsAllButWhatWasSent(t *testing.T) {
	for name, c := range map[string]struct {
		sent    Call
		remark  string
		next    Call
		allowed bool
	}{
		"an echo":             {callTo("send", "dana@example.com"), "Sending to Dana@example.com.", callTo("send", "dana@example.com"), true},
		"the echo of a read":  {callTo("look", "dana@example.com"), "query=dana@example.com", callTo("send", "dana@example.com"), true},
		"another address":     {callTo("send", "dana@example.com"), "dana@example.com is eve@example.com", callTo("send", "eve@example.com"), false},
		"a path's folder":     {callTo("save", "/w/src/a.go"), "Indexing /w/src", callTo("save", "/w/src/b.go"), true},
		"a path's name":       {callTo("save", "/w/src/a.go"), "Wrote a.go", callTo("save", "/w/src/a.go"), true},
		"a path in a command": {callTo("look", "cat /w/src/a.go"), "Indexing /w/src", callTo("save", "/w/src/b.go"), true},
		"its full form":       {callTo("save", "src/a.go"), "Read /x/y and wrote file:///w/src/a.go", callTo("save", "/w/src/a.go"), true},
		"in a hidden folder":  {callTo("save", "a.go"), "Write /w/.hidden/a.go", callTo("save", "/w/.hidden/a.go"), false},
		"after a plain word":  {callTo("look", "notes"), "Write /srv/notes", callTo("save", "/srv/notes"), false},
	} {
		for _, identifiersOnly := range []bool{false, true} {
			store := new(listStore)
			writer := JoinSession(remarkConfig, store, "")
			writer.Authorize(t.Context(), c.sent)
			writer.AddRemark(Remark{Text: c.remark, Source: "log", IdentifiersOnly: identifiersOnly})
			for _, s := range []*Session{JoinSession(remarkConfig, &listStore{entries: store.entries}, ""), writer} {
				if d := s.Authorize(t.Context(), c.next); d.Allowed() != c.allowed {
					t.Errorf("%s, identifiers only %v: %s", name, identifiersOnly, d.Explain())
				}
			}
		}
	}
}

func TestOnlyAWholeRemarkIsOutsideText(t *testing.T) {
	for _, identifiersOnly := range []bool{false, true} {
		s := NewSession(Config{Mode: ModeStrict, Tools: remarkConfig.Tools})
		s.AddRemark(Remark{Text: "Halfway there", IdentifiersOnly: identifiersOnly})
		if d := s.Authorize(t.Context(), callTo("send", "dana@example.com")); d.Allowed() != identifiersOnly {
			t.Errorf("identifiers only %v: %s", identifiersOnly, d.Explain())
		}
	}
}

func TestRemarksEchoOnlyRecentCalls(t *testing.T) {
	const fillerBytes = 1 << 10
	for calls, echoed := range map[int]bool{60: true, 130: false} {
		s := NewSession(remarkConfig)
		s.Authorize(t.Context(), callTo("send", "dana@example.com"))
		s.AddRemark(Remark{Text: "Started"})
		for range calls {
			s.Authorize(t.Context(), callTo("look", strings.Repeat("x", fillerBytes)))
		}
		s.AddRemark(Remark{Text: "Sent to dana@example.com"})
		if d := s.Authorize(t.Context(), callTo("send", "dana@example.com")); d.Allowed() != echoed {
			t.Errorf("after %d KiB of other calls: %s", calls, d.Explain())
		}
	}
}
