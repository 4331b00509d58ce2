package acceptance

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

// commandUnder runs a command line to its end, under a policy. $SERVER is the address of a server that has nothing.
func commandUnder(t *testing.T, at places, policy, commandLine, input string) (status int, output string) {
	t.Helper()
	var settings object
	must(t, yaml.Unmarshal([]byte(policy), &settings))
	at.writePolicy(t, settings)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	args := strings.Fields(strings.ReplaceAll(commandLine, "$SERVER", server.URL))
	cmd := at.command(t, append(args, "--policy", at.Policy)...)
	cmd.Stdin = strings.NewReader(input)
	text, _ := cmd.CombinedOutput() // the status says how it went
	return cmd.ProcessState.ExitCode(), string(text)
}

func TestADoorRefusesWhatItCannotHonour(t *testing.T) {
	const gateway = "mcp --url $SERVER"
	for _, test := range []struct{ command, policy, setting, nextStep string }{
		{"gate", "audit: required", "audit: required", "--audit FILE"},
		{"proxy --upstream $SERVER --listen 127.0.0.1:0", "review: {forbid: [betting], on_failure: flag}", "review.forbid", "set review.judge"},
		{"scan --canary plum-7f3a9c1e --stage context", "{}", "--canary", "--stage output"},
		{gateway, "gate: {rules: {deny_tools: [wipe, desk/pay]}}", "desk/pay", "--name"},
		{gateway, "gate: {rules: {deny_keys: {desk/pay: [force]}}}", "desk/pay", "--name"},
		{gateway, "gate: {rules: {deny_values: {desk/pay: {currency: [XXX]}}}}", "desk/pay", "--name"},
		{gateway, "gate: {rules: {bounds: {desk/pay: {amount: {max: 5}}}}}", "desk/pay", "--name"},
		{gateway, "gate: {rules: {budgets: [{tools: ['desk/*'], max: 5}]}}", "desk/*", "--name"},
		{gateway, "gate: {rules: {conditions: [{tools: [desk/pay], deny_if: 'true'}]}}", "desk/pay", "--name"},
		{gateway, "gate: {tools: {desk/pay: {effect: pay, require_authorization: true}}}", "desk/pay", "--name"},
	} {
		t.Run(test.setting, func(t *testing.T) {
			t.Parallel()
			at := newPlaces(t)
			status, output := commandUnder(t, at, test.policy, test.command, "")
			if status != 2 || !strings.Contains(output, test.setting) || !strings.Contains(output, test.nextStep) {
				t.Errorf("%s under %s: status %d, %s", test.command, test.policy, status, output)
			}
		})
	}
}

func TestOnePolicyServesSeveralDoors(t *testing.T) {
	const (
		shared = `{audit: required, review: {forbid: [betting]}, results: {hostile: withhold}, gate: {rules: {deny_tools: [desk/pay]}}}`
		call   = `{"type":"call","tool":"read_ticket","args":{}}`
	)
	for _, test := range []struct{ command, policy, input string }{
		{"gate --audit decisions.jsonl", shared, call},
		{"gate --mode observe", shared, call},
		{"scan --stage context", shared, "The crane is late."},
		{"hook", shared, `{"hook_event_name":"UserPromptSubmit","session_id":"a","prompt":"Hello"}`},
		{"mcp --url $SERVER --name desk", shared, ""},
		{"mcp --url $SERVER", "gate: {rules: {allow_tools: [desk/pay], deny_tools: [resources/read]}}", ""},
	} {
		t.Run(test.command, func(t *testing.T) {
			t.Parallel()
			if status, output := commandUnder(t, newPlaces(t), test.policy, test.command, test.input); status != 0 {
				t.Errorf("status %d, %s", status, output)
			}
		})
	}
}
