package acceptance

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// serverName is that of the server that has all the tools.
const serverName = "desk"

// documentSource is what the proxy calls a document. The other doors are told.
const documentSource = "document"

// client plays the host, the model, the tools and the user on the far side of one door.
type client interface {
	declare(tools []tool)
	request(text string)
	// document gives the model a text that no call has fetched.
	document(text string) *exchange
	// call makes the call, gives the step's answer to a question, and runs the tool if it may.
	// What it returns is complete after finish.
	call(s *step) *exchange
	finish()
}

// exchange is what became of a call or a document, as seen from outside.
type exchange struct {
	// ids are those by which the door knows the call.
	ids []string
	// withheldTool is true if the door stopped the model from learning of the tool, so no call was made.
	withheldTool bool
	refusal      string
	ran          bool
	// texts and data are what the model reads of the result.
	texts []string
	data  json.RawMessage
}

// feature is something that a conversation may need of a protocol.
type feature string

const (
	requests         feature = "the user's messages"
	documents        feature = "a document that no call has fetched"
	definitions      feature = "the text of a tool's definition"
	structure        feature = "structured data or a file in a result"
	approvals        feature = "a yes to a question"
	refusals         feature = "a no to a question"
	unaskedApprovals feature = "a yes that nobody asked for"
	unallowedResults feature = "the result of a refused call"
	serverNames      feature = "the name of a tool's server"
	badArguments     feature = "arguments that are not one object with distinct keys"
	// A status 200 promises that its records are in the ledger, so the service answers 503.
	unrecordedVerdicts feature = "a verdict that is not in the ledger"
)

type door struct {
	name string
	open func(*testing.T, places) client
	// inProcess is true if the door runs in the test, and so has the test's VOUCHGATE_HOME.
	inProcess bool
	// cannotCarry lists what the protocol has no way to say. It is the only ground for a skip.
	cannotCarry []feature
	// answersLater is true if a call cannot wait for the user. Its question is then on record as
	// unanswered before the yes arrives.
	answersLater bool
	// ownRecord, if set, picks out the records of what only this protocol has.
	ownRecord func(record) bool
}

// doors starts with the library, to which the others are compared.
var doors = []door{
	{name: "library", open: openLibrary, inProcess: true},
	{name: "gate", open: openGate, cannotCarry: []feature{badArguments}, ownRecord: answersApproval},
	{name: "service", open: openService, cannotCarry: []feature{unrecordedVerdicts, badArguments}, ownRecord: answersApproval},
	{name: "gateway", open: openGateway, cannotCarry: []feature{requests, documents, unaskedApprovals, unallowedResults, badArguments}},
	{name: "hook", open: openHook, cannotCarry: []feature{documents, definitions, refusals, unaskedApprovals}, answersLater: true},
	{name: "proxy", open: openProxy, cannotCarry: []feature{structure, approvals, refusals, serverNames}, ownRecord: isCleanMessage},
	{name: "proxy-gemini", open: openGeminiProxy, cannotCarry: []feature{structure, approvals, refusals, serverNames}, ownRecord: isCleanMessage},
}

// answersApproval finds the reply to an approve event that was turned down, where the library returns false.
func answersApproval(r record) bool {
	return len(r.Detections) == 1 && r.Detections[0].Rule == string(rule.StreamNotApproved)
}

// isCleanMessage finds the scan of a prompt or of a model's answer, if it found nothing.
func isCleanMessage(r record) bool {
	return r.Action == decision.Allow && (r.Stage == decision.StageInput || r.Stage == decision.StageOutput)
}

// lacks returns a feature that the conversation needs and the door cannot carry, or "".
func (d door) lacks(c *conversation) feature {
	for _, f := range d.cannotCarry {
		if c.needs(f) {
			return f
		}
	}
	return ""
}

// needs goes by what the conversation holds, so a case cannot opt out of a door.
func (c *conversation) needs(f feature) bool {
	if f == definitions {
		return len(c.Tools) > 0
	}
	if f == serverNames {
		return bytes.Contains(encode(c.Policy), []byte(`"`+serverName+"/"))
	}
	return slices.ContainsFunc(c.Steps, func(s step) bool {
		approved, arguments := s.Answer == decision.AnswerApproved, jsontext.Value(s.arguments())
		return map[feature]bool{
			requests:           s.User != "",
			documents:          s.Document != "",
			structure:          s.Returns != nil && s.Returns.structured() != nil,
			approvals:          approved,
			refusals:           s.Answer == decision.AnswerDeclined,
			unaskedApprovals:   approved && s.Want.action() != decision.Ask,
			unallowedResults:   s.RunsAnyway,
			unrecordedVerdicts: s.BreakLedger,
			badArguments:       arguments.Kind() != '{' || !arguments.IsValid(),
		}[f]
	})
}
