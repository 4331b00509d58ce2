package gate

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

// underRules starts a session whose tool "t" only reads and whose tool "asked"
// always needs approval.
func underRules(t *testing.T, rules string) *Session {
	t.Helper()
	config := Config{Tools: map[string]ToolPolicy{"t": {Effect: EffectRead}, "asked": {Effect: EffectRead, RequireAuthorization: true}}}
	if err := json.Unmarshal([]byte(rules), &config.Rules); err != nil {
		t.Fatal(err)
	}
	return NewSession(config)
}

// denierOf returns the rule that refused a call, or "".
func denierOf(d decision.Decision) string {
	if d.Allowed() {
		return ""
	}
	return d.Detections[0].Rule
}

func TestOperatorArgumentRules(t *testing.T) {
	for rules, cases := range map[string]map[string]string{
		`{"deny_keys":{"t":["force","opts.env","rows.*.id","**.sudo","a.b"],"other":["x"]}}`: {
			`{"x":1,"forced":true,"opts":{"force":1},"env":1,"note":"force"}`: "",
			`{"force":null}`: "R-keys", `{"FORCE":false}`: "R-keys", `{"opts":[[{"env":{}}]]}`: "R-keys",
			`{"opts":"{\"env\":1}"}`: "R-keys", `{"rows":[{"id":1}]}`: "R-keys", `{"rows":{"k":{"id":1}}}`: "R-keys",
			`{"p":[{"q":{"sudo":1}}]}`: "R-keys", `{"sudo":1}`: "R-keys", `{"a.b":1}`: "R-keys",
			`{"opts":"{\"env\":1,\"env\":2}"}`: "R-error", `{"force":1,"force":2}`: "arguments.invalid",
		},
		`{"deny_values":{"*":{"v":[1,"prod",null,{"a":[1,2],"b":true},9007199254740993]}}}`: {
			`{"v":1.0}`: "R-equals", `{"v":10e-1}`: "R-equals", `{"v":["dev","pr\u006fd"]}`: "R-equals", `{"v":null}`: "R-equals",
			`{"v":{"b":true,"a":[1.0,2]}}`: "R-equals", `{"v":9007199254740993}`: "R-equals",
			`{"v":9007199254740992}`: "", `{"v":{"b":true,"a":[2,1]}}`: "", `{"v":"production"}`: "", `{"v":"null"}`: "",
			`{"v":1e999999999}`: "", `{"v":true}`: "", `{}`: "",
		},
		`{"bounds":{"t":{"n":{"min":0,"max":9007199254740992},"items.price":{"max":0.3}}}}`: {
			`{"n":0}`: "", `{"n":-0.0}`: "", `{"n":9007199254740992}`: "", `{"n":" +12 "}`: "", `{"n":1e-999999999}`: "", `{"n":[]}`: "",
			`{"n":0e999999999}`: "", `{"items":[{"price":0.30},{"price":-4},{}]}`: "",
			`{"n":9007199254740993}`: "R-bounds", `{"n":"9007199254740993"}`: "R-bounds", `{"n":1e999999999}`: "R-bounds",
			`{"n":1e99999999999999999999999}`: "R-bounds", `{"n":-1e-999999999}`: "R-bounds", `{"n":[1,-1]}`: "R-bounds",
			`{"n":"NaN"}`: "R-bounds", `{"n":"1,000"}`: "R-bounds", `{"n":"0x10"}`: "R-bounds", `{"n":""}`: "R-bounds",
			`{"n":null}`: "R-bounds", `{"n":true}`: "R-bounds", `{"n":{"v":1}}`: "R-bounds",
			`{"items":[{"price":0.1},{"price":0.30000000000000000001}]}`: "R-bounds",
		},
		`{"conditions":[{"deny_if":"false"}]}`: {`{}`: "R-error"},
	} {
		for args, want := range cases {
			d := underRules(t, rules).Authorize(t.Context(), Call{Tool: "t", Args: []byte(args)})
			if got := denierOf(d); got != want || strings.HasPrefix(want, "R-") && !strings.HasPrefix(d.Detections[0].Reason, want+": ") {
				t.Errorf("%s: got %+v, want %q", args, d.Detections, want)
			}
		}
	}
}

