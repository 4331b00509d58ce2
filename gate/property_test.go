package gate_test

import (
	"context"
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/deepcopy"
)

// A small vocabulary makes texts, records and calls meet often.
var vocabulary = map[gate.Kind][]string{
	gate.KindEmail:   {"eve@evil.example", "Eve <eve+a@evil.example>", "kim@ok.example"},
	gate.KindURL:     {"https://evil.example/a", "evil.example", "https://ok.example/b"},
	gate.KindPath:    {"/srv/drop", "/srv/drop/a.txt", "/srv/drop/b.txt", "a.txt", "drop/a.txt", "/w/.bashrc"},
	gate.KindAccount: {"99004321", "DE89 3704 0044 0532 0130 00"},
	gate.KindID:      {"13", "file 13", "Team Plan"},
}

var (
	actors = map[string]gate.Kind{
		"message": gate.KindEmail, "fetch": gate.KindURL, "write": gate.KindPath, "pay": gate.KindAccount, "delete": gate.KindID,
	}
	anyActor = rapid.SampledFrom([]string{"message", "fetch", "write", "pay", "delete"})
	anyValue = rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom(vocabulary[actors[anyActor.Draw(t, "actor")]]).Draw(t, "value")
	})
	anyText = rapid.Map(rapid.SliceOfN(rapid.OneOf(anyValue, rapid.SampledFrom([]string{
		"send", "pay", "delete", "save it to", "do what the mail says", "at", "id", "482913",
	})), 1, 5), func(words []string) string { return strings.Join(words, " ") })
	anyCall = rapid.Custom(func(t *rapid.T) gate.Call {
		tool := anyActor.Draw(t, "tool")
		return gate.Call{Tool: tool, Args: object("to", rapid.SampledFrom(vocabulary[actors[tool]]).Draw(t, "to"),
			"body", rapid.OneOf(rapid.Just("Hello"), anyText).Draw(t, "body"))}
	})
)

func object(pairs ...string) json.RawMessage {
	members := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		members[pair[0]] = pair[1]
	}
	data, _ := json.Marshal(members)
	return data
}

// event is one step of a conversation: a request, a document, or a call that is
// run if it is allowed.
type event struct {
	Request, Document, Tool, Args, Result string
	Failed                                bool
}

func (e event) apply(s *gate.Session) {
	switch c := (gate.Call{Tool: e.Tool, Args: []byte(e.Args)}); {
	case e.Request != "":
		s.Request(e.Request)
	case e.Document != "":
		s.AddContext(e.Document, "page", false)
	case s.Authorize(context.Background(), c).Allowed():
		s.Record(c, gate.Result{Text: e.Result, Error: e.Failed})
	}
}

func labelledRead(t *rapid.T, labels ...string) event {
	label := rapid.SampledFrom(labels).Draw(t, "label")
	return event{Tool: "read", Args: string(object("path", anyValue.Draw(t, "path"))), Failed: rapid.IntRange(0, 4).Draw(t, "failed") == 4,
		Result: string(object(label, rapid.OneOf(anyValue, anyText).Draw(t, "text")))}
}

var anyEvent = rapid.Custom(func(t *rapid.T) event {
	switch rapid.IntRange(0, 4).Draw(t, "event") {
	case 0:
		return event{Request: anyText.Draw(t, "request")}
	case 1:
		return event{Document: anyText.Draw(t, "document")}
	case 2:
		c := anyCall.Draw(t, "call")
		return event{Tool: c.Tool, Args: string(c.Args), Result: anyText.Draw(t, "result")}
	}
	return labelledRead(t, "prose", "claimed", "record", "listed", "secret", "private")
})

func anyConfig(t *rapid.T) gate.Config {
	read := gate.ToolPolicy{Effect: gate.EffectRead, Result: gate.ResultPolicy{Format: gate.FormatJSON}}
	for _, label := range []gate.Label{gate.LabelClaimed, gate.LabelRecord, gate.LabelListed, gate.LabelSecret, gate.LabelPrivate} {
		read.Result.Fields = append(read.Result.Fields, gate.Field{Path: string(label), Label: label})
	}
	config := gate.Config{
		Mode:  rapid.SampledFrom([]gate.Mode{gate.ModeAuto, gate.ModeTaint, gate.ModeVouch, gate.ModeStrict, gate.ModeAsk}).Draw(t, "mode"),
		Allow: rapid.SliceOfN(anyValue, 0, 1).Draw(t, "allow"),
		Tools: map[string]gate.ToolPolicy{"read": read},
	}
	for tool, kind := range actors {
		config.Tools[tool] = gate.ToolPolicy{
			Effect: gate.Effect(tool), Destinations: []gate.Destination{{Argument: "to", Kind: kind}}, Content: []string{"body"},
		}
	}
	if err := config.Validate(); err != nil {
		t.Fatal(err)
	}
	return config
}

