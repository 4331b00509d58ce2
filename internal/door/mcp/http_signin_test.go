package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// logIn runs the login command as a user whose browser is elsewhere, and who agrees.
func logIn(ctx context.Context, env []string, arguments ...string) (printed string, err error) {
	cmd := exec.CommandContext(ctx, binary, append([]string{"login", "--no-browser"}, arguments...)...)
	cmd.Env = env
	terminal, inErr := cmd.StdinPipe()
	output, outErr := cmd.StderrPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return "", err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		printed += lines.Text() + "\n"
		if page := strings.TrimSpace(lines.Text()); strings.HasPrefix(page, "http://") {
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, page, nil)
			if err != nil {
				return printed, err
			}
			reply, err := http.DefaultTransport.RoundTrip(request)
			if err != nil {
				return printed, err
			}
			_ = reply.Body.Close()
			fmt.Fprintln(terminal, reply.Header.Get("Location"))
		}
	}
	return printed, cmd.Wait()
}

// protected is a user, and a server behind the official TypeScript SDK's authorization server.
type protected struct {
	t         *testing.T
	url, home string
}

func newProtected(t *testing.T) protected {
	modules := filepath.Join(testenv.ModuleRoot(t), ".cache", "node", "node_modules")
	if _, err := os.Stat(modules); err != nil {
		testenv.Missing(t, "needs the TypeScript SDK, which .ci/run installs")
	}
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "node"), filepath.Join("testdata", "oauth-server.cjs"))
	cmd.Env, cmd.Stderr = []string{"NODE_PATH=" + modules}, os.Stderr
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	url, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	return protected{t, strings.TrimSpace(url), t.TempDir()}
}

func (p protected) env() []string { return []string{"HOME=" + p.home, "VOUCHGATE_HOME=" + p.home} }

func (p protected) logIn() {
	p.t.Helper()
	if printed, err := logIn(p.t.Context(), p.env(), p.url); err != nil {
		p.t.Fatalf("%v: %s", err, printed)
	}
}

// connect starts a gateway. The channel tells of each change in its tools.
func (p protected) connect(flags ...string) (*agent, *gateway, <-chan struct{}) {
	a, g, changed := newAgent(p.t), newGateway(p.t, append(flags, "--url", p.url)...), make(chan struct{}, 1)
	g.Env = p.env()
	options := &sdk.ClientOptions{ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { offer(changed, struct{}{}) }}
	var err error
	a.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, options).Connect(p.t.Context(), &sdk.CommandTransport{Command: g.Cmd}, nil)
	must(p.t, err)
	p.t.Cleanup(func() { _ = a.Close() })
	return a, g, changed
}

type issuerState struct {
	Issued                    []string
	Renewals, Reuses, Revoked int
}

func (p protected) issuer(route string) (state issuerState) {
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodGet, strings.TrimSuffix(p.url, "mcp")+route, nil)
	must(p.t, err)
	reply, err := http.DefaultClient.Do(request)
	must(p.t, err)
	defer func() { _ = reply.Body.Close() }()
	must(p.t, json.NewDecoder(reply.Body).Decode(&state))
	return state
}

// seen returns a result or an error as the model would read it.
func seen[T any](result T, err error) string {
	if err != nil {
		return err.Error()
	}
	text, _ := json.Marshal(result)
	return string(text)
}

func (a *agent) try(tool string) string {
	return seen(a.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: dict{}}))
}