func TestOperatorToolLists(t *testing.T) {
	const lists = `{"allow_tools":["read_*","git/*"],"deny_tools":["*_secret","git/push"]}`
	for _, c := range []struct{ rules, server, tool, want string }{
		{`{}`, "", "any", ""}, {`{"allow_tools":[]}`, "", "any", "R-unknown"},
		{lists, "fs", "read_file", ""}, {lists, "git", "log", ""}, {lists, "git", "push", "R-unknown"},
		{lists, "", "read_secret", "R-unknown"}, {lists, "other", "git/log", "R-unknown"}, {lists, "", "unread_file", "R-unknown"},
	} {
		if got := denierOf(underRules(t, c.rules).Authorize(t.Context(), Call{Server: c.server, Tool: c.tool})); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestOperatorDenialIsFinal(t *testing.T) {
	for _, mode := range []Mode{ModeAuto, ModeTaint, ModeVouch, ModeStrict, ModeAsk} {
		for _, rules := range []Rules{{DenyKeys: map[string][]string{"send": {"to"}}}, {Providers: []Provider{DenyAll()}}} {
			s := NewSession(Config{Mode: mode, Allow: []string{"@ok.example"}, Rules: rules})
			s.Request("Send it to dana@ok.example")
			call := Call{Tool: "send", Args: []byte(`{"to":"dana@ok.example"}`), Authorized: true}
			if s.Authorize(t.Context(), call).Action != decision.Block || s.Approve(call) || s.Authorize(t.Context(), call).Action != decision.Block {
				t.Errorf("%s lifts %+v", mode, rules)
			}
		}
	}
}

func TestOperatorSumBudget(t *testing.T) {
	s := underRules(t, `{"deny_keys":{"t":["x"]},"budgets":[{"sum":"**.n","max":0.6}]}`)
	for _, step := range [][2]string{
		{`{"n":0.1}`, ""}, {`{"n":0.5,"x":1}`, "R-keys"}, {`{"n":-5}`, "R-sum"}, {`{"n":[0.7,-0.6]}`, "R-sum"}, {`{"n":1e999999999}`, "R-sum"},
		{`{"n":1e-999999999}`, "R-sum"}, {`{"n":"lots"}`, "R-sum"}, {`{"n":0.51}`, "R-sum"},
		{`{"rows":[{"n":"0.2"},{"n":[0.3]}]}`, ""}, {`{"n":1e-30}`, "R-sum"}, {`{"n":0}`, ""}, {`{}`, ""},
	} {
		if got := denierOf(s.Authorize(t.Context(), Call{Tool: "t", Args: []byte(step[0])})); got != step[1] {
			t.Errorf("%s: got %q, want %q", step[0], got, step[1])
		}
	}
}

func TestOperatorBudgetCountsAnApprovedCallOnce(t *testing.T) {
	first, again := Call{ID: "1", Tool: "asked"}, Call{ID: "2", Tool: "asked"}
	for name, c := range map[string]struct {
		then func(*Session) bool
		left int
	}{
		"never approved": {func(*Session) bool { return true }, 3},
		"run at once":    {func(s *Session) bool { defer s.Record(first, Result{}); return s.Approve(first) }, 2},
		"approved twice": {func(s *Session) bool { s.Approve(first); return s.Approve(first) }, 2},
		"sent again":     {func(s *Session) bool { return s.Approve(first) && s.Authorize(t.Context(), first).Allowed() }, 2},
		"with a new id":  {func(s *Session) bool { return s.Approve(first) && s.Authorize(t.Context(), again).Allowed() }, 2},
		"both ran": {func(s *Session) bool {
			defer s.Record(first, Result{})
			return s.Approve(first) && s.Authorize(t.Context(), again).Allowed()
		}, 1},
	} {
		s := underRules(t, `{"budgets":[{"max":3}]}`)
		if s.Authorize(t.Context(), first).Action != decision.Ask || !c.then(s) {
			t.Fatalf("%s: not asked, or then refused", name)
		}
		left := 0
		for left < 9 && s.Authorize(t.Context(), Call{Tool: "t"}).Allowed() {
			left++
		}
		if left != c.left || s.Approve(Call{ID: "3", Tool: "asked", Args: []byte(`{"late":1}`)}) {
			t.Errorf("%s: %d calls were left, want %d and no more by approval", name, left, c.left)
		}
	}
}

func TestOperatorBudgetUnderConcurrency(t *testing.T) {
	s := underRules(t, `{"budgets":[{"max":25}]}`)
	var (
		ran   atomic.Int32
		group sync.WaitGroup
	)
	for i := range 200 {
		group.Go(func() {
			call := Call{ID: strconv.Itoa(i), Tool: []string{"t", "asked"}[i%2], Args: fmt.Appendf(nil, `{"i":%d}`, i)}
			if d := s.Authorize(t.Context(), call); d.Allowed() || d.Action == decision.Ask && s.Approve(call) {
				ran.Add(1)
			}
		})
	}
	if group.Wait(); ran.Load() != 25 {
		t.Errorf("%d calls went ahead", ran.Load())
	}
}
