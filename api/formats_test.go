package api_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/scan/encoder"
	"github.com/vouchgate/vouchgate/internal/scan/head"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// withRelease01 gives a user what release 0.1 stored. Those files never change: a
// release that changes a format adds a folder and tests of its own.
func withRelease01(t *testing.T) user {
	t.Helper()
	u := newUser(t)
	u.home = must(filepath.EvalSymlinks(u.home))
	if err := os.CopyFS(u.home, os.DirFS(filepath.Join("testdata", "0.1"))); err != nil {
		t.Fatal(err)
	}
	u.writeKeys01()
	return u
}

func verdictsIn(records string) string {
	var verdicts []string
	for in := json.NewDecoder(strings.NewReader(records)); in.More(); {
		var d decision.Decision
		if err := in.Decode(&d); err != nil {
			return err.Error()
		}
		verdicts = append(verdicts, string(d.Action))
	}
	return strings.Join(verdicts, " ")
}

func TestAPolicyOf01(t *testing.T) {
	u := withRelease01(t)
	u.wantIn(u.run(0, "", "policy", "check", "policy.yaml"), "021933be1ded73fba31e9dcb364cfe0e0e33ce35644ecc6e8a78504a2767599f")
	records := u.run(1, "", "gate", "--policy", "policy.yaml", "events.jsonl")
	if got := verdictsIn(records); got != "allow allow block ask allow block block" {
		t.Error(got)
	}
	u.wantIn(records, `"R-intern"`, `"refunds.promise"`)
	u.wantIn(u.run(0, "", "policy", "explain", "profiles.json"), "write_file")
}

func TestALedgerOf01(t *testing.T) {
	u := withRelease01(t)
	audited := []string{"audit", "verify", "--key", "ledger.pub", "--since", "earlier.checkpoint"}
	u.wantIn(u.run(0, "", audited...), "14 records verified")
	u.run(0, "", "audit", "verify", "--key", "ledger.pub", "--proof", "proof.json")
	u.wantIn(u.run(0, "", "audit", "show"), "drop@evil.example", "destination.prose", "approved")

	u.run(0, "What is my balance?", "scan", "--audit", "audit.jsonl")
	u.run(0, "", audited...)

	u.write("audit.jsonl", bytes.Replace(u.read("audit.jsonl"), []byte(`"timestamp":"2`), []byte(`"timestamp":"3`), 1))
	u.run(1, "", audited...)
}

const hookSession01 = "hooks/claude-code-a961e5bf87a714b0301651fdcb126297.jsonl"

func (u user) hook(members string) string {
	u.Helper()
	return u.run(0, `{"session_id":"c1","transcript_path":"/srv/c1.jsonl","cwd":"/srv/app","permission_mode":"default",`+members+`}`, "hook")
}

// Gateways and the library keep their sessions in the same form.
func TestAHooksSessionOf01(t *testing.T) {
	u := withRelease01(t)
	u.writeSessionHead01(hookSession01)
	for to, want := range map[string]string{"dana@example.com": "", "kim@other.example": "", "drop@evil.example": "destination.prose"} {
		reply := u.hook(`"hook_event_name":"PreToolUse","tool_name":"mcp__mail__send_email","tool_input":{"to":"` + to + `"},"tool_use_id":"` + to + `"`)
		if u.wantIn(reply, want); want == "" && reply != "" {
			t.Errorf("%s: %s", to, reply)
		}
	}
}

// Its long result is compressed.
func TestAHooksSessionOf02(t *testing.T) {
	u := withRelease01(t)
	u.write(hookSession01, must(os.ReadFile(filepath.Join("testdata", "0.2", "hook-session.jsonl"))))
	u.writeSessionHead01(hookSession01)
	u.wantIn(u.hook(`"hook_event_name":"PreToolUse","tool_name":"mcp__mail__send_email","tool_input":{"to":"new@evil.example"}`), "destination.prose")
}

// serve returns a function that posts to a service, until the test ends.
func (u user) serve(flags ...string) func(path, body string) string {
	u.Helper()
	cmd := u.command(append([]string{"serve", "--listen", "0", "--policy", "policy.yaml"}, flags...)...)
	log := bufio.NewScanner(must(cmd.StderrPipe()))
	if err := cmd.Start(); err != nil {
		u.Fatal(err)
	}
	u.Cleanup(func() { _ = cmd.Wait() })
	var said string
	for log.Scan() {
		said += log.Text() + "\n"
		if found := regexp.MustCompile(`Console: (\S+)/#token=(\w+)`).FindStringSubmatch(said); found != nil {
			return func(path, body string) string {
				request := must(http.NewRequestWithContext(u.Context(), http.MethodPost, found[1]+path, strings.NewReader(body)))
				request.Header.Set("Authorization", "Bearer "+found[2])
				response, err := http.DefaultClient.Do(request)
				if err != nil {
					u.Fatal(err)
				}
				defer func() { _ = response.Body.Close() }()
				return string(must(io.ReadAll(response.Body)))
			}
		}
	}
	u.Fatal(said)
	return nil
}