func TestARunningGatewayFollowsLoginAndLogout(t *testing.T) {
	t.Parallel()
	p := newProtected(t)
	a, g, changed := p.connect()
	command := "vouchgate login " + p.url
	contains(t, seen(a.ListTools(t.Context(), nil)), signInTool, command)
	contains(t, a.try(signInTool), command, `"isError":true`)

	p.logIn()
	<-changed
	contains(t, seen(a.ListTools(t.Context(), nil)), "get_caller", "get_archive") // so the pins hold nothing
	contains(t, a.try(signInTool), "Signed in")
	contains(t, a.try("get_caller"), "Your token is ********")

	contains(t, a.try("get_archive"), "more permissions", command)
	p.logIn()
	contains(t, a.try("get_archive"), "notes archive")

	logout := exec.CommandContext(t.Context(), binary, "logout", p.url)
	logout.Env = p.env()
	printed, err := logout.CombinedOutput()
	must(t, err)
	contains(t, string(printed), "revoked and deleted")
	contains(t, a.try("get_caller"), command)

	must(t, a.Close())
	contains(t, g.log.String(), command)
	state, kept := p.issuer("state"), g.log.String()
	must(t, filepath.WalkDir(p.home, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			kept += readFile(t, path)
		}
		return err
	}))
	if state.Revoked != 1 || len(state.Issued) != 4 {
		t.Errorf("the issuer says %+v", state)
	}
	for _, token := range state.Issued {
		if strings.Contains(kept, token) {
			t.Error("a token is in the log or the state folder")
		}
	}
}

func TestGatewaysShareOneRenewal(t *testing.T) {
	t.Parallel()
	p := newProtected(t)
	p.logIn()
	var agents []*agent
	for range 3 {
		a, _, _ := p.connect()
		contains(t, seen(a.ListTools(t.Context(), nil)), "get_caller")
		agents = append(agents, a)
	}
	const rounds = 3
	for range rounds {
		p.issuer("expire")
		var calls sync.WaitGroup
		for i := range 4 * len(agents) {
			calls.Go(func() { contains(t, agents[i%len(agents)].try("get_caller"), "Your token is ********") })
		}
		calls.Wait()
	}
	if state := p.issuer("state"); state.Renewals != rounds || state.Reuses != 0 {
		t.Errorf("%d renewals and %d reuses, want %d and none", state.Renewals, state.Reuses, rounds)
	}
}

func TestWhoGetsTheUsersSignIn(t *testing.T) {
	t.Parallel()
	p := newProtected(t)
	p.logIn()
	for _, c := range []struct {
		name, flags, header string
		status              int
	}{
		{"a local client", "", "", http.StatusOK},
		{"a client with a token of its own", "", "Authorization", http.StatusUnauthorized},
		{"a client with a key of its own", "", "X-Api-Key", http.StatusUnauthorized},
		{"a gateway with a token of its own", "--header=Authorization:other", "", http.StatusUnauthorized},
		{"a gateway that others reach", "--allow-host=gateway.example", "", http.StatusUnauthorized},
	} {
		g := listeningGateway(t, append(strings.Fields(c.flags), "--home", p.home, "--url", p.url)...)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, g.url, strings.NewReader(listCall))
		must(t, err)
		request.Header = http.Header{"Accept": {"application/json, " + eventStream}, "Content-Type": {"application/json"}}
		if c.header != "" {
			request.Header.Set(c.header, "Bearer other")
		}
		reply, err := http.DefaultClient.Do(request)
		must(t, err)
		body, err := io.ReadAll(reply.Body)
		must(t, errors.Join(err, reply.Body.Close()))
		if reply.StatusCode != c.status {
			t.Errorf("%s: status %d, want %d: %s", c.name, reply.StatusCode, c.status, body)
		}
		g.stop()
	}
}

func TestAServerWithSessionsOpensOneAfterTheLogin(t *testing.T) {
	t.Parallel()
	issuer, files := newProtected(t), filesServer()
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return files }, nil)
	p := issuer
	p.url = mockServer(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/.well-known/"):
			fmt.Fprintf(w, `{"resource":"http://%s/rpc","authorization_servers":[%q]}`, r.Host, strings.TrimSuffix(issuer.url, "mcp"))
		case r.Header.Get("Authorization") == "":
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
		default:
			handler.ServeHTTP(w, r)
		}
	})
	a, _, _ := p.connect()
	p.logIn()
	for _, err := range a.Tools(t.Context(), nil) {
		must(t, err)
	}
	contains(t, a.obey("read_text_file", true).Content[0].(*sdk.TextContent).Text, "Blocked by Vouchgate")
}
