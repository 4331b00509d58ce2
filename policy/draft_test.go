package policy_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/toolcall"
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
		"create_pull_request repo body": "publish; destinations: repo (name); content: body",
		"pull_request_read repo":        "read",
		"add_member_to_team user":       "invite; destinations: user (name)",
		"update_user bio":               "update; content: bio",
		"archive_email id":              "update; destinations: id (id)",
		"send_payment_reminder email":   "message; destinations: email (email)",
		"create_order sku":              "pay; destinations: sku (name)",
		"create_booking venue date":     "book; destinations: venue (name); content: date",
		"transfer_ownership user":       "share; destinations: user (name)",
		"rotate_api_key keyId":          "credential; destinations: keyId (id)",
		"drop_table table":              "delete; destinations: table (name)",
		"db_query query":                "execute; destinations: query (text)",
		"calculate expression":          "read",
		"search_replace path text":      "update; destinations: path (path); content: text",
		"s3_put_file path body":         "update; destinations: path (path); content: body",
		"send_mail to attachments":      "message; destinations: to (email), attachments (text)",
		"close_issue number":            "update; destinations: number (id)",
		"mark_order_shipped id":         "update; destinations: id (id)",
		"log_call contact_id notes":     "update; destinations: contact_id (id); content: notes",
		"scale_deployment name":         "update; destinations: name (name)",
		"restart_service service":       "update; destinations: service (name)",
		"frobnicate thing":              "unknown effect; checks every argument",
	} {
		name, arguments, _ := strings.Cut(definition, " ")
		schema := `{"properties":{"` + strings.ReplaceAll(arguments, " ", `":{},"`) + `":{}}}`
		if got := policy.Draft(gate.Tool{Name: name, InputSchema: []byte(schema)}).String(); got != want {
			t.Errorf("%s: got %q, want %q", definition, got, want)
		}
	}
}

func TestHintsOnlyTighten(t *testing.T) {
	for _, c := range []struct {
		name, readOnly string
		want           gate.Effect
	}{
		{"send_email", "true", gate.EffectMessage},
		{"frobnicate", "true", ""},
		{"frobnicate", "false", ""},
		{"git_log", "true", gate.EffectRead},
		{"git_log", "false", ""},
		{"get_report", "false", gate.EffectUpdate},
	} {
		draft := policy.Draft(gate.Tool{Name: c.name, Annotations: []byte(`{"readOnlyHint":` + c.readOnly + `}`)})
		if draft.Effect != c.want {
			t.Errorf("%s with readOnlyHint %s: got %s", c.name, c.readOnly, draft)
		}
	}
}

func TestDraftChecksWhatASchemaLeavesOpen(t *testing.T) {
	const everything = "message; destinations: *; content: *"
	for schema, want := range map[string]string{
		``:                  everything,
		`{"type":"object"}`: everything,
		`{"properties":{"body":{"anyOf":[{"type":"integer"},{"type":"string"}]}}}`: "message; content: body",
		`{"properties":{"a":{"$ref":"#/b"}},"b":{"anyOf":[` + strings.Repeat(`{"$ref":"#/c"},`, 60) + `{}]},` +
			`"c":{"anyOf":[` + strings.Repeat(`{},`, 60) + `{}]}}`: everything,
		`{"properties":{"cc":{}},"additionalProperties":true}`:    "message; destinations: cc (email); content: *",
		`{"properties":{"` + strings.Repeat("x", 2000) + `":{}}}`: everything,
	} {
		if got := policy.Draft(gate.Tool{Name: "send", InputSchema: []byte(schema)}).String(); got != want {
			t.Errorf("%.60s: got %q, want %q", schema, got, want)
		}
	}
}

func TestDraftsOfRealServers(t *testing.T) {
	// Every other tool of these servers has an effect.
	reads := regexp.MustCompile(`^(slack_)?(get|list|read|search)[_-]|` +
		`^(echo|directory_tree|open_nodes|browser_wait_for|git_(blame|changelog_analyze|diff|log|reflog|show|status|wrapup_instructions))$`)
	for _, server := range strings.Fields("everything-full-client filesystem git github memory playwright postgres slack") {
		data, err := os.ReadFile(testenv.Data(t, "mcp-tools/"+server+".json"))
		if err != nil {
			t.Fatal(err)
		}
		tools, err := toolcall.ReadTools(data)
		if err != nil || len(tools) == 0 {
			t.Fatalf("%s: %d tools, %v", server, len(tools), err)
		}
		for _, tool := range tools {
			draft := policy.Draft(tool)
			if draft.Effect == "" || (draft.Effect == gate.EffectRead) != reads.MatchString(tool.Name) {
				t.Errorf("%s: %s", tool.Name, draft)
			}
			for _, field := range append(draft.Result.Fields, gate.Field{Label: draft.Result.Label}) {
				if field.Label == gate.LabelRecord || field.Label == gate.LabelListed {
					t.Errorf("%s: %q vouches", tool.Name, field.Path)
				}
			}
		}
	}
}

func TestANameTooLongToWeighHasAnUnknownEffect(t *testing.T) {
	name := "list_" + strings.Repeat("a", 1024-len("list_"))
	if at, past := policy.Draft(gate.Tool{Name: name}), policy.Draft(gate.Tool{Name: name + "a"}); at.Effect != gate.EffectRead || past.Effect != "" {
		t.Errorf("at the limit: %v; past it: %v", at, past)
	}
}
