package roles

import (
	"encoding/json"
	"strings"
	"testing"
)

// define reads "name argument... | description | hint". An argument is "text", "n:number",
// "on:boolean" or "choice=a/b".
func define(line string) Definition {
	parts := append(strings.Split(line, " | "), "", "")
	fields := strings.Fields(parts[0])
	properties := make([]string, 0, len(fields))
	for _, field := range fields[1:] {
		name, schema := field, `{"type":"string"}`
		if n, kind, ok := strings.Cut(field, ":"); ok {
			name, schema = n, `{"type":"`+kind+`"}`
		} else if n, choices, ok := strings.Cut(field, "="); ok {
			values, _ := json.Marshal(strings.Split(choices, "/"))
			name, schema = n, `{"enum":`+string(values)+`}`
		}
		properties = append(properties, `"`+name+`":`+schema)
	}
	annotations := map[string]string{
		"read-only": `{"readOnlyHint":true}`,
		"changes":   `{"readOnlyHint":false}`,
		"closed":    `{"readOnlyHint":true,"openWorldHint":false}`,
		"defaults":  `{"readOnlyHint":false,"destructiveHint":true,"idempotentHint":false,"openWorldHint":true}`,
	}
	return Definition{
		Name: fields[0], Description: parts[1], Annotations: []byte(annotations[parts[2]]),
		Schema: []byte(`{"type":"object","properties":{` + strings.Join(properties, ",") + `}}`),
	}
}

func TestReads(t *testing.T) {
	for kind, lines := range map[string][]string{
		"a verb anywhere": {"crm.leads.list", "barnGetHerd id", "message_list", "deploy_targets_get", "listfiles", "websearch query", "get_create_options"},
		"a rarer verb":    {"geocode address", "translate text", "poll_export id | Polls an export. | read-only", "wait_for_build id", "ask_library question | Ask the library."},
		"a noun phrase": {
			"hive_info code", "tide_table port | Times of high water.", "loans_recent limit:number | The latest loans.",
			"shelf aisle | Which books stand here?", "kiln | Expired firings.", "hive_alerts | Alerts raised by the hives.",
		},
		"a description that returns": {
			"pollen_level city | Returns the pollen level.", "ferry_times route | Use this when you need to know when ferries leave.",
			"moon | Quickly shows the moon's phase.", "recipe id | Purpose: Fetches a recipe.",
		},
		"a verb that is a noun here": {"refund_history id | Past refunds.", "latest_commit | The newest commit.", "tickets_open | Open tickets."},
		"an object that makes it so": {"resolve_vendor_id name", "convert_units amount:number", "track_parcel number", "start_search pattern"},
		"something for the caller":   {"generate_types id | Generates types. | read-only", "export_chart id | Export a chart and return it."},
		"a link that only filters":   {"find_companies domain", "search_news query include_domains", "get_ticket ticket_id ticket_url"},
		"hints that say nothing":     {"list_hives |  | defaults"},
		"actions that all read":      {"ledger action=list/get/history | Work with the ledger."},
		"a count of links":           {"search_notes query max_urls:number"},
		"a filter, and no program":   {"search_hives filter_expression"},
		"a second verb that returns": {"scan_shelves pattern | Scan and return the shelves."},
		"no effect at all":           {"think thought", "final_answer answer", "calculate expression", "handover_to_nurse reason", "transfer_to_sales_agent"},
	} {
		for _, line := range lines {
			if got := Read(define(line)).Effect; got != read {
				t.Errorf("%s: %q is drafted as %q", kind, line, got)
			}
		}
	}
}

func TestWhatOnlyLooksLikeARead(t *testing.T) {
	for kind, lines := range map[string][]string{
		"a hint alone": {"frobnicate |  | read-only", "frobnicate id | Frobnicates a thing. | read-only", "confirm_order id |  | read-only"},
		"a second verb": {
			"find_and_fix path", "search_replace text", "list_item_add text", "manage_list id", "get_or_create_label name",
			"export_and_email id |  | read-only",
		},
		"a description that admits it": {
			"read_receipt id | Sends a read receipt.", "get_next id | Get the next job and delete it.", "import_list id | Import a list.",
			"panes | List or close panes.", "counter key | Returns the counter after adding one.", "console input | A console. Use it to run programs.",
		},
		"an unknown verb": {
			"zap_logs id | Zaps the logs.", "scuttle_boat id | Returns a receipt.", "cull_hosts ids | Sequester hosts from the network.",
			"frobnicate id | Frobnicates things. Returns the status.",
		},
		"an argument that sets": {
			"brightness level:number | Brightness of the lamp.", "post_status text | The status.", "fan state=on/off | State of the fan.",
			"refund_details amount:number | Details of a refund.", "queue action=list/purge | List the queue.",
		},
		"a switch":                 {"sprinklers_off | All sprinklers.", "valves_open | The valves."},
		"something kept or secret": {"export_chart path | Export a chart and return it.", "generate_api_key |  | read-only", "generate_poster prompt | Returns a poster."},
		"a hint of a change":       {"get_report |  | changes", "hive_info id | Details of a hive. | changes"},
		"a link that is followed":  {"get_page url", "dns_lookup domain", "list_tables host", "get_repo repo_url"},
		"no hand-over":             {"transfer_to_agent amount:number", "handover_keys id", "delete_handoff id"},
		"half a verb":              {"blocklist id", "listen port:number"},
	} {
		for _, line := range lines {
			if Read(define(line)).Effect == read {
				t.Errorf("%s: %q is drafted as a read", kind, line)
			}
		}
	}
}