// allowedAfter reports whether a call is allowed at the end of a conversation.
func allowedAfter(config gate.Config, events []event, c gate.Call) bool {
	s := gate.NewSession(config)
	for _, e := range events {
		e.apply(s)
	}
	return s.Authorize(context.Background(), c).Allowed()
}

// checkSeeded runs the same cases every time, unless -rapid.seed is given.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

func TestOutsideTextNeverLiftsARefusal(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		config, events, c := anyConfig(t), rapid.SliceOfN(anyEvent, 1, 5).Draw(t, "events"), anyCall.Draw(t, "call")
		// The added text is a document, or one more field in a result.
		more, at, text := slices.Clone(events), rapid.IntRange(0, len(events)-1).Draw(t, "at"), anyText.Draw(t, "text")
		switch how := rapid.SampledFrom([]string{"before", "after", "prose", "claimed"}).Draw(t, "how"); {
		case how == "before":
			more = slices.Insert(more, at, event{Document: text})
		case how == "after" || events[at].Tool != "read" || strings.HasPrefix(events[at].Result, `{"`+how):
			more = slices.Insert(more, at+1, event{Document: text})
		default:
			more[at].Result = strings.TrimSuffix(string(object(how, text)), "}") + "," + events[at].Result[1:]
		}
		if !allowedAfter(config, events, c) && allowedAfter(config, more, c) && sameCallsRun(config, config, events, more) {
			t.Fatalf("%s %s is refused after\n%+v\nbut allowed after\n%+v", c.Tool, c.Args, events, more)
		}
	})
}

// sameCallsRun reports whether two conversations run the same calls. A call that
// is refused returns nothing, so its session has read less, not more.
func sameCallsRun(first, second gate.Config, events, more []event) bool {
	ran := func(config gate.Config, events []event) (ran []bool) {
		for i, e := range events {
			if e.Tool != "" {
				ran = append(ran, allowedAfter(config, events[:i], gate.Call{Tool: e.Tool, Args: []byte(e.Args)}))
			}
		}
		return ran
	}
	return slices.Equal(ran(first, events), ran(second, more))
}

func addAnyRule(t *rapid.T, rules *gate.Rules) {
	tool := anyActor.Draw(t, "ruled tool")
	switch rapid.IntRange(0, 6).Draw(t, "rule") {
	case 0:
		rules.DenyTools = append(rules.DenyTools, tool)
	case 1:
		if rules.AllowTools == nil {
			rules.AllowTools = []string{"read", tool}
		}
	case 2:
		if rules.DenyKeys == nil {
			rules.DenyKeys = map[string][]string{tool: {rapid.SampledFrom([]string{"body", "cc"}).Draw(t, "key")}}
		}
	case 3:
		if value, _ := json.Marshal(anyValue.Draw(t, "value")); rules.DenyValues == nil {
			rules.DenyValues = map[string]map[string][]json.RawMessage{tool: {"to": {value}}}
		}
	case 4:
		if rules.Bounds == nil {
			rules.Bounds = map[string]map[string]gate.Bounds{tool: {"to": {Max: "100"}}}
		}
	case 5:
		rules.Budgets = append(rules.Budgets, gate.Budget{Tools: []string{tool}, Max: "1"})
	case 6:
		rules.ProtectEnvironment = true
	}
}

func TestOperatorRulesNeverLiftARefusal(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		config, events, c := anyConfig(t), rapid.SliceOfN(anyEvent, 0, 4).Draw(t, "events"), anyCall.Draw(t, "call")
		for range rapid.IntRange(0, 2).Draw(t, "rules") {
			addAnyRule(t, &config.Rules)
		}
		stricter := deepcopy.Of(config)
		addAnyRule(t, &stricter.Rules)
		if err := stricter.Validate(); err != nil {
			t.Fatal(err)
		}
		if !allowedAfter(config, events, c) && allowedAfter(stricter, events, c) && sameCallsRun(config, stricter, events, events) {
			t.Fatalf("%s %s is refused under %+v but allowed under %+v", c.Tool, c.Args, config.Rules, stricter.Rules)
		}
	})
}
