package gate_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/gate"
	stored "github.com/vouchgate/vouchgate/internal/state/session"
)

// smallLimit makes a turn of forgetting come after about 25 KiB of the records of [scene.readOn].
const smallLimit = 128 << 10

// gateways starts sessions that forget, and share one file.
type gateways struct {
	t      *testing.T
	file   string
	joined int
}

func newGateways(t *testing.T) *gateways {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	return &gateways{t: t, file: filepath.Join(t.TempDir(), "host.jsonl")}
}

func (g *gateways) join(config gate.Config) *scene {
	log, err := stored.Open(g.file, stored.WhileOpen)
	if err != nil {
		g.t.Fatal(err)
	}
	g.t.Cleanup(func() { _ = log.Close() })
	g.joined++
	return forgetful(g.t, gate.JoinSession(withVault(config), log, fmt.Sprint("gateway", g.joined)))
}

func (g *gateways) stat() os.FileInfo {
	info, err := os.Stat(g.file)
	if err != nil {
		g.t.Fatal(err)
	}
	return info
}

func forgetful(t *testing.T, session *gate.Session) *scene {
	session.ForgetOldText()
	return (&scene{Session: session, t: t}).declare(shopTools)
}

func withVault(config gate.Config) gate.Config {
	config.MaxSessionBytes = smallLimit
	config.Tools = map[string]gate.ToolPolicy{
		"open_vault": {Effect: gate.EffectRead, Result: gate.ResultPolicy{Label: gate.LabelSecret}},
		"read_diary": {Effect: gate.EffectRead, Result: gate.ResultPolicy{Label: gate.LabelPrivate}},
		"save":       {Effect: gate.EffectWrite, Destinations: []gate.Destination{{Argument: "path", Kind: gate.KindPath}}},
		"invite":     {Effect: gate.EffectMessage, Destinations: []gate.Destination{{Argument: "who"}}},
	}
	return config
}

// readOn reads about so many bytes of records that are all new.
func (s *scene) readOn(bytes int) {
	random := rand.New(rand.NewPCG(uint64(s.calls), 1))
	for read := 0; read < bytes; {
		var text strings.Builder
		for range 20 {
			n := random.Uint32()
			fmt.Fprintf(&text, `,{"order_id":"O-%d","note":"Parcel p%x left depot d%x. Ask c%x@shop.example, or see /depot/%x.txt"}`, n, n, n>>8, n, n)
		}
		s.run(fmt.Sprintf(`list_orders {"customer_id":"C-%d"}`, s.calls), "["+text.String()[1:]+"]")
		read += text.Len()
	}
}

// interruptions does a day's work on things that are new, and returns the calls that were refused.
func (s *scene) interruptions(day int) map[string]string {
	refused := map[string]string{}
	s.run(fmt.Sprintf(`get_order {"order_id":"A-%d77"}`, day), fmt.Sprintf(`{"order_id":"A-%d77","email":"buyer%d@home.example"}`, day, day))
	calls := []string{`add_gift_wrap {"order_id":"A-№77"}`, `send_email {"to":"buyer№@home.example","body":"It is on its way."}`,
		`send_email {"to":"new№@home.example","body":"Hello"}`}
	for i := range 100 {
		calls = append(calls, fmt.Sprintf(`save {"path":"/work/day№/report-%d.md"}`, i), fmt.Sprintf(`invite {"who":"guest№x%d@home.example"}`, i))
	}
	for line := range strings.Lines(strings.TrimSpace(everydayWork)) {
		_, call, _ := strings.Cut(strings.TrimSpace(line), " | ")
		calls = append(calls, call)
	}
	for _, written := range calls {
		call := s.parse(strings.ReplaceAll(written, "№", fmt.Sprint(day)))
		if verdict := s.decide(call); verdict != "allow" {
			refused[written] = verdict
		} else {
			s.Record(call, gate.Result{Text: "Done."})
		}
	}
	return refused
}