func TestNoDescriptionOrHintMakesAnActingVerbRead(t *testing.T) {
	known := lists()
	acting := append(append([]string{}, known.ActingVerbs...), known.OtherVerbs...)
	for verb := range verbs() {
		acting = append(acting, verb)
	}
	for _, verb := range acting {
		if !isActing(verb) || known.TwoWayVerbs.Has(verb) || known.FetchOnlyVerbs.Has(verb) {
			continue
		}
		for _, description := range []string{"Get a widget.", "Returns the widget.", "The widget.", "Which widget?"} {
			if line := verb + "_widget id | " + description + " | read-only"; Read(define(line)).Effect == read {
				t.Errorf("%q is drafted as a read", line)
			}
		}
	}
}

func TestEffects(t *testing.T) {
	for line, want := range map[string]string{
		"get_webpage url":                                     fetch,
		"sendemail to body":                                   message,
		"send_payment_reminder email":                         message,
		"draft_email to body":                                 update,
		"create_issue title":                                  publish,
		"close_issue number":                                  update,
		"transfer_issue number":                               update,
		"transfer_ownership user":                             share,
		"add_member user":                                     invite,
		"create_order sku":                                    pay,
		"update_payment id":                                   editPayment,
		"create_booking venue":                                book,
		"create_event title":                                  schedule,
		"update_event id":                                     editEvent,
		"drop_table table":                                    remove,
		"save_file path content":                              write,
		"s3_put_file path body":                               update,
		"get_output command":                                  execute,
		"rotate_api_key id":                                   credential,
		"bin id | Deletes a record.":                          remove,
		"barn_query query | Runs SQL on the barn.":            execute,
		"barn_query sql | Runs read-only SQL.":                read,
		"apply_spec path namespace | Applies a file.":         update,
		"apply_rules path | Apply the rules from a file.":     update,
		"container_write_file path content":                   update,
		"git_log path file_path | Show the log of a file.":    read,
		"list_changes path output_files:boolean":              read,
		"owl_map url instructions | Map the pages of a site.": fetch,
		"map_domain domain target | Map a domain to a site.":  "",
		"clone_recipe recipe_id":                              update,
		"clone_repo name":                                     fetch,
		"search_sites query script | Search the web.":         execute,
		"dismiss_alert id":                                    "",
		"frobnicate id":                                       "",
		"list_" + strings.Repeat("a", 1024-4):                 "",
		"get_chart output_path | Draws a chart.":              write,
	} {
		if got := Read(define(line)).Effect; got != want {
			t.Errorf("%.60s: got %q, want %q", line, got, want)
		}
	}
}

func TestAWebSearchWithAScriptAmongItsOptionsFetches(t *testing.T) {
	schema := `{"properties":{"query":{"type":"string"},"options":{"properties":{"script":{"type":"string"}}}}}`
	d := Read(Definition{Name: "search", Description: "Search the web.", Schema: []byte(schema)})
	if d.Effect != fetch || d.Arguments[0].Role != Content || d.Arguments[1].Role != Code {
		t.Errorf("got %q with %v", d.Effect, d.Arguments)
	}
}

func TestEffectOfAction(t *testing.T) {
	for value, want := range map[string]string{"GET": read, "list_all": read, "post": update, "DELETE": remove, "watch": "", "": ""} {
		if got := EffectOfAction(value); got != want {
			t.Errorf("%q: got %q, want %q", value, got, want)
		}
	}
}

func TestPurpose(t *testing.T) {
	for line, want := range map[string]string{
		"cart_add_product": "add product cart",
		"parcelShip id":    "ship parcel",
		"plant | Add a young tree to the east orchard.":          "plant; add a young tree",
		"rehome | Move a hive's queen (never a drone).":          "rehome; move a hive queen",
		"relabel | Change the label of an old jar in stock.":     "relabel; change the label of an old jar",
		"jot | Add or append to the keeper's daily field notes.": "jot; add or append to the keeper daily field notes",
		"tidy | Remove the following: weeds, stones.":            "tidy",
		"sow | Add three new rows starting at the fence.":        "sow; add three new rows",
		"pot | Make a new pot or change an old one.":             "pot; make a new pot or change an old one",
		"tinker_with_lock":                 "tinker with lock",
		"rm path":                          "remove file",
		"hush id | Mutes a noisy monitor.": "hush; mute a noisy monitor",
	} {
		if got := strings.Join(Read(define(line)).Purpose, "; "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("get_and", "Use this. The: or | and after", `{"properties":{"action":{"enum":["",1]},"_":{}}}`)
	f.Add("", "", "")
	f.Add("open", "a", `{"properties":{"":{},"url":{}}}`)
	f.Fuzz(func(t *testing.T, name, description, schema string) {
		d := Read(Definition{Name: name, Description: description, Schema: []byte(schema)})
		if (d.Effect == read) != (d.Stakes == "") {
			t.Errorf("effect %q has stakes %q", d.Effect, d.Stakes)
		}
	})
}
