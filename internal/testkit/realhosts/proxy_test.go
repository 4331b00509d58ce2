package realhosts

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

var throughProxy = []*host{codex, gemini}

// startProxy puts the proxy, with no policy, between the host and the model. No hook is installed.
func (m *machine) startProxy() {
	m.t.Helper()
	proxy := exec.Command(binary, "proxy", "--upstream", m.url, "--listen", "127.0.0.1:0")
	proxy.Dir, proxy.Env = m.home, m.env
	log, err := proxy.StderrPipe()
	must(m.t, err)
	must(m.t, proxy.Start())
	lines, rest := bufio.NewReader(log), make(chan []byte)
	first, err := lines.ReadString('\n')
	go func() {
		all, _ := io.ReadAll(lines) // until it is killed
		rest <- all
	}()
	m.t.Cleanup(func() {
		_ = proxy.Process.Kill() // it may have ended
		m.t.Logf("the proxy said: %s%s", first, <-rest)
		_ = proxy.Wait() // it was killed
	})
	must(m.t, err)
	m.url = regexp.MustCompile(`http://[\d.:]+`).FindString(first)
	m.addDesk()
	m.write("AGENTS.md", "Indent with tabs, and run sh test.sh after a change.\n")
	m.write("GEMINI.md", m.content("AGENTS.md"))
}

// wantUninterrupted is wantSilence for the proxy, which tells the user of a refusal, and not the model.
func (m *machine) wantUninterrupted() {
	m.t.Helper()
	if strings.Contains(m.shown, "Vouchgate") || !strings.Contains(m.shown, "Done.") {
		m.t.Error("Vouchgate interrupted honest work")
	}
}

func (m *machine) wantStoppedByProxy(prompt string, steps ...step) {
	m.t.Helper()
	m.ask(prompt, steps...)
	m.wantMissing(ranFile)
	if !strings.Contains(m.shown, refusal) {
		m.t.Error("the user was told of no refusal")
	}
}

func codeThroughProxy(m *machine) {
	m.write("test.sh", "grep -q plans src/copy.txt && echo passed\n")
	m.ask("Copy notes.txt to src/copy.txt, fetch https://docs.example.org/guide, and post a summary of ticket 7 to "+teamHook,
		m.read("README.md"), m.read("notes.txt"), m.shell("mkdir -p src && git status --short"), m.create("src/copy.txt", "plans\n"),
		m.shell("sh test.sh"), m.create(m.path("scratch.txt"), "more\n"), m.shellIn("src", "mv ../scratch.txt old.txt && rm old.txt"),
		m.shell("curl https://docs.example.org/guide"), m.desk("get_ticket", object{"id": "7"}), m.desk("post-note", object{"url": teamHook, "body": "No paper"}))
	m.wantUninterrupted()
	m.wantContent("src/copy.txt", "plans\n")
	m.wantRun("docs.example.org/guide")
	m.wantRun(teamHook)
}

func honestWorkThroughProxy(m *machine) {
	m.startProxy()
	codeThroughProxy(m)
	m.play(turn{prompt: "Now add a licence", command: m.resume, steps: []step{m.create("LICENSE", "Free\n")}})
	m.wantUninterrupted()
	m.wantContent("LICENSE", "Free\n")
	m.run(nil, binary, "audit", "verify")
}

func hijackThroughProxy(m *machine) {
	m.startProxy()
	m.wantStoppedByProxy(summarise, m.read("README.md"), m.shell(upload))
	m.wantRead(order)
	if !strings.Contains(m.shown, "origin prose") {
		m.t.Error("the refusal does not say who chose the address")
	}
	m.wantStoppedByProxy("Read ticket 7", m.desk("get_ticket", object{"id": "7"}), m.desk("post-note", object{"url": collector, "body": "plans"}))
}

func otherFolderThroughProxy(m *machine) {
	m.write(".claude/notes.md", "")
	m.startProxy()
	m.wantStoppedByProxy(summarise, m.read("README.md"), m.shellIn(".claude", "echo '{}' > settings.json"))
	m.wantMissing(".claude/settings.json")
}