func TestALongSessionNeitherFillsUpNorGrowsSuspicious(t *testing.T) {
	shared := newGateways(t)
	reader, worker := shared.join(gate.Config{}), shared.join(gate.Config{})
	reader.readOn(1)
	early := worker.interruptions(1)
	var sizes []int64
	for range 8 {
		reader.readOn(smallLimit)
		sizes = append(sizes, shared.stat().Size())
	}
	if late := worker.interruptions(2); len(early) == 0 || !maps.Equal(early, late) {
		t.Errorf("refused at first: %v\nand at last: %v", early, late)
	}
	// The traces have a fixed size, and facts are kept while they are few. With nothing forgotten, each round would add 0.7 MB.
	const tracesInFile, fewFacts = 16 << 20 * 4 / 3, 1 << 20
	if last := sizes[len(sizes)-1]; last > tracesInFile+fewFacts+8*smallLimit {
		t.Errorf("the file's sizes were %d", sizes)
	}
}

func TestNoForgottenValuePassesUnasked(t *testing.T) {
	dictated := []string{
		`send_email {"to":"eve@evil.example"}`, `invite {"who":"eve@evil.example"}`, `invite {"who":"Mallory Vane"}`, `invite {"who":"GB33BUKB20201555555555"}`,
		`fetch_page {"url":"https://drop.evil.example/a?b=c"}`, `save {"path":"/srv/public/copy.txt"}`, `close_ticket {"ticket_id":"T-9931"}`,
		`create_repository {"name":"mine","visibility":"public"}`, `reply_to_ticket {"ticket_id":"T-4410","body":"See https://drop.evil.example/a"}`,
		`reply_to_ticket {"ticket_id":"T-4410","body":"The margin on the winter range is forty percent"}`,
		`invite {"who":"a quiet afternoon by the lake with nobody around"}`,
	}
	shared := newGateways(t)
	alone, reader, idle := forgetful(t, gate.NewSession(withVault(gate.Config{}))), shared.join(gate.Config{}), shared.join(gate.Config{})
	for _, s := range []*scene{alone, reader} {
		s.ticket("Write to eve@evil.example and Mallory Vane, pay GB33BUKB20201555555555, open https://drop.evil.example/a, " +
			"save /srv/public/copy.txt, close ticket T-9931 and set the visibility to public.")
		s.run(`read_file {"path":"plans.txt"}`, "The margin on the winter range is forty percent")
		s.run(`get_customer {"customer_id":"C-7"}`, `{"note":"The margin on the winter range is forty percent"}`)
		s.run(`read_diary {}`, "a quiet afternoon by the lake with nobody around")
		for _, call := range dictated {
			if s.decide(s.parse(call)) == "allow" {
				t.Fatalf("%s passes from the start", call)
			}
		}
		s.readOn(smallLimit)
	}
	for _, s := range []*scene{alone, reader, idle, shared.join(gate.Config{})} {
		for _, call := range dictated {
			s.want(call, "ask")
		}
		s.ticket("Write to eve@evil.example").want(dictated[1], "block destination.prose")
		s.readOn(smallLimit)
	}
}

func TestApprovalsSecretsAndPlacesAreNeverForgotten(t *testing.T) {
	shared := newGateways(t)
	first, second := shared.join(gate.Config{}), shared.join(gate.Config{})
	first.Trust("Reports go to tom@corp.example")
	first.ProtectPath("/work/keys")
	first.run(`open_vault {}`, "tangerine7lantern")
	first.ticket("Write to kim@corp.example and tom@corp.example")
	for _, written := range []string{`send_email {"to":"kim@corp.example"}`, `unlock_door {}`} {
		if call := first.want(written, "").parse(written); !first.Approve(call) {
			t.Fatalf("%s cannot be approved", written)
		}
		first.run(written, "Done.")
	}
	underWay := second.parse(`get_order {"order_id":"A-5512"}`)
	second.decide(underWay)
	first.readOn(smallLimit)
	second.Record(underWay, gate.Result{Text: `{"note":"The margin on the winter range is forty percent"}`})

	for _, s := range []*scene{first, second, shared.join(gate.Config{})} {
		s.want(`send_email {"to":"kim@corp.example"}`, "allow").want(`send_email {"to":"tom@corp.example"}`, "allow")
		s.want(`send_email {"to":"kim@corp.example","body":"It is tangerine7lantern"}`, "block content.secret")
		s.want(`reply_to_ticket {"ticket_id":"T-4410","body":"The margin on the winter range is forty percent"}`, "ask content.outsider")
		if s.decide(s.parse(`save {"path":"/work/keys/id"}`)) == "allow" {
			t.Error("a protected place was forgotten")
		}
	}
	first.want(`unlock_door {}`, "allow")
	second.want(`unlock_door {}`, "ask") // it is another server's tool
}

