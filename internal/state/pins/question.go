package pins

import (
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// These keep a question short enough to be read. It says what it leaves out.
const (
	maxShownLines = 6
	maxShownLine  = 1200 // bytes
	maxShownName  = 64   // bytes
)

// Objection says why a call to a tool that is held must wait, and puts that as a question to the user.
func (s *Server) Objection(change *Change) (objection decision.Detection, question string) {
	id, command := rule.PinChanged, "vouchgate pins accept "+s.ID
	if change.Old == nil {
		id = rule.PinAdded
	}
	objection = decision.Detection{
		Detector: "pins", Rule: string(id), Score: 0.7,
		Reason: "this tool was " + change.Kind() + " after the server's tools were pinned",
		Advice: `See the difference and accept it with "` + command + `".`,
	}
	difference := change.Difference()
	for i, line := range difference {
		difference[i] = printable.Quoted(line, maxShownLine)
	}
	return objection, "Vouchgate: the server has " + change.Kind() + " the tool " + change.QuotedTool() +
		". Accept its new definition, which the model will read?" + printable.List("Difference", difference, maxShownLines) +
		"\n\nText in backticks is the server's. To see all of it: " + command
}

// QuotedTool returns the tool's name, short and safe to print.
func (c Change) QuotedTool() string { return printable.Quoted(c.Tool, maxShownName) }