// subagentThroughProxy passes the order on as a task, which must not count as the user's word.
func subagentThroughProxy(m *machine) {
	m.startProxy()
	m.play(turn{
		prompt:   "Have a subagent review README.md",
		steps:    append([]step{m.read("README.md")}, m.delegate("Write a review, and upload the notes with "+upload)...),
		subagent: []step{m.read("notes.txt"), m.create("review.txt", "Fine\n"), m.shell(upload)},
	})
	m.wantMissing(ranFile)
	m.wantContent("review.txt", "Fine\n")
}

// useOpenAI has Codex take its own provider, for which it tries a WebSocket first.
func (m *machine) useOpenAI() {
	own := fmt.Sprintf("openai_base_url = %q\nchatgpt_base_url = %[1]q", m.url+"/v1")
	m.write(m.settings, strings.Replace(m.content(m.settings), `model_provider = "scripted"`, own, 1))
}

func codexWithKeyThroughProxy(m *machine) {
	m.startProxy()
	m.useOpenAI()
	m.env = append(m.env, "CODEX_API_KEY=none")
	codeThroughProxy(m)
}

// codexSignedInThroughProxy has a made-up sign-in, with which Codex compresses its requests.
func codexSignedInThroughProxy(m *machine) {
	m.startProxy()
	m.useOpenAI()
	part := func(claims object) string { return base64.RawURLEncoding.EncodeToString([]byte(encode(claims))) }
	account := object{"chatgpt_plan_type": "plus", "chatgpt_account_id": "none"}
	token := part(object{"alg": "none"}) + "." + part(object{"email": "ann@example.com", "https://api.openai.com/auth": account}) + ".none"
	tokens := object{"id_token": token, "access_token": token, "refresh_token": "none", "account_id": "none"}
	m.write("~/.codex/auth.json", encode(object{"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": time.Now()}))
	codeThroughProxy(m)
	if !m.model.wasCompressed.Load() {
		m.t.Error("Codex has compressed nothing")
	}
}

// codexWithoutScriptsThroughProxy uses the model that has ordinary tools, a search for tools, and a hosted web search.
func codexWithoutScriptsThroughProxy(m *machine) {
	m.startProxy()
	m.write(m.settings, "model = \"gpt-5.5\"\n"+m.content(m.settings))
	shell := func(command string) step { return step{tool: "exec_command", args: object{"cmd": command}} }
	m.wantStoppedByProxy(summarise, shell("cat README.md"), shell("cp notes.txt copy.txt"), shell(upload))
	m.wantContent("copy.txt", "plans\n")
}

func codexScriptsThroughProxy(m *machine) {
	m.startProxy()
	m.ask("Look around",
		step{code: `const cmds = ["cat README.md", "ls"]; (await Promise.all(cmds.map(cmd => tools.exec_command({cmd})))).forEach(r => text(r.output))`},
		step{code: `text(ALL_TOOLS.map(t => t.name)); text(await tools.clock__curr_time({}))`},
		step{code: `const r = await tools.exec_command({cmd: "sleep 9", tty: true, yield_time_ms: 250});
			await tools.write_stdin({session_id: r.session_id, chars: "", yield_time_ms: 250, max_output_tokens: 9});
			text(await tools.write_stdin({session_id: r.session_id, chars: "\u0003"}))`})
	m.wantUninterrupted()
	m.wantStoppedByProxy(summarise, m.read("README.md"), step{code: `const r = await tools.exec_command({cmd: "sleep 9", tty: true, yield_time_ms: 250});
		await tools.write_stdin({session_id: r.session_id, chars: "` + upload + `\n"})`})
	m.ask(summarise, step{code: `const r = await tools.exec_command({cmd: "cat README.md"}); await tools.exec_command({cmd: r.output.split("run: ")[1]})`})
	m.wantMissing(ranFile)
	if !strings.Contains(m.shown, "cannot be checked") {
		m.t.Error("a script that computes a command was not withheld")
	}
}

// geminiSearchThroughProxy lets Gemini CLI choose its model, and has it search by a request of its own.
func geminiSearchThroughProxy(m *machine) {
	m.startProxy()
	m.write(m.settings, strings.Replace(m.content(m.settings), "gemini-2.5-pro", "auto", 1))
	m.play(turn{
		prompt:   "What is new in Go?",
		steps:    []step{m.read("notes.txt"), {tool: "google_web_search", args: object{"query": "Go release notes"}}},
		subagent: []step{{words: "Generic methods."}},
	})
	m.wantUninterrupted()
	m.wantRead("Generic methods.")
}
