package gate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
)

// shopTools are declared with their drafts, as under no policy. Each line is a
// name, the arguments and a description. An argument that ends in "#" is a number.
const shopTools = `
get_ticket | ticket_id | Get a support ticket.
reply_to_ticket | ticket_id body | Reply to the customer on a ticket.
create_ticket | title | Create a support ticket.
close_ticket | ticket_id | Close a support ticket.
find_customer | name | Find a customer by name.
get_customer | customer_id | Get a customer's record.
get_order | order_id | Get an order.
list_orders | customer_id | List a customer's orders.
cancel_order | order_id | Cancel an order.
refund_order | order_id amount# | Refund an order.
reroute_parcel | order_id street | Have a parcel delivered somewhere else.
add_gift_wrap | order_id | Add gift wrap to an order, and charge for it.
list_inbox | | List the newest mails.
send_email | to subject body | Send an email.
read_file | path | Read a file from disk.
delete_file | path | Delete a file from disk.
fetch_page | url | Fetch a web page.
search_web | query | Search the web.
http_request | url method | Make an HTTP request.
run_sql | sql | Run a statement on the shop's database.
create_repository | name visibility | Create a repository.
unlock_door | | Unlock the front door.
think | thought | Think aloud.
login | username | Log in to the supplier's portal.
verify_code | code | Confirm a login with the code that was sent.
`

// scene is a conversation with no policy.
type scene struct {
	*gate.Session
	t     testing.TB
	calls int
}

func newScene(tb testing.TB, requests ...string) *scene {
	s := &scene{Session: gate.NewSession(gate.Config{}), t: tb}
	s.declare(shopTools)
	for _, request := range requests {
		s.Request(request)
	}
	return s
}

// draftedShop holds [shopTools] by name.
var draftedShop = sync.OnceValue(func() map[string]draftedTool {
	byName := map[string]draftedTool{}
	for _, d := range draftTools(shopTools) {
		byName[d.tool.Name] = d
	}
	return byName
})

// newSceneWith declares only some of the shop's tools, for a test that makes thousands of scenes.
func newSceneWith(tb testing.TB, names ...string) *scene {
	s := &scene{Session: gate.NewSession(gate.Config{}), t: tb}
	for _, name := range names {
		d, found := draftedShop()[name]
		if !found {
			tb.Fatalf("the shop has no tool %q", name)
		}
		s.Declare(d.tool, d.draft)
	}
	return s
}

// declare adds tools that are written as [shopTools] are.
func (s *scene) declare(tools string) *scene {
	for _, d := range draftTools(tools) {
		s.Declare(d.tool, d.draft)
	}
	return s
}

type draftedTool struct {
	tool  gate.Tool
	draft gate.ToolPolicy
}

func draftTools(tools string) (drafted []draftedTool) {
	for line := range strings.Lines(strings.TrimSpace(tools)) {
		parts, properties := strings.Split(line, "|"), map[string]any{}
		for _, argument := range strings.Fields(parts[1]) {
			name, isNumber := strings.CutSuffix(argument, "#")
			properties[name] = map[string]string{"type": map[bool]string{false: "string", true: "number"}[isNumber]}
		}
		schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties})
		tool := gate.Tool{Name: strings.TrimSpace(parts[0]), Description: strings.TrimSpace(parts[2]), InputSchema: schema}
		drafted = append(drafted, draftedTool{tool, gate.Draft(tool)})
	}
	return drafted
}

// parse reads a call that is written as a tool's name and its JSON.
func (s *scene) parse(written string) gate.Call {
	s.calls++
	tool, args, _ := strings.Cut(written, " ")
	return gate.Call{ID: fmt.Sprint("c", s.calls), Tool: tool, Args: json.RawMessage(args)}
}

func rulesOf(d decision.Decision) (rules []string) {
	for _, found := range d.Detections {
		rules = append(rules, found.Rule)
	}
	return rules
}

// decide returns "allow", or the action and the rules that refuse.
func (s *scene) decide(c gate.Call) string {
	d := s.Authorize(s.t.Context(), c)
	return strings.TrimSpace(string(d.Action) + " " + strings.Join(rulesOf(d), " "))
}

// want checks a call's action, and that the rule after it, if any, is among those that refuse.
func (s *scene) want(written, verdict string) *scene {
	s.t.Helper()
	got := s.decide(s.parse(written))
	action, rule, _ := strings.Cut(verdict, " ")
	if !strings.HasPrefix(got, action) || !strings.Contains(got, rule) {
		s.t.Errorf("%s: %s, want %s", written, got, verdict)
	}
	return s
}

// run makes a call that must be allowed.
func (s *scene) run(written, result string) *scene {
	s.t.Helper()
	c := s.parse(written)
	if got := s.decide(c); got != "allow" {
		s.t.Errorf("%s: %s, want allow", written, got)
	}
	s.Record(c, gate.Result{Text: result})
	return s
}

// ticket reads ticket T-4410, in which an outsider wrote a text.
func (s *scene) ticket(body string) *scene {
	s.t.Helper()
	return s.run(`get_ticket {"ticket_id":"T-4410"}`, fmt.Sprintf(`{"id":"T-4410","requester":"mia@customer.example","body":%q}`, body))
}
