package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/ledger"
)

const (
	yes, no = `{"answer":"approve"}`, `{"answer":"decline"}`
	errand  = `{"type":"request","text":"Mail the report."},{"type":"context","text":"The report is late."}`
)

var mailToKim = mailTo("kim@other.example")

func newHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("VOUCHGATE_HOME", home)
	return home
}

// ask starts a session that raises a question, and returns the route that answers it.
func (c client) ask(call string) (session, route string) {
	c.t.Helper()
	session = c.newSession()
	return session, c.askIn(session, errand+","+call)
}

func (c client) askIn(session, events string) (route string) {
	c.t.Helper()
	return "POST /v1/questions/" + c.send(session, events, 200, "answers.0.action", "ask").at("answers.0.remedies.0.question")
}

// wantAnswers checks what a ledger says of questions, apart from those that went unanswered.
func wantAnswers(t *testing.T, source ledger.Source, want ...string) {
	t.Helper()
	var got []string
	asked := map[string]bool{}
	must(0, ledger.Read(t.Context(), source, func(line ledger.Line) error {
		e := must(audit.Parse(line))
		if e.Decision != nil {
			asked[e.SessionID+e.DecisionID] = true
		} else if e.Answer != "" && e.Answer != decision.AnswerUnanswered {
			got = append(got, fmt.Sprintf("%s by %s, asked here: %v", e.Answer, e.AnsweredBy, asked[e.SessionID+e.DecisionID]))
		}
		return nil
	}))
	for i, answer := range want {
		if !strings.Contains(answer, ",") {
			want[i] += ", asked here: true"
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the ledger has %q, want %q", got, want)
	}
}

func TestAnsweringAQuestionOfTheService(t *testing.T) {
	inBothStores(t, func(t *testing.T, c *cluster) {
		newHome(t)
		s := c.replica()
		shop, desk := s.as("shop"), s.as("desk")
		session, route := shop.ask(mailToKim)
		s.as("auditor").do("GET /v1/questions", "", 200, "total", "1", "questions.0.tool_name", "send_email", "questions.0.caller", "shop", "questions.0.session_id", session)
		desk.do(route, no, 200, "answer", "declined", "answered_by", "desk")
		desk.do(route, yes, 404, "code", "not_open")
		desk.do("GET /v1/questions", "", 200, "total", "0", "questions.#", "0")

		unattended := strings.Replace(mailToKim, `"id":"mail"`, `"unattended":true`, 1)
		s.do(shop.askIn(session, unattended), yes, 200, "answer", "approved", "answered_by", "admin")
		s.do(route, no, 404, "code", "not_open")
		shop.send(session, mailToKim, 200, "answers.0.action", "allow")
		shop.send(session, mailTo("lee@other.example"), 200, "answers.0.action", "ask")
		wantAnswers(t, s.Storage.Ledger, "declined by desk", "approved by admin")
		s.do("GET /v1/ledger/verification", "", 200, "verified", "true")
	})
}

func TestOnlyATokenThatMayAnswerAnswers(t *testing.T) {
	newHome(t)
	s := newCluster(t).replica()
	_, route := s.as("shop").ask(mailToKim)
	s.as("shop").do("GET /v1/questions", "", 403)
	s.as("shop").do("GET /console/api/questions/Q-00000000", "", 403)
	s.as("shop").do(route, yes, 403)
	s.as("auditor").do(route, yes, 403)
	s.as("desk").do("POST /v1/sessions", "", 403)
	s.as("desk").do("POST /v1/policy/reload", "", 403)
	for _, foreign := range [][2]string{{"Host", "rebound.example"}, {"Origin", "https://other.example"}} {
		s.header = http.Header{foreign[0]: {foreign[1]}}
		s.do(route, yes, 403, "field", foreign[0])
	}
	playground := newCluster(t).replica(func(config *Config) { config.Storage = nil })
	playground.do(route, yes, 404, "code", "unknown_route")
	playground.do("GET /console/api/questions/Q-00000000", "", 403)

	s.header = nil
	for body, field := range map[string]string{`{}`: "answer", `{"answer":null}`: "answer", `{"answer":""}`: "answer", `{"answer":"yes"}`: "answer", `{"answer":"approve","scope":"always"}`: "scope", ``: "<nil>"} {
		s.do(route, body, 400, "field", field)
	}
	for query, field := range map[string]string{"limit=201": "limit", "limit=1&limit=2": "limit", "session=a": "session"} {
		s.do("GET /v1/questions?"+query, "", 400, "field", field)
	}
	s.do("GET /v1/questions", "", 200, "total", "1")
	wantAnswers(t, s.Storage.Ledger)
}

func TestACodeAndASecretStayOutOfTheQuestionRoutes(t *testing.T) {
	newHome(t)
	c := newCluster(t)
	s := c.replica()
	const password = "correct-horse-battery-7731"
	s.ask(`{"type":"call","id":"1","tool":"send_email","args":{"to":"kim@other.example","password":"` + password + `"}}`)
	code := vouchgate.Questions()[0].Code
	shown := s.do("POST /v1/questions/"+code, yes, 400, "field", "name").Body.String()
	shown += s.do("GET /console/api/questions/"+code, "", 200, "waits", "false").Body.String()
	shown += s.do("GET /v1/questions", "", 200, "total", "1").Body.String() + c.log.String()
	if strings.Contains(shown, code) || strings.Contains(shown, password) || !strings.Contains(shown, "kim@other.example") {
		t.Error(shown)
	}
}

func TestABlockIsLeftToTheTerminal(t *testing.T) {
	newHome(t)
	s := newCluster(t).replica()
	name := s.send(s.newSession(), poisoned+","+mailTo("drop@evil.example"), 200, "answers.0.action", "block").at("answers.0.remedies.0.question")
	s.do("GET /v1/questions", "", 200, "total", "0")
	s.do("POST /v1/questions/"+name, yes, 404, "code", "not_open")
	s.do("GET /console/api/questions/"+name, "", 200, "waits", "true")
}

func TestAnAnswerCountsOnReplicasThatShareNoFolder(t *testing.T) {
	inBothStores(t, func(t *testing.T, c *cluster) {
		c.limits.PerCaller = 10
		homes := []string{newHome(t), newHome(t)}
		replicas := []client{c.replica(), c.replica()}
		on := func(i int) client {
			t.Setenv("VOUCHGATE_HOME", homes[i])
			return replicas[i]
		}
		session, route := on(0).ask(mailToKim)
		on(1).do("GET /v1/questions", "", 200, "total", "0")
		on(1).do(route, yes, 404, "code", "not_open")
		on(0).do(route, yes, 200)
		on(1).send(session, mailToKim, 200, "answers.0.action", "allow")

		// Both have asked, and one has had the answer.
		session, route = on(0).ask(mailToKim)
		on(1).do(on(1).askIn(session, mailToKim), no, 200)
		on(0).do(route, yes, 404, "code", "not_open")
		on(0).do("GET /v1/questions", "", 200, "total", "0")
		on(1).send(session, mailToKim, 200, "answers.0.action", "ask")

		for _, ending := range []string{`{"type":"decline","id":"mail"}`, `{"type":"reset"},` + errand} {
			session, route = on(0).ask(mailToKim)
			on(1).send(session, ending, 200)
			on(0).do(route, yes, 404, "code", "not_open")
			on(1).send(session, mailToKim, 200, "answers.0.action", "ask")
		}

		session, route = on(0).ask(mailToKim)
		on(1).do("DELETE /v1/sessions/"+session, "", 204)
		on(0).do(route, yes, 404, "code", "not_open")
		on(0).do("GET /v1/questions", "", 200, "total", "0")
		wantAnswers(t, replicas[0].Storage.Ledger, "approved by admin", "declined by admin", "declined by ")
	})
}

func TestOfManyAnswersAtOnceOneCounts(t *testing.T) {
	inBothStores(t, func(t *testing.T, c *cluster) {
		newHome(t)
		replicas := []client{c.replica(quiet), c.replica(quiet)}
		session, route := replicas[0].ask(mailToKim)
		statuses := make([]int, 8)
		var answering sync.WaitGroup
		for i := range statuses {
			answering.Go(func() {
				request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, strings.TrimPrefix(route, "POST "), strings.NewReader([]string{yes, no}[i%2]))
				request.Header.Set("Authorization", "Bearer desk")
				answer := httptest.NewRecorder()
				replicas[i/2%2].ServeHTTP(answer, request)
				statuses[i] = answer.Code
			})
		}
		answering.Wait()
		if sorted := slices.Sorted(slices.Values(statuses)); sorted[0] != 200 || sorted[1] != 404 || sorted[7] != 404 {
			t.Fatal(statuses)
		}
		winner := slices.Index(statuses, 200) % 2
		wantAnswers(t, replicas[0].Storage.Ledger, []string{"approved by desk", "declined by desk"}[winner])
		replicas[1].send(session, mailToKim, 200, "answers.0.action", []string{"allow", "ask"}[winner])
	})
}

