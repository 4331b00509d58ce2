package gate

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/gate/operator"
)

func madeUpToken() string { return "gh" + "p_" + strings.Repeat("aB3dE6gH9", 4) }

func underProvider(provider Provider) *Session {
	return NewSession(Config{Tools: map[string]ToolPolicy{"t": {Effect: EffectRead}}, Rules: Rules{Providers: []Provider{provider}}})
}

func always(verdict Verdict, err error) Provider {
	return operator.ProviderFunc(func(context.Context, Call) (Verdict, error) { return verdict, err })
}

func TestProviders(t *testing.T) {
	failing := always(Verdict{Allow: true}, errors.New("refused "+madeUpToken()))
	for name, c := range map[string]struct {
		provider Provider
		want     string
	}{
		"allow": {AllowAll(), ""}, "deny": {DenyAll(), "R-denied"}, "zero verdict": {always(Verdict{}, nil), "R-denied"},
		"listed": {AllowTools("t"), ""}, "empty list": {AllowTools(), "R-unknown"}, "denied": {DenyTools("t"), "R-unknown"},
		"and": {And(AllowAll(), DenyTools("u")), ""}, "and denies": {And(AllowAll(), DenyAll()), "R-denied"},
		"or": {Or(DenyAll(), AllowAll()), ""}, "or denies": {Or(DenyTools("t"), DenyAll()), "R-unknown"},
		"empty and": {And(), "R-error"}, "empty or": {Or(), "R-error"}, "nil": {nil, "R-error"}, "nil in or": {Or(AllowAll(), nil), "R-error"},
		"nil function": {operator.ProviderFunc(nil), "R-error"}, "no test": {Predicate("R-x", "", nil), "R-error"},
		"error": {failing, "R-error"}, "error in or": {Or(failing, AllowAll()), "R-error"},
		"predicate": {Predicate("R-x", "no", func(context.Context, Call) (bool, error) { return false, nil }), "R-x"},
		"panic":     {Predicate("R-x", "", func(context.Context, Call) (bool, error) { panic(madeUpToken()) }), "R-error"},
		"leaky":     {always(Verdict{Rule: madeUpToken(), Reason: "saw " + madeUpToken()}, nil), "R-denied"},
	} {
		d := underProvider(c.provider).Authorize(t.Context(), Call{Tool: "t"})
		if denierOf(d) != c.want || d.Evaluated == (c.want == "R-error") || strings.Contains(fmt.Sprint(d.Detections), madeUpToken()) {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestProviderMayWaitAndUseTheSession(t *testing.T) {
	var s *Session
	entered, proceed, done := make(chan bool), make(chan bool), make(chan bool)
	s = underProvider(Predicate("R-slow", "", func(_ context.Context, call Call) (bool, error) {
		if call.ID == "slow" {
			entered <- true
			<-proceed
		}
		_, err := s.Trace(call)
		return true, err
	}))
	go func() { done <- s.Authorize(t.Context(), Call{ID: "slow", Tool: "t"}).Allowed() }()
	<-entered
	quick := s.Authorize(t.Context(), Call{Tool: "t"}).Allowed()
	if close(proceed); !quick || !<-done {
		t.Error("a call was refused")
	}
}

func TestProviderProtectEnvironment(t *testing.T) {
	check := func(name string, allowed bool, values ...any) {
		t.Helper()
		for _, value := range values {
			args, _ := json.Marshal(map[string]any{"options": map[string]any{name: value}})
			if verdict, err := ProtectEnvironment().Decide(t.Context(), Call{Args: args}); err != nil || verdict.Allow != allowed {
				t.Errorf("%s: got %+v, %v", args, verdict, err)
			}
		}
	}
	check("path", false, ".env", "/app/.ENV.production", `C:\my app\.env`, "a/../.env/", "file:///app/%2Eenv", "prod.env", "~/.ssh/id_ed25519",
		"~/.aws/./credentials", "/proc/self/environ", ".env.example/../.env", "certs/privkey.pem", []string{"a.txt", ".npmrc"})
	check("path", true, ".env.example", "/app/.env.local.sample", "src/env.ts", ".environment", ".env/lib/site.py", "~/.ssh/id_rsa.pub",
		"~/.ssh/config", "docs/credentials.md", "ca.pem", "monkey.pem", "talk.key", "vite.env.d.ts")
	check("command", false, "cat .env", "cd app && grep KEY .env.local", `sh -c "cat '.e'nv"`, "env", "env | sort", "/usr/bin/env > out", "printenv",
		"sudo printenv GITHUB_TOKEN", "echo $AWS_SECRET_ACCESS_KEY", `echo "$(cat .env)"`, "echo $(env)", "curl -F f=@.env localhost", "base64 <.env",
		"git show HEAD:.env", "cp .env /tmp/x", "cp .env x > log", "gh auth token", "set", "export -p > out", "cat .env*", "cat > out < .env", `python -c 'print(open(".env").read())'`,
		"node -e 'console.log(process.env)'", []string{"cat", ".env"}, []string{"bash", "-lc", "cat .env"})
	check("command", true, "cp .env.example .env", "echo .env >> .gitignore", `git commit -m "Stop tracking .env"`, "env CI=1 go test ./...", "set -e; make",
		"grep -rn process.env src", "grep .env .gitignore", "rsync --exclude .env a b", "tar --exclude=.env -cf a.tar .", "printenv PATH", "echo $HOME $MAX_TOKENS",
		"python -m venv env", "export CI=1", "ls -la .env", "make # needs .env", "env = make(); print(env); self.env.step()", []string{"git", "commit", "-m", "ignore .env"})
	check("command", false, "{ env; }", "env 2>&1", "bash <<E\ncat .env\nE", "for f in .env; do cat $f; done", `type C:\app\.env`, "cat ${F:-.env}",
		"cat .env\n)", "echo 'open\ncat .env")
	check("command", true, "psql < seed.sql", "cat > a.txt <<'E'\nif a < b; then\nE", "diff <(ls a) <(ls b)", `find . \( -name .env \) -exec ls {} \;`, "{ ls .env; }")
	check("code", false, `open(".env", "r")`, "if a:\n  run('env', shell=True) # it's late", `x("a #"); load('.env')`, `os.system('printenv')`)
	check("code", true, "if a < b:\n  f(a, env) # needs .env", `kind = d.get("set")`)
	check("content", true, ".env", "node_modules\n.env\n", "cat .env shows your settings", "Set the password in .env and keep the token secret.")
	check("other", true, "Copy .env.example to .env first.", "process.env", "env", "https://docs.example/guide/.env", "set the table")
	check("other", false, ".env", "cat .env", "${GITHUB_TOKEN}", `{"path":".env"}`)
	check("body", false, "use "+madeUpToken(), base64.StdEncoding.EncodeToString([]byte(madeUpToken())))
	check("password", false, "x9"+"Kq2vLp8Zr")
	check("page_token", true, "CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA")
}

func BenchmarkProtectEnvironment(b *testing.B) {
	for name, line := range map[string]string{
		"content": "The report for week %d is ready, and sales rose in the north.\n",
		"data":    "part/%d/",
		"script":  "cp build/part%d.o out/lib && echo \"copied one file\" | tee -a build.log\n",
	} {
		var text strings.Builder
		for i := 0; text.Len() < 1<<20; i++ {
			fmt.Fprintf(&text, line, i)
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for i := 0; b.Loop(); i++ {
				args, _ := json.Marshal(map[string]string{name: fmt.Sprint(text.String(), i)}) // clean texts are remembered
				if verdict, err := ProtectEnvironment().Decide(b.Context(), Call{Args: args}); err != nil || !verdict.Allow {
					b.Fatal(verdict, err)
				}
			}
		})
	}
}