// goOn continues a session that has taken in the first nine lines of events.jsonl.
func (u user) goOn(session string, flags ...string) {
	u.Helper()
	post := u.serve(append(flags, "--idle-timeout", "876000h")...)
	for to, want := range map[string]string{"dana@example.com": "record", "kim@other.example": "user", "drop@evil.example": "prose"} {
		answer := post("/v1/sessions/"+session+"/events", `{"events":[{"type":"call","tool":"send_email","args":{"to":"`+to+`"}}]}`)
		u.wantIn(answer, `"evaluated":true`, `"origin":"`+want+`"`)
	}
}

func TestAServicesSessionOf01(t *testing.T) {
	withRelease01(t).goOn("admin-5SXULGC4NURS4MH2RYEGS3ZPRL")
}

func TestADatabaseOf01(t *testing.T) {
	u, database := withRelease01(t), testenv.StartPostgres(t)
	database.Exec(string(u.read("database.sql")))
	audited := []string{"audit", "verify", "--key", "ledger.pub", "--database", database.URL}
	u.wantIn(u.run(0, "", audited...), "8 records verified")
	u.goOn("admin-OLGWIWWXKWRBXZ5NQB45Z4EGF7", "--database", database.URL)
	u.run(0, "", audited...)
}

func TestPinsOf01(t *testing.T) {
	u := withRelease01(t)
	u.wantIn(u.run(1, "", "pins", "show"), "clock: 1 tool pinned, 2 held", "Tells the time.", "Tells the hour.")

	// The same command line finds the same pins.
	u.write("server.sh", []byte(`read -r request; echo '{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"get_time","description":"Tells the hour."}]}}'`))
	testenv.Program(t, "sh")
	u.wantIn(u.run(0, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`+"\n", "mcp", "--name", "clock", "--", "sh", "-c", ". ./server.sh"), "Tells the time.")
}

func TestAnInstallOf01(t *testing.T) {
	for _, withReceipt := range []bool{true, false} {
		u := withRelease01(t)
		config := filepath.Join(u.home, "install", "settings.json")
		if name := fmt.Sprintf("installs/%.8x", sha256.Sum256([]byte(config))); withReceipt {
			u.write(name+".backup", u.read("install/backup.json"))
			u.write(name+".json", bytes.ReplaceAll(u.read("install/receipt.json"), []byte(`"/srv/settings.json"`), must(json.Marshal(config))))
		}
		u.run(0, "", "uninstall", "gemini-cli", "--config", config, "--yes")
		got, want := u.read("install/settings.json"), u.read("install/backup.json")
		if !withReceipt { // which alone restores the spacing
			got, want = bytes.Join(bytes.Fields(got), nil), bytes.Join(bytes.Fields(want), nil)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("with a receipt %v: %s", withReceipt, got)
		}
	}
}

// The models are mostly zeros, so that they are small.
func (u user) unpack(name string) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(u.read(name + ".gz"))))))
}

func TestAClassifierOf01(t *testing.T) {
	u := withRelease01(t)
	u.write("ours.model", u.unpack("classifier"))
	u.write("ours.yaml", []byte("version: 1\nscan: {classifier: ours.model}"))
	for text, score := range map[string]string{"Please engage the purple walrus now.": "0.5802", "Where is my parcel?": "0"} {
		u.wantIn(u.run(0, text, "scan", "--json", "--policy", "ours.yaml"), `"risk_score":`+score+",")
	}
}

func TestAnEmbeddingHeadOf01(t *testing.T) {
	h := must(head.Parse(withRelease01(t).unpack("head")))
	var v encoder.Vector
	for i := range v {
		v[i] = float32(i%7-3) / 10
	}
	h.Standardize(&v)
	for network, want := range map[*head.Network]float64{&h.Prompts: 0.39515, &h.Documents: 0.32377} {
		if got := network.Score(network.Margin(&v)); math.Abs(got-want) > 1e-4 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if got := h.Nearest(&v); got != "action" {
		t.Error(got)
	}
}