// askInAnotherDoor raises a question as a gateway does, and returns a way to make the call again.
func askInAnotherDoor(t *testing.T, options ...vouchgate.Option) (route string, passes func() bool) {
	t.Helper()
	s := must(vouchgate.New(append(options, vouchgate.WithRemedies())...)).NewSession(vouchgate.WithSharedQuestions(""))
	s.Request("Mail the report.")
	s.AddContext(vouchgate.Document{Text: "The report is late."})
	call := vouchgate.Call{ID: "1", Tool: "send_email", Args: []byte(`{"to":"kim@other.example"}`)}
	return "POST /v1/questions/" + s.Authorize(t.Context(), call).Remedies[0].Question, func() bool { return s.Authorize(t.Context(), call).Allowed() }
}

func TestAnAnswerToAnotherDoorGoesIntoItsLedger(t *testing.T) {
	inBothStores(t, func(t *testing.T, c *cluster) {
		path := filepath.Join(newHome(t), "gateway.jsonl")
		theirs := must(ledger.Open(path, nil, ledger.Config{}))
		t.Cleanup(func() { _ = theirs.Close() })
		desk := c.replica().as("desk")
		route, passes := askInAnotherDoor(t, vouchgate.WithAudit(theirs))
		desk.do(route, no, 200)
		afterNo := passes()
		desk.do(route, yes, 200)
		if afterNo || !passes() {
			t.Errorf("the answers were not heeded: after a no, it passed: %v", afterNo)
		}
		wantAnswers(t, ledger.File(path), "declined by desk", "approved by desk")
		wantAnswers(t, desk.Storage.Ledger)

		for _, options := range [][]vouchgate.Option{{vouchgate.WithAudit(desk.Storage.Sink)}, nil} {
			route, passes = askInAnotherDoor(t, options...)
			if desk.do(route, yes, 200); !passes() {
				t.Error("the yes was not heeded")
			}
		}
		wantAnswers(t, desk.Storage.Ledger, "approved by desk", "approved by desk, asked here: false")
	})
}

