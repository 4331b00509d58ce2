package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// conformanceSuite returns the command that runs the official suite.
func conformanceSuite(t *testing.T) []string {
	cache := filepath.Join(testenv.ModuleRoot(t), ".cache")
	script := filepath.Join(cache, "conformance", "node_modules", ".bin", "conformance")
	if _, err := os.Stat(script); err == nil {
		for _, node := range []string{filepath.Join(cache, "nodejs-22", "bin", "node"), "node"} {
			if exec.Command(node, "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)").Run() == nil {
				return []string{node, script}
			}
		}
	}
	testenv.Missing(t, "needs Node 22 and the MCP conformance suite, which .ci/run installs")
	return nil
}

// startFixture serves the SDK's conformance server, which cannot pick a port itself.
func startFixture(t *testing.T, fixture, mode string) string {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, socket.Close())
	cmd := exec.CommandContext(t.Context(), fixture, "-http="+socket.Addr().String(), mode)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for range 500 {
		if connection, err := net.Dial("tcp", socket.Addr().String()); err == nil {
			must(t, connection.Close())
			return "http://" + socket.Addr().String() + Path
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatal("the fixture does not listen")
	return ""
}

// conformance returns the statuses of each check, by scenario and check.
func conformance(t *testing.T, suite []string, url, revision string) map[string]string {
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), suite[0], suite[1], "server", "--url", url, "--requirements", revision, "--output-dir", dir)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("the suite failed: %v\n%s", err, output[max(0, len(output)-2000):])
	}
	return checksIn(t, filepath.Join(dir, "*"))
}

// checksIn reads the results in the folders that match a pattern.
func checksIn(t *testing.T, folders string) map[string]string {
	files, err := filepath.Glob(filepath.Join(folders, "checks.json"))
	must(t, err)
	stamp, results := regexp.MustCompile(`-\d{4}-\d\d-\d\dT.*`), make(map[string]string)
	for _, file := range files {
		var checks []struct{ ID, Status string }
		must(t, json.Unmarshal([]byte(readFile(t, file)), &checks))
		for _, check := range checks {
			if check.Status != "INFO" {
				results[stamp.ReplaceAllString(filepath.Base(filepath.Dir(file)), "")+"/"+check.ID] += check.Status + " "
			}
		}
	}
	return results
}

func TestConformanceIsTheSameThroughTheGateway(t *testing.T) {
	suite, fixture := conformanceSuite(t), filepath.Join(t.TempDir(), "fixture.exe")
	if output, err := exec.Command("go", "build", "-o", fixture, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for revision, mode := range map[string]string{"2025-11-25": "-stateless=false", "2026-07-28": "-stateless=true"} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			want := conformance(t, suite, startFixture(t, fixture, mode), revision)
			all := strings.Join(slices.Collect(maps.Values(want)), "")
			t.Logf("with no gateway, %d checks pass and %d fail", strings.Count(all, "SUCCESS"), strings.Count(all, "FAILURE"))
			if strings.Count(all, "SUCCESS") < 50 {
				t.Fatal("too few checks pass for a comparison")
			}
			for name, server := range map[string][]string{"HTTP": {"--url", startFixture(t, fixture, mode)}, "stdio": {"--", fixture}} {
				t.Run(name, func(t *testing.T) {
					// The effects of the fixture's tools are unknown, and the suite answers no question about them.
					gateway := listeningGateway(t, append([]string{"--mode", "taint"}, server...)...)
					got := conformance(t, suite, gateway.url, revision)
					checks := maps.Clone(want)
					maps.Copy(checks, got)
					for _, check := range slices.Sorted(maps.Keys(checks)) {
						// In front of a stdio server the streams are the gateway's own, and cannot be resumed.
						excused := name == "stdio" && check == "server-server-sse-polling/server-sse-retry-field" && got[check] == "WARNING "
						if !excused && got[check] != want[check] {
							t.Errorf("%s: %q through the gateway, %q without", check, got[check], want[check])
						}
					}
				})
			}
		})
	}
}

// signInArgument makes the test binary a client for the suite. The gateway's path and the server's address follow it.
const signInArgument = "sign-in-as-asked"

// signInAsAsked is a host and its user, who runs the login command when told to, up to three times.
func signInAsAsked() error {
	binary = os.Args[len(os.Args)-2]
	ctx, url := context.Background(), os.Args[len(os.Args)-1]
	home, err := os.MkdirTemp("", "vouchgate-sign-in")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	var given struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv("MCP_CONFORMANCE_CONTEXT"), "{}")), &given); err != nil {
		return err
	}
	env := []string{"HOME=" + home, "VOUCHGATE_HOME=" + home, "SECRET=" + given.Secret}
	flags := []string{url, "--client-metadata", "https://conformance-test.local/client-metadata.json"} // which the suite only compares
	if given.ID != "" {
		flags = []string{url, "--client-id", given.ID, "--client-secret-env", "SECRET"}
	}
	for range 3 {
		told := useFirstTool(ctx, env, url)
		if fmt.Println(told); !strings.Contains(told, "vouchgate login") {
			return nil
		}
		if printed, err := logIn(ctx, env, flags...); err != nil {
			return fmt.Errorf("%w: %s", err, printed)
		}
	}
	return nil
}

func useFirstTool(ctx context.Context, env []string, url string) string {
	gateway := exec.CommandContext(ctx, binary, "mcp", "--quiet", "--mode", "taint", "--url", url)
	gateway.Env, gateway.Stderr = env, os.Stderr
	options := &sdk.ClientSessionOptions{ProtocolVersion: os.Getenv("MCP_CONFORMANCE_PROTOCOL_VERSION")}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(ctx, &sdk.CommandTransport{Command: gateway}, options)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = session.Close() }()
	list, err := session.ListTools(ctx, nil)
	if err != nil || len(list.Tools) == 0 {
		return seen(list, err)
	}
	return seen(session.CallTool(ctx, &sdk.CallToolParams{Name: list.Tools[0].Name, Arguments: dict{}}))
}

func TestConformanceOfSignIn(t *testing.T) {
	suite := conformanceSuite(t)
	for _, run := range []struct {
		suite, revision string
		scenarios       int
	}{{"backcompat", "2025-03-26", 2}, {"auth", "2025-11-25", 14}, {"auth", "2026-07-28", 14}, {"draft", "2026-07-28", 11}} {
		t.Run(run.suite+" "+run.revision, func(t *testing.T) {
			dir := t.TempDir()
			// The draft suite also has scenarios that are not about sign-in, so its status says nothing.
			output, err := exec.CommandContext(t.Context(), suite[0], suite[1], "client", "--suite", run.suite, "--spec-version", run.revision,
				"--timeout", "120000", "--output-dir", dir, "--command", strings.Join([]string{os.Args[0], signInArgument, binary}, " ")).CombinedOutput()
			passed, scenarios := 0, map[string]bool{}
			for check, statuses := range checksIn(t, filepath.Join(dir, "auth", "*")) {
				scenario, _, _ := strings.Cut(check, "/")
				passed, scenarios[scenario] = passed+strings.Count(statuses, "SUCCESS"), true
				if strings.Contains(statuses, "FAILURE") || strings.Contains(statuses, "WARNING") {
					t.Errorf("%s: %s", check, statuses)
				}
			}
			t.Logf("%d checks pass in %d scenarios", passed, len(scenarios))
			if len(scenarios) != run.scenarios {
				t.Errorf("want %d scenarios: %v\n%s", run.scenarios, err, output[max(0, len(output)-2000):])
			}
		})
	}
}
