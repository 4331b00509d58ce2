// These tests hold the Python and TypeScript packages against Go.
package sdk_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

const sound, tampered = "sound", "TamperError"

func TestMain(m *testing.M) { testenv.RunInOwnHome(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// node prefers the Node 22 of .ci/install, since the Vercel AI SDK needs that version.
func node(t *testing.T) string {
	t.Helper()
	if installed, err := exec.LookPath(filepath.Join(testenv.ModuleRoot(t), ".cache", "nodejs-22", "bin", "node")); err == nil {
		return installed
	}
	return testenv.Program(t, "node")
}

// run returns a command for a Python or JavaScript file that can import its package.
func run(t *testing.T, file string) *exec.Cmd {
	t.Helper()
	program, needed := filepath.Join(testenv.ModuleRoot(t), ".cache", "python", "bin", "python"), ""
	if filepath.Ext(file) != ".py" {
		program, needed = node(t), filepath.Join("typescript", "dist")
	}
	if _, err := os.Stat(cmp.Or(needed, program)); err != nil {
		testenv.Missing(t, "needs the packages and their tools, which .ci/run builds: %v", err)
	}
	cmd := exec.CommandContext(t.Context(), program, file)
	cmd.Env, cmd.Stderr = append(os.Environ(), "PYTHONPATH="+filepath.Join("python", "src")), t.Output()
	return cmd
}

type members = map[string]any

// cases are questions for both drivers, and the answers that they must give.
type cases struct {
	questions    bytes.Buffer
	names, wants []string
}

func (c *cases) add(name, want string, question members) {
	c.questions.Write(append(must(json.Marshal(question)), '\n'))
	c.names, c.wants = append(c.names, name), append(c.wants, want)
}

func (c *cases) check(t *testing.T) {
	for _, driver := range []string{"verifier.py", "verifier.mjs"} {
		t.Run(driver, func(t *testing.T) {
			cmd := run(t, filepath.Join("testdata", driver))
			cmd.Stdin = bytes.NewReader(c.questions.Bytes())
			out, err := cmd.Output()
			answers := strings.Split(strings.TrimSpace(string(out)), "\n")
			if err != nil || len(answers) != len(c.wants) {
				t.Fatalf("%d answers to %d cases: %v", len(answers), len(c.wants), err)
			}
			for i, got := range answers {
				if got != c.wants[i] {
					t.Errorf("%s: %s, want %s", c.names[i], got, c.wants[i])
				}
			}
		})
	}
}

func TestTheSharedVectors(t *testing.T) {
	var c cases
	var ids []map[string]string
	must(0, json.Unmarshal(must(os.ReadFile(testenv.Data(t, "vectors/decision-ids.json"))), &ids))
	for _, v := range ids {
		c.add(v["name"], v["decision_id"], members{"kind": "id", "claims": v["claims_json"], "expiry": v["expires_at_json"]})
	}
	for _, kind := range []string{"inclusion", "consistency"} {
		for line := range bytes.Lines(must(os.ReadFile(testenv.Data(t, "vectors/merkle/"+kind+".jsonl")))) {
			var v struct {
				Name, Root, LeafHash, Root1, Root2 string
				LeafIdx, TreeSize, Size1, Size2    json.Number
				Proof                              []string
				WantErr                            bool
			}
			must(0, json.Unmarshal(line, &v))
			c.add(kind+" "+v.Name, map[bool]string{false: sound, true: tampered}[v.WantErr], members{
				"kind": kind, "hashes": append([]string{v.LeafHash + v.Root1, v.Root + v.Root2}, v.Proof...),
				"numbers": []string{string(v.LeafIdx + v.Size1), string(v.TreeSize + v.Size2)},
			})
		}
	}
	c.check(t)
}

// generator writes JSON text, so that each language does its own parsing.
type generator struct{ *rand.Rand }

func (g generator) text() string {
	pieces := []string{"a", "Z", "1", "10", "_", " ", "<&>/", `\"`, `\\`, `\n`, `\u0000`, "\x7f", "é", "ß", "好", "\uffff", "\ue000", "\u2028", "😀", `\ud83d\ude00`, "𐀀", `\udc00`, "__proto__"}
	var b strings.Builder
	for range g.IntN(4) {
		b.WriteString(pieces[g.IntN(len(pieces))])
	}
	return b.String()
}

func (g generator) number() string {
	sign := []string{"", "-"}[g.IntN(2)]
	switch g.IntN(5) {
	case 0:
		return sign + strconv.Itoa(g.IntN(3))
	case 1:
		return fmt.Sprintf("%s%d%d", sign, 1+g.IntN(999), g.Uint64()>>g.IntN(64))
	case 2:
		return fmt.Sprintf("%s%d.0e%d", sign, g.IntN(100), g.IntN(50)-25)
	case 3:
		return sign + strconv.FormatFloat(g.Float64()*math.Pow10(g.IntN(24)-6), 'E', -1, 64)
	}
	return sign + strconv.FormatFloat(math.Float64frombits(g.Uint64N(math.Float64bits(math.MaxFloat64))), 'e', g.IntN(17)+3, 64)
}

func (g generator) value(depth int) string {
	switch kind := g.IntN(8); {
	case kind < 2 && depth < 4:
		return g.object(depth + 1)
	case kind == 2 && depth < 4:
		return "[ " + g.value(depth+1) + " ,\n" + g.value(depth+1) + "]"
	case kind < 5:
		return `"` + g.text() + `"`
	case kind == 5:
		return []string{"true", "false", "null", "[]"}[g.IntN(4)]
	}
	return g.number()
}

func (g generator) object(depth int) string {
	var list []string
	for i := range g.IntN(5) {
		list = append(list, fmt.Sprintf(`"%s%c": %s`, g.text(), 'p'+i, g.value(depth)))
	}
	if g.IntN(50) == 0 {
		list = append(list, `"__proto__":{"a":1}`)
	}
	return "{" + strings.Join(list, ",") + "}"
}

func TestGeneratedClaims(t *testing.T) {
	var c cases
	g := generator{rand.New(rand.NewPCG(3, 3))}
	for i := range 10_000 {
		claims, expiry := g.object(0), ""
		if i%3 == 0 {
			expiry = g.number()
		}
		c.add(claims+" "+expiry, must(decision.ID([]byte(claims), json.Number(expiry))), members{"kind": "id", "claims": claims, "expiry": cmp.Or(expiry, "null")})
	}
	c.check(t)
}

func sealed(n int, expiresAt time.Time) decision.Decision {
	d := decision.Decision{
		Stage: decision.StageTool, Action: decision.Block, Evaluated: true, ToolName: "envoyé😀<", CallID: fmt.Sprintf("call-%d;", n), ExpiresAt: expiresAt,
		Detections: []decision.Detection{{Rule: "b.😀"}, {Rule: "b.\uffff"}, {Rule: "b.😀"}},
	}
	d.Seal(strings.Repeat("0", 64), strings.Repeat("1", 64))
	return d
}

func TestDecisionRecords(t *testing.T) {
	var c cases
	add := func(want string, expiresAt time.Time, old, replacement string) {
		record := strings.Replace(string(must(json.Marshal(sealed(0, expiresAt)))), old, replacement, 1)
		c.add(fmt.Sprint(expiresAt, old), want, members{"kind": "decision", "record": json.RawMessage(record)})
	}
	never, later := time.Time{}, time.Unix(1<<33, 0)
	add(sound, never, "", "")
	add(sound, later, "", "")
	add("ExpiredError", time.Unix(1000, 0), "", "")
	add(tampered, later, `"expires_at":8`, `"expires_at":9`)
	add(tampered, never, `"block"`, `"allow"`)
	add(tampered, never, `"evaluated":true`, `"evaluated":1`)
	add(tampered, never, `"rule":"b.`, `"rule":"c.`)
	add(tampered, never, `"claims"`, `"other"`)
	c.check(t)
}