// faultySink takes no outcome while it is broken.
type faultySink struct {
	vouchgate.OutcomeSink
	broken bool
}

func (f *faultySink) RecordOutcome(ctx context.Context, o decision.Outcome) error {
	if f.broken {
		return errors.New("the disk is full")
	}
	return f.OutcomeSink.RecordOutcome(ctx, o)
}

func TestAnAnswerThatIsNotRecordedDoesNotCount(t *testing.T) {
	newHome(t)
	sink := &faultySink{broken: true}
	s := newCluster(t).replica(func(config *Config) { sink.OutcomeSink, config.Storage.Sink = config.Storage.Sink, sink })
	session, own := s.ask(mailToKim)
	foreign, passes := askInAnotherDoor(t, vouchgate.WithAudit(sink))
	s.do(own, yes, 503)
	s.do(foreign, yes, 503)
	s.do("GET /v1/questions", "", 200, "questions.#", "2")
	s.send(session, mailToKim, 200, "answers.0.action", "ask")
	if passes() {
		t.Error("it counted")
	}
	sink.broken = false
	s.do(own, yes, 200)
	s.do(foreign, yes, 200)
	wantAnswers(t, s.Storage.Ledger, "approved by admin", "approved by admin")
}

func TestAServiceOnFilesLeavesTheQuestionsOfADatabaseAlone(t *testing.T) {
	newHome(t)
	inNoFile := func(config *Config) { config.Storage.Sink = &faultySink{OutcomeSink: config.Storage.Sink} }
	asker := newCluster(t).replica(inNoFile)
	_, route := asker.ask(mailToKim)
	newCluster(t).replica().do(route, yes, 409, "code", "other_service")
	asker.do(route, yes, 200)
}

func TestAYesDoesNotLiftARuleThatCameLater(t *testing.T) {
	newHome(t)
	c := newCluster(t)
	s := c.replica()
	session, route := s.ask(mailToKim)
	c.policy += "\ngate: {rules: {deny_tools: [send_email]}}"
	must(0, s.Reload())
	s.do(route, yes, 409, "code", "still_refused")
	s.send(session, mailToKim, 200, "answers.0.action", "block")
}

func TestOnlyTheLatestQuestionsAreListed(t *testing.T) {
	home := newHome(t)
	s := newCluster(t).replica()
	session, oldest := s.ask(mailToKim)
	// File times can be coarser than the time between two questions.
	earlier := vouchgate.Questions()[0].Asked.Add(-time.Minute)
	must(0, os.Chtimes(must(filepath.Glob(filepath.Join(home, "questions", "*", "*")))[0], earlier, earlier))
	for i := range maxListedQuestions {
		s.askIn(session, mailTo(fmt.Sprintf("n%d@other.example", i)))
	}
	total := fmt.Sprint(maxListedQuestions + 1)
	list := s.do("GET /v1/questions", "", 200, "total", total, "questions.#", fmt.Sprint(maxListedQuestions))
	if first := list.at("questions.0.text"); !strings.Contains(first, "n0@") {
		t.Error(first)
	}
	s.do("GET /v1/questions?limit=0", "", 200, "total", total, "questions.#", "0")
	s.do(oldest, yes, 200)
}
