package policy_test

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
)

func TestDraft(t *testing.T) {
	for definition, want := range map[string]string{
		"git_reset path":                "update; destinations: path (path)",
		"git_commit path message":       "update; destinations: path (path); content: message",
		"query sql":                     "execute; destinations: sql (text)",
		"http_request url body":         "fetch; destinations: url (url); content: body",
		"browser_navigate url":          "fetch; destinations: url (url)",
		"get_webpage url":               "fetch; destinations: url (url)",
		"save_file path content":        "write; destinations: path (path)",
		"move_file source destination":  "write; destinations: source (path), destination (path)",
		"kill_process pid":              "delete; destinations: pid (id)",
		"terminate_instance instanceId": "delete; destinations: instanceId (id)",
		"gmail_get_message id":          "read",
		"message_list folder":           "read",
		"sendEmail to_address cc body":  "message; destinations: to_address (email), cc (email); content: body",
		"transfer_funds to memo":        "pay; destinations: to (account); content: memo",
		"run_query query":               "execute; destinations: query (text)",
		"post_status text":              "publish; content: text",
		"frobnicate thing":              "unknown effect; checks every argument",
	} {
		name, arguments, _ := strings.Cut(definition, " ")
		schema := `{"properties":{"` + strings.ReplaceAll(arguments, " ", `":{},"`) + `":{}}}`
		if got := policy.Draft(gate.Tool{Name: name, InputSchema: []byte(schema)}).String(); got != want {
			t.Errorf("%s: got %q, want %q", definition, got, want)
		}
	}
}

func TestHintCannotHideAnEffect(t *testing.T) {
	draft := policy.Draft(gate.Tool{Name: "send_email", Annotations: []byte(`{"readOnlyHint":true}`)})
	if draft.Effect != gate.EffectMessage {
		t.Errorf("got %s", draft)
	}
}