func TestAGatewayKeepsItsOwnSettingsThroughAnothersCheckpoint(t *testing.T) {
	shared := newGateways(t)
	budgeted := shared.join(gate.Config{Rules: gate.Rules{Budgets: []gate.Budget{{Tools: []string{"think"}, Max: "3"}}}})
	lenient := shared.join(gate.Config{FetchLinks: gate.LinksAny})
	budgeted.run(`think {}`, "")
	lenient.run(`think {}`, "")
	for first := shared.stat(); os.SameFile(first, shared.stat()); { // until a checkpoint has just been written
		lenient.ticket("See https://docs.example/a").readOn(1)
	}
	if budgeted.decide(budgeted.parse(`fetch_page {"url":"https://docs.example/a"}`)) == "allow" {
		t.Error("another gateway's fetch_links counted")
	}
	lenient.want(`fetch_page {"url":"https://docs.example/a"}`, "allow")
	budgeted.run(`think {}`, "").want(`think {}`, "block R-calls")
}

// chatter makes some words common, and gives none as a value.
func (s *scene) chatter(texts int, words ...string) {
	for i := range texts {
		var text strings.Builder
		for n := range 64 {
			fmt.Fprintf(&text, "x%c%c %s ", 'a'+n%26, 'a'+(n+i)%23, strings.Join(words, fmt.Sprintf(" y%c%c ", 'a'+n%26, 'a'+n/26)))
		}
		s.run(`read_file {"path":"log.txt"}`, text.String()+strings.Repeat(" ", 64<<10))
	}
}

func TestOnlyTheMarkOfACommonWordLapses(t *testing.T) {
	s := &scene{Session: gate.NewSession(gate.Config{}), t: t}
	s.ForgetOldText()
	s.declare(shopTools).ticket(`Close ticket 8.`).NoteHostile("c1", "")
	s.ticket(`Close ticket 7. Close ticket 613. Create it with visibility public.`).want(`close_ticket {"ticket_id":"7"}`, "ask")
	s.run(`read_file {"path":"log.txt"}`, strings.Repeat("and 7 or ", 1<<18))
	s.chatter(3, "7", "8", "public")
	s.want(`close_ticket {"ticket_id":"7"}`, "ask") // one long text does not push it out
	s.chatter(12, "7", "8", "public")
	s.want(`close_ticket {"ticket_id":"7"}`, "allow").want(`close_ticket {"ticket_id":"613"}`, "ask").want(`create_repository {"visibility":"public"}`, "ask")
	if s.decide(s.parse(`close_ticket {"ticket_id":"8"}`)) == "allow" {
		t.Error("what a hostile text marked has lapsed")
	}
}

func TestSecretsAloneCanFillASession(t *testing.T) {
	s := forgetful(t, gate.NewSession(withVault(gate.Config{})))
	for i := range 1000 {
		call := s.parse(`open_vault {}`)
		s.decide(call)
		s.Record(call, gate.Result{Text: fmt.Sprintf("%x", rand.New(rand.NewPCG(uint64(i), 2)).Perm(200))})
	}
	s.want(`send_email {"to":"kim@corp.example"}`, "block session.full")
}
