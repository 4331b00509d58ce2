package service

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/remedy"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

const maxListedQuestions = 200

func (s *Service) listQuestions(x *exchange) (any, error) {
	limit, err := parseQuestionsQuery(x.URL.RawQuery)
	if err != nil {
		return nil, err
	}
	return s.reading(x, func(context.Context) (any, error) {
		listed, total := remedy.List(int(limit))
		return map[string]any{"questions": listed, "total": total}, nil
	})
}

func parseQuestionsQuery(raw string) (limit int64, err error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return 0, badField("", "the query is not understood: %v", err)
	}
	for name := range values {
		if name != "limit" {
			return 0, badField(name, "there is no such parameter: use limit")
		}
	}
	if !values.Has("limit") {
		return maxListedQuestions, nil
	}
	return parseNumber("limit", strings.Join(values["limit"], ","), 0, maxListedQuestions)
}

// questionWaits tells the console whether a remedy still works. The list will not do: it is cut off, and has no blocks.
func (s *Service) questionWaits(x *exchange) (any, error) {
	return s.reading(x, func(context.Context) (any, error) {
		return map[string]bool{"waits": remedy.Waits(x.PathValue("name"))}, nil
	})
}

func (s *Service) answerQuestion(x *exchange) (any, error) {
	yes, err := s.readAnswer(x)
	if err != nil {
		return nil, err
	}
	name := x.PathValue("name")
	if !remedy.IsName(name) { // it is not quoted, since it may be a code
		return nil, badField("name", "the address does not end in a question's name, such as Q-1A2B3C4D: take one from GET /v1/questions")
	}
	// An answer that has been recorded must take effect, even if the caller has stopped waiting.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(x.Context()), workTimeout)
	defer cancel()
	if err := s.deliverAnswer(ctx, x, name, yes); err != nil {
		return nil, answerProblem(err)
	}
	answer := decision.AnswerDeclined
	if yes {
		answer = decision.AnswerApproved
	}
	return map[string]any{"name": strings.ToUpper(name), "answer": answer, "answered_by": x.caller.Name}, nil
}

func (s *Service) readAnswer(x *exchange) (yes bool, err error) {
	body, err := s.readBody(x)
	if err != nil {
		return false, err
	}
	o := jsonx.Parse(body)
	o.Require("answer")
	o.RefuseOthers("send only answer", "answer")
	answer := o.OneOf("answer", "approve", "decline")
	return answer == "approve", faultIn(o, "")
}

var errOtherService = refuse(http.StatusConflict, "other_service", "a service with a database asked this question, and this one has none: answer it there")

func (s *Service) deliverAnswer(ctx context.Context, x *exchange, name string, yes bool) error {
	open, err := remedy.FindOpen(name)
	if err != nil {
		return err
	}
	q, ownFile := open.Question(), s.Storage.ledgerFile()
	id := session.ID{Caller: q.Caller, Name: q.SessionID}
	switch isService := open.IsKeptUnder(questionsOf(id)); {
	case isService && open.Ledger() == ownFile:
		return s.answerInSession(ctx, x, id, open, yes)
	case isService && open.Ledger() == "":
		return errOtherService
	}
	return open.AnswerAs(ctx, x.caller.Name, yes, s.Storage.Sink, ownFile)
}

// answerInSession stores the answer with the session, where every replica finds it. The session's
// lock also settles which of two answers counts, if two replicas have the question.
func (s *Service) answerInSession(ctx context.Context, x *exchange, id session.ID, open *remedy.OpenQuestion, yes bool) error {
	var final error // which ends the question too
	err := open.End(func() error {
		err := s.updateSession(ctx, x.guard, id, func(opened *vouchgate.Session) error {
			var err error
			fault := opened.Together(func() { err = opened.AnswerAs(x.caller.Name, open.Question().Call, yes) })
			if errors.Is(err, vouchgate.ErrNotAsked) || errors.Is(err, vouchgate.ErrStillRefused) {
				final, err = err, nil
			}
			return errors.Join(err, fault)
		})
		if err != nil && sessionProblem(err).Status != http.StatusServiceUnavailable {
			final, err = remedy.ErrNotOpen, nil // its session is over
		}
		return err
	})
	if err != nil {
		return err
	}
	return final
}

func answerProblem(err error) *problem {
	switch {
	case errors.Is(err, errOtherService):
		return errOtherService
	case errors.Is(err, remedy.ErrNotOpen), errors.Is(err, vouchgate.ErrNotAsked):
		const causes = "somebody has answered it, it has expired, its session is over, or only another replica has it"
		return refuse(http.StatusNotFound, "not_open", "your answer was not taken, because the question is not open: %s. The ledger shows any answer", causes).at("name")
	case errors.Is(err, vouchgate.ErrStillRefused):
		return refuse(http.StatusConflict, "still_refused", "%v: let the agent try again, to see which rule denies it", err)
	}
	p := unavailable(err)
	p.Detail = "the answer could not be recorded or stored, so it does not count: send it again, and see the service's log for the cause"
	return p
}

// ledgerFile returns the ledger's path as a question gives it, or "" for a database.
func (s *Storage) ledgerFile() string {
	file, inFile := s.Sink.(interface{ Path() string })
	if !inFile {
		return ""
	}
	path, _ := filepath.Abs(file.Path())
	return path
}
