package cel

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/gate"
)

func TestEvaluation(t *testing.T) {
	call := gate.Call{Tool: "pay", Server: "bank", Agent: "intern", Args: fmt.Appendf(nil,
		`{"n":9007199254740993,"f":1.0,"huge":1e999999999,"nil":null,"word":"swordfish","rows":[{"ok":true}],"many":[%s0]}`, strings.Repeat("0,", 2000))}
	for expression, want := range map[string]string{
		`tool == "pay" && server == "bank" && agent.startsWith("int")`: "true",
		`args.n > 9007199254740992 && args.f == 1 && args.f < 2`:       "true",
		`args.rows.all(r, r.ok) && args.nil == null`:                   "true",
		`has(args.absent) || args.?absent.orValue(0) > 1`:              "false",
		`args.absent > 1`:      `has no "absent"`,
		`args.huge > 1`:        "cannot use",
		`args.huge == 1`:       "cannot use",
		`args.word > 1`:        "cannot use",
		`args[args.word] == 1`: "cannot use",
		`args.word`:            "neither true nor false",
		`args.many.all(a, args.many.all(b, a == b))`: "cost limit",
	} {
		test, err := Compile(expression)
		if err != nil {
			t.Fatal(err)
		}
		holds, err := test(t.Context(), call)
		got := fmt.Sprint(holds)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "swordfish") {
			t.Errorf("%s: got %s, want %s", expression, got, want)
		}
	}
}

func TestMistakesDoNotCompile(t *testing.T) {
	for expression, want := range map[string]string{
		`isSafe(tool)`: "'isSafe'", `tool ==`: "1:8", `tool`: "not true or false", `tool.matches("(")`: "matches",
		strings.Repeat(" ", maxExpression) + "true": "limit",
	} {
		if _, err := Compile(expression); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", expression, err, want)
		}
	}
}
