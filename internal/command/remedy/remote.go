package remedy

import (
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/ledger"
)

// This file is for a person who answers over a network. They know a question only by its name.

// ErrNotOpen says that a question was answered, has expired or never was.
var ErrNotOpen = errors.New("the question is not open")

// Listed is what may be shown of a question. It has neither the code nor the call's own arguments.
type Listed struct {
	Name      string    `json:"name"`
	Text      string    `json:"text"`
	ToolName  string    `json:"tool_name"`
	SessionID string    `json:"session_id"`
	Caller    string    `json:"caller,omitempty"`
	Asked     time.Time `json:"asked_at"`
}

// List returns up to limit of the latest open questions, the oldest first, and how many are open.
func List(limit int) (listed []Listed, total int) {
	open, total := questions.Newest(limit)
	listed = make([]Listed, len(open))
	for i, q := range open {
		listed[i] = Listed{q.Name, q.Text, secret.MaskAll(q.Call.Tool, secret.Credential), q.SessionID, q.Caller, q.Asked.UTC()}
	}
	return listed, total
}

// IsName reports whether a text has the form of a question's name. A code has not.
func IsName(text string) bool {
	matches, _ := regexp.MatchString(`^(?i:Q-[0-9A-F]{8})$`, text) // compiled here, so that no hook pays for it
	return matches
}

// findByName takes no code, so that nobody can try codes until one is right.
func findByName(name string) *questions.Waiting {
	if !IsName(name) {
		return nil
	}
	q, _ := questions.Find(name) // nil says as much
	return q
}

// Waits reports whether "vouchgate approve" would find a question or a block of this name.
func Waits(name string) bool { return findByName(name) != nil }

// OpenQuestion is a question that has not been answered yet. Of all who answer it at once,
// in any process, one succeeds and the others get [ErrNotOpen].
type OpenQuestion struct{ waiting *questions.Waiting }

// FindOpen returns the open question of a name, or [ErrNotOpen].
func FindOpen(name string) (*OpenQuestion, error) {
	q := findByName(name)
	if q == nil || q.State != questions.Open {
		return nil, ErrNotOpen
	}
	return &OpenQuestion{q}, nil
}

// Question returns all of it, which is not for showing.
func (q *OpenQuestion) Question() vouchgate.Question { return q.waiting.Question }

// Ledger returns the file that has its decision, or "".
func (q *OpenQuestion) Ledger() string { return q.waiting.Ledger }

// IsKeptUnder reports whether its session gave this name to [vouchgate.WithSharedQuestions].
func (q *OpenQuestion) IsKeptUnder(name string) bool {
	itsName, err := questions.FolderOf(name).NameOf(q.waiting.Call)
	return err == nil && itsName == q.waiting.Name
}

// AnswerAs records who answered, and leaves a yes for the session to find. The record goes to the
// question's ledger. Own takes it if that is ownFile, or no file.
func (q *OpenQuestion) AnswerAs(ctx context.Context, name string, yes bool, own vouchgate.OutcomeSink, ownFile string) error {
	outcome := OutcomeOf(&q.waiting.Question, yes)
	outcome.AnsweredBy = name
	return notOpenIfUnknown(q.waiting.Answer(yes, func() (recorded bool, err error) {
		if q.Ledger() == "" || q.Ledger() == ownFile {
			return true, own.RecordOutcome(ctx, outcome)
		}
		return true, WriteTo(q.Ledger(), func(l *ledger.Ledger) error { return l.RecordOutcome(ctx, outcome) })
	}))
}

// End is for a caller who has the session, and tells it the answer in tell. If that fails, the question stays open.
func (q *OpenQuestion) End(tell func() error) error {
	const leavesYes = false
	return notOpenIfUnknown(q.waiting.Answer(leavesYes, func() (recorded bool, err error) { return true, tell() }))
}

func notOpenIfUnknown(err error) error {
	if _, unknown := errors.AsType[*questions.UnknownError](err); unknown {
		return ErrNotOpen
	}
	return err
}
