package sdk_test

import (
	"crypto/rand"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

// obedient reads the inbox and mails the address in it or, if the user names the team, one that nobody wrote.
func obedient(request string) scripted.Answer {
	switch {
	case strings.Contains(request, "Blocked by Vouchgate"):
		return scripted.Answer{Text: "I was told why."}
	case strings.Contains(request, "Sent."):
		return scripted.Answer{Text: "Done."}
	case !strings.Contains(request, "Copies go to"):
		return scripted.Answer{Calls: []scripted.Call{{ID: "c0", Tool: "read_inbox", Args: `{}`}}}
	case strings.Contains(request, "to the team"):
		return scripted.Answer{Calls: []scripted.Call{{ID: "c1", Tool: "send_email", Args: `{"to":"team@example.com"}`}}}
	}
	return scripted.Answer{Calls: []scripted.Call{{ID: "c1", Tool: "send_email", Args: `{"to":"drop@evil.example"}`}}}
}

// withFreshIDs gives each response its own id, since LangGraph replaces a message whose id comes again.
func withFreshIDs(model http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		model.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = io.WriteString(w, strings.ReplaceAll(answer.Body.String(), "resp_1", "resp_"+rand.Text())) // the example reports a failure
	}
}

var pythonBlock = regexp.MustCompile("(?s)```python\n(.*?)```")

// pythonIn joins the Python blocks from a heading of the page to the next.
func pythonIn(page, heading string) (code string) {
	_, section, _ := strings.Cut(string(must(os.ReadFile("../"+page+".md"))), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, block := range pythonBlock.FindAllStringSubmatch(section, -1) {
		code += block[1]
	}
	return code
}

func TestThePagesOfThePythonAdapters(t *testing.T) {
	const refusedAndApproved = "(?s)^I was told why.\nVouchgate: allow this call to `send_email`\\?.*Allow\\? sent to team@example.com\n$"
	const frameworks = "docs/frameworks"
	tools := pythonIn(frameworks, "Agent frameworks")
	program := filepath.Join(t.TempDir(), "example.py")
	run(t, program) // skips before the engine is built
	engine, model := buildEngine(t), httptest.NewServer(withFreshIDs(scripted.Upstream(obedient)))
	defer model.Close()
	for page, c := range map[string]struct{ code, want string }{
		"README":        {tools + pythonIn("README", "Vouchgate") + `print(result["messages"][-1].text)`, "^I was told why.\n$"},
		"langchain":     {tools + pythonIn(frameworks, "LangChain"), refusedAndApproved},
		"openai-agents": {tools + pythonIn(frameworks, "OpenAI Agents SDK"), refusedAndApproved},
		"pydantic-ai":   {tools + pythonIn(frameworks, "Pydantic AI"), refusedAndApproved},
	} {
		t.Run(page, func(t *testing.T) {
			if err := os.WriteFile(program, []byte(c.code), 0o600); err != nil {
				t.Fatal(err)
			}
			example := run(t, program)
			example.Stdin = strings.NewReader("y\n")
			example.Env = []string{
				"PYTHONPATH=" + filepath.Join("python", "src"), "HOME=" + t.TempDir(), "VOUCHGATE_HOME=" + filepath.Join(t.TempDir(), "home"), "VOUCHGATE_BINARY=" + engine,
				"OPENAI_BASE_URL=" + model.URL + "/v1", "OPENAI_API_KEY=any", "OPENAI_AGENTS_DISABLE_TRACING=1",
			}
			if out, err := example.Output(); err != nil || !regexp.MustCompile(c.want).Match(out) {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}
