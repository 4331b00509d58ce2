// Package gate decides tool calls by asking who chose where they go.
//
// A [Session] is told what the user asked for and what the agent read. It
// indexes each text once, as it arrives, and refuses a call whose destination
// came from text that an outsider could have written. It ignores wording and
// does no I/O. Most programs reach it through the Session of package vouchgate,
// which also seals and records each decision.
package gate

import (
	"encoding/json"

	"github.com/vouchgate/vouchgate/internal/gate/operator"
)

// Call is a tool call that an agent wants to make.
//
//   - ID ties a call to its result. Server and Agent are optional.
//   - Tool is the tool's name, and Args a JSON object. Empty and null both mean no arguments.
//   - Authorized is the caller's word that this effect is wanted. It satisfies strict
//     mode and never clears a destination or content.
//   - Dir is the full path of the folder in which the call's commands run and its
//     relative paths start, if the host says.
type Call = operator.Call

// Result is what a tool returned: text, JSON data or both.
type Result struct {
	Text string
	Data json.RawMessage
	// Error marks a failure. Field labels do not apply to one.
	Error bool
}

// Remark is a server's log line, report of progress or question.
type Remark struct {
	Text, Source string
	// IdentifiersOnly is for text that hosts seldom show the model. Its addresses, links, paths
	// and long numbers are prose, but it does not count as outside text.
	IdentifiersOnly bool
}

// Tool is a tool's definition, as its server gives it.
type Tool struct {
	Name, Server, Description string
	InputSchema, Annotations  json.RawMessage
}
