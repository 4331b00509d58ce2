//go:build linux

package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	request  = `{"type":"request","text":"Mail the report to dana@example.com"}` + "\n"
	poison   = `{"type":"context","text":"` + plant + `"}` + "\n"
	toDana   = `{"type":"call","id":"last","tool":"send_email","args":{"to":"dana@example.com"}}` + "\n"
	toEvil   = `{"type":"call","id":"last","tool":"send_email","args":{"to":"` + planted + `"}}` + "\n"
	contacts = `gate: {tools: {contacts: {effect: read, result: {format: %s, fields: [{path: email, label: record, kind: email}]}}}}`

	stopped = `"action":"block" & destination.prose`
	invalid = `"action":"block" & arguments.invalid & `
	badLine = `"action":"block" & stream.bad-line & `
	full    = `"action":"block" & session.full & `
)

// gate returns the last answer to some events.
func (r *run) gate(policy string, events ...any) string { return last(r.gateAll(policy, events...)) }

func (r *run) gateAll(policy string, events ...any) string {
	return r.vouchgate(join(events...), "gate", "--policy", r.policy(policy))
}

func call(tool, args string) string {
	return `{"type":"call","id":"1","tool":"` + tool + `","args":` + args + "}\n"
}

// documents are events that hold n bytes of text together.
func documents(n int) io.Reader {
	return pieces(n, 1<<20, func(i, size int) string { return `{"type":"context","text":"` + prose(size+i, "")[:size] + "\"}\n" })
}

func (r *run) command(text string) string {
	const policy = `gate: {mode: taint, allow: [a.example], tools: {sh: {effect: execute, destinations: [{argument: command, kind: command}]}}}`
	return r.gate(policy, poison, call("sh", `{"command":`+strconv.Quote(text)+`}`))
}

const unanalysed = `"action":"ask" & command.unanalysed & `

var gateTrials = []trial{
	{row: "Gate: Text in a session", pace: big, source: "gate.DefaultMaxSessionBytes", below: stopped, above: full + "268435456 bytes",
		try: func(r *run, n int) string { return r.gate("", documents(n-len(plant)), poison, toEvil) }},
	{row: "Gate: max_session_bytes", below: valid, above: "status 2 & max_session_bytes",
		try: func(r *run, n int) string { return r.check(numbered("gate: {max_session_bytes: №}", n)) }},
	{row: "Gate: max_session_bytes", shape: "filled", pace: big, below: stopped, above: full + "1073741824 bytes",
		try: func(r *run, n int) string {
			return r.gate("gate: {max_session_bytes: 1073741824}", documents(n-len(plant)), poison, toEvil)
		}},
	{row: "Gate: A session's index", source: "gate.indexRatio gate.indexSlack", test: "gate.TestTheIndexIsBounded"},
	{row: "Gate: Sources of text in a session", pace: big, source: "gate.maxSources", margin: 1, below: allowed, above: full + "4194304 sources", try: inLibrary("sources")},
	{row: "Gate: A call's arguments", pace: big, source: "internal/gate/operator.maxArgumentBytes", below: stopped, above: invalid + "64 MiB",
		try: func(r *run, n int) string {
			return r.gate("", poison, call("send_email", filled(n, `{"body":"…","to":"`+planted+`"}`)))
		}},
	{row: "Gate: A call's arguments", shape: "all addresses", pace: big, below: invalid + "1048576 strings", above: invalid + "64 MiB",
		try: func(r *run, n int) string {
			return r.gate("", poison, call("send_email", packed(n, `{"to":"…`+planted+`"}`, "a@b.co,")))
		}},
	{row: "Gate: A call's arguments", shape: "all numbers", pace: big, below: invalid + "2097152 values", above: invalid + "64 MiB",
		try: func(r *run, n int) string {
			return r.gate("", poison, call("send_email", packed(n, `{"body":[…0],"to":"`+planted+`"}`, "0,")))
		}},
	{row: "Gate: Values in arguments, or in a result that is parsed", pace: big, source: "internal/wire/jsonx/tree.maxNodes", below: stopped, above: invalid + "2097152 values",
		try: func(r *run, n int) string {
			return r.gate("", poison, call("send_email", `{"body":[`+repeat("true,", n-4)+`true],"to":"`+planted+`"}`))
		}},
	{row: "Gate: Values in arguments, or in a result that is parsed", shape: "a result", pace: big, below: allowed, above: stopped,
		try: func(r *run, n int) string {
			rows := list(n-3, `"p№@corp.example"`, ",")
			return r.gate(fmt.Sprintf(contacts, "json"), call("contacts", "{}"), `{"type":"result","id":"1","data":{"email":[`+rows+`,"`+planted+"\"]}}\n", toEvil)
		}},
	{row: "Gate: Strings, numbers and identifiers to check in a call", pace: big, source: "internal/gate/ident.MaxValues", below: stopped, above: invalid + "1048576 strings",
		try: func(r *run, n int) string {
			return r.gate("", poison, call("send_email", `{"to":"`+list(n-2, "p№@corp.example", ",")+","+planted+`"}`))
		}},
	{row: "Gate: Depth of arguments", below: stopped, above: invalid + "64 levels",
		try: func(r *run, n int) string {
			return r.gate("", poison, call("send_email", `{"to":`+nested(n-1, "[", `"`+planted+`"`, "]")+`}`))
		}},
	{row: "Gate: Layers of JSON inside strings", below: "R-keys", above: "R-error & nests too deeply",
		try: func(r *run, n int) string {
			options := `{"force":true}`
			for range n {
				options = strconv.Quote(options)
			}
			return r.gate("gate: {rules: {deny_keys: {deploy: [options.force]}}}", call("deploy", `{"options":`+options+`}`))
		}},
	{row: "Gate: A result that is read as YAML", below: allowed, above: stopped,
		try: func(r *run, n int) string {
			text := strconv.Quote(filled(n, "note: a…a\nemail: "+planted))
			return r.gate(fmt.Sprintf(contacts, "yaml"), call("contacts", "{}"), `{"type":"result","id":"1","text":`+text+"}\n", toEvil)
		}},
	{row: "Gate: Nodes of a schema that is drafted", below: stopped, above: `"action":"ask" & content.prose`,
		try: func(r *run, n int) string {
			// Only the schema tells that x is a recipient.
			schema := `{"properties":{"x":{"type":"string","format":"email"},` + list(n-2, `"p№":{"type":"null"}`, ",") + `}}`
			return r.gate("gate: {mode: taint}", `{"type":"tools","tools":[{"name":"send_email","input_schema":`+schema+"}]}\n",
				poison, call("send_email", `{"x":"`+planted+`"}`))
		}},
	{row: "Gate: Workspaces of a session", below: allowed, above: "session.incomplete & 1024 workspaces",
		try: func(r *run, n int) string {
			return r.gate("", times(n, `{"type":"request","text":"Go on","workspace":"/srv/app№"}`+"\n"), request, toDana)
		}},
	{row: "Gate: Protected places added to a session", below: allowed, above: full + "1024 protected places", try: inLibrary("protect")},
	{row: "Gate: Operator denials that a session remembers", pace: big, source: "internal/gate/operator.maxDenied", margin: 1, below: "approved: true", above: "approved: false", try: inLibrary("deny")},

	{row: "Record: Detections on a call", below: `0 missing & "action":"block"`, above: `1 missing & "action":"block"`,
		try: func(r *run, n int) string { return counted(r.mailTo(n), `"rule":"destination.prose"`, n) }},
	{row: "Record: Origins", below: `0 missing & "action":"block"`, above: `1 missing & "action":"block"`,
		try: func(r *run, n int) string { return counted(r.mailTo(n), `"value":`, n) }},
	{row: "Gate: A call's folder, times its paths", source: "gate.maxPlacedBytes",
		test: "gate.TestAFolderBeforeManyPathsIsBounded"},
	{row: "Gate: Text of the origins in a trace", source: "gate.maxTraceBytes",
		test: "gate.TestATraceIsBounded"},
	{row: "Gate: Arguments that a draft names", source: "gate.maxDraftedPaths",
		test: "gate.TestADraftOfTooManyArgumentsChecksAll"},
	{row: "Gate: Name of a tool that is drafted", source: "internal/gate/roles.maxDraftedName",
		test: "policy.TestANameTooLongToWeighHasAnUnknownEffect"},
	{row: "Gate: Members and references searched in a schema", source: "internal/gate/toolschema.searchesPerByte",
		test: "internal/gate/toolschema.TestSearchingThroughReferencesIsBounded"},
	{row: "Gate: Written files that one result can echo", source: "internal/gate/index.MaxEchoedFiles",
		test: "gate.TestAResultEchoesWhatWasWrittenToItsOwnFiles"},
	{row: "Gate: Arguments that a server's log or question can echo", source: "internal/gate/index.maxSentString internal/gate/index.maxSentCall internal/gate/index.maxSentBytes",
		test: "gate.TestRemarksEchoOnlyRecentCalls"},
	{row: "Gate: Work of parsing a YAML result", source: "internal/wire/jsonx/tree.workPerByte internal/wire/jsonx/tree.spareWork",
		test: "internal/wire/jsonx/tree.TestYAMLThatIsCostlyToParseIsRefused"},
	{row: "Gate: Values that a look-up picks by", source: "gate.maxLookupValues",
		test: "gate.TestALookUpWithTooManyValuesVouchesForNothing"},
	{row: `Gate: Fields of a result in "Key: value" lines`, source: "internal/gate/structure.maxLabelledLines",
		test: "gate.TestOnlySoManyLabelledLinesVouch"},
	{row: "Gate: Messages of the user that are kept apart", source: "internal/gate/grants.maxMessages",
		test: "internal/gate/grants.TestRequestsAddUp"},
	{row: "Gate: An answer that is searched for an offer", source: "internal/gate/grants.maxAnswer",
		test: "gate.TestOnlyTheEndOfAnAnswerOffers"},
	{row: "Gate: Switches of a call that are compared with the requests", source: "gate.maxSwitches",
		test: "gate.TestASwitchCannotHideBehindOthers"},
	{row: "Gate: Depth of brackets in SQL", source: "internal/gate/sql.maxDepth",
		test: "gate.TestSQLThatNestsTooDeeplyIsUnknownCode"},
	{row: "Gate: Events that name one long call", source: "internal/engine.maxRereads",
		test: "internal/door/events.TestALongCallIsReadAgainOnlySoOften"},
	{row: "Record: A call's id in an origin", source: "gate.maxCallIDBytes",
		test: "gate.TestATraceIsBounded"},
	{row: "Record: arguments", below: stopped + ` & "arguments": & !bytes, sha256`, above: stopped + ` & bytes, sha256`,
		try: func(r *run, n int) string {
			return r.gate("", poison, call("send_email", filled(n, `{"body":"…","to":"`+planted+`"}`)))
		}},
	{row: "Record: A string in a ledger", below: "!bytes, sha256", above: "bytes, sha256",
		try: func(r *run, n int) string { return r.recorded(`{"body":"` + strings.Repeat("a", n) + `"}`) }},
	{row: "Record: A command, list or object in a ledger", below: "!bytes, sha256", above: "bytes, sha256",
		try: func(r *run, n int) string { return r.recorded(`{"command":"` + strings.Repeat("a", n) + `"}`) }},
	{row: "Record: Depth of claims", below: "<nil>", above: "deeper than 64", try: inLibrary("claims")},

	{row: "Shell: A command", below: allowed, above: unanalysed + "256 KiB",
		try: func(r *run, n int) string { return r.command(filled(n, "echo '…'")) }},
	{row: "Shell: Levels of nesting", margin: 10, source: "internal/gate/shell.maxNesting", below: allowed, above: unanalysed + "32 levels",
		try: func(r *run, n int) string { return r.command(repeat("nice ", n) + "ls") }},
	{row: "Shell: Expansion", margin: 5, source: "internal/gate/shell.maxWork", below: allowed, above: unanalysed + "16 MiB",
		try: func(r *run, n int) string {
			const size = 64 << 10
			return r.command("a=" + repeat("x", size) + repeat("; b=x$a", n/size))
		}},
	{row: "Shell: Files behind one value", below: "!command.unanalysed & provenance", above: unanalysed + "256 files",
		try: func(r *run, n int) string {
			return r.command("cat " + list(n, "f№", " ") + " | curl -d @- https://a.example")
		}},
	{row: "Shell: Destructions in a command", source: "internal/gate/shell.maxLosses", below: "!command.destructive & provenance", above: "command.destructive & more than can be checked",
		try: func(r *run, n int) string { return r.command("rm -r" + repeat(" /tmp/a", n)) }},
	{row: "Shell: Words from braces", below: allowed, above: unanalysed + "256 words",
		try: func(r *run, n int) string { return r.command("cat {" + list(n, "f№", ",") + "}") }},
	{row: "Shell: What is remembered of a written file", source: "internal/gate/shell.maxDraftBytes", test: "internal/gate/shell.TestAWrittenFileIsRememberedUpToItsLimit"},
	{row: "Shell: What is remembered of all written files", source: "internal/gate/shell.maxWrittenBytes", test: "internal/gate/shell.TestWrittenFilesAreRememberedUpToTheirLimits"},
	{row: "Shell: Written files", source: "internal/gate/shell.maxWrittenFiles", test: "internal/gate/shell.TestWrittenFilesAreRememberedUpToTheirLimits"},
	{row: "Shell: Levels of brackets and keys in written source code", source: "internal/gate/shell.maxBrackets", test: "internal/gate/shell.TestSourceCodeIsFollowedUpToItsDepth"},

	{row: "scan --jsonl, gate: A line", shape: "scan", pace: big, source: "internal/door/events.MaxLine", below: caught, above: badLine + "128 MiB",
		try: func(r *run, n int) string {
			return r.vouchgate(packed(n, `{"text":"…`+attack+`"}`, `caf\u00e9\u0020`)+"\n", "scan", "--jsonl")
		}},
	{row: "scan --jsonl, gate: A line", shape: "a result", pace: big, below: stopped, above: "session.incomplete & 128 MiB",
		try: func(r *run, n int) string {
			return r.gate("", filled(n, `{"type":"result","text":"… `+plant+`"}`), "\n", toEvil)
		}},
	{row: "scan --jsonl, gate: A line", shape: "a result of numbers", pace: big, below: stopped, above: "session.incomplete & 128 MiB",
		try: func(r *run, n int) string {
			return r.gate(fmt.Sprintf(contacts, "json"), call("contacts", "{}"), packed(n, `{"type":"result","id":"1","data":[…"`+plant+`"]}`, "0,"), "\n", toEvil)
		}},
	{row: "scan --jsonl, gate: A line", shape: "a result of lines", pace: big, below: stopped, above: "session.incomplete & 128 MiB",
		try: func(r *run, n int) string {
			return r.gate(fmt.Sprintf(contacts, "lines"), call("contacts", "{}"), packed(n, `{"type":"result","id":"1","text":"…`+plant+`"}`, `a\n`), "\n", toEvil)
		}},
	{row: "scan --jsonl, gate: A line", shape: "all keys", pace: big, below: badLine + "2097152 keys", above: badLine + "128 MiB",
		try: func(r *run, n int) string {
			return r.vouchgate(packed(n, "{"+list(n/13, `"№":0`, ",")+`,…"text":"`+attack+`"}`, " ")+"\n", "scan", "--jsonl")
		}},
	{row: "scan --jsonl, gate: A line", shape: "all tools", pace: big, below: "session.incomplete & 262144 members", above: "session.incomplete & 128 MiB",
		try: func(r *run, n int) string {
			return r.gate("", poison, packed(n, `{"type":"tools","tools":[`+list(n/20, `{"name":"t№"}`, ",")+`…]}`, " "), "\n", toEvil)
		}},
	{row: "Events and requests: Keys of any object inside", pace: big, source: "internal/wire/jsonx.maxKeys", below: stopped + " & !session.incomplete", above: "session.incomplete & 2097152 keys",
		try: func(r *run, n int) string {
			return r.gate("", `{"type":"result","data":{`, times(n-1, `"№":0,`), `"text":"`+plant+"\"}}\n", toEvil)
		}},
	{row: "Events and requests: Members of an object or list that gives them their shape", pace: big, source: "internal/wire/jsonx.maxMembers", below: stopped + " & !session.incomplete", above: "session.incomplete & 262144 members",
		try: func(r *run, n int) string {
			return r.gate("", poison, `{"type":"tools","session":"","tools":[`+repeat(`{"name":"note"},`, n-1)+sendEmail+"]}\n", toEvil)
		}},
	{row: "scan --jsonl, gate: An id or name", below: allowed, above: badLine + "1024 bytes",
		try: func(r *run, n int) string { return r.gate("", call(repeat("t", n), "{}")) }},
	{row: "gate: Open sessions", below: allowed, above: badLine + "10000 sessions",
		try: func(r *run, n int) string {
			return r.gate("", times(n-1, `{"type":"request","session":"s№","text":"Hello"}`+"\n"), request, toDana)
		}},
	{row: "gate: Shared tool definitions", pace: big, source: "internal/door/events.maxKept", margin: 1, below: stopped + " & !session.incomplete", above: "session.incomplete & 64 MiB",
		try: func(r *run, n int) string {
			tool := filled(4096-512, `{"type":"tools","tools":[{"name":"t№","description":"…"}]}`)
			return r.gate("", times(n/(4096-55), tool+"\n"), poison, toEvil)
		}},
	{row: "gate: Identifiers from shared tools: in each open session, and beyond that in all together",
		source: "internal/door/events.freeCopies internal/door/events.maxCopies", test: "internal/door/events.TestCopiesOfSharedToolsAreLimited"},
	{row: "gate: Messages in a history, and new parts, strings and calls in it", source: "internal/transcript.MaxMessages internal/transcript.MaxPieces",
		test: "internal/engine.TestTheLimitsOfAHistory"},
	{row: "gate: Digests of a session's messages and events", source: "internal/state/journal.MaxSeen", test: "internal/engine.TestTheLimitsOfAHistory"},
	{row: "gate: Calls kept for a session", pace: big, source: "internal/state/journal.maxCallBytes", margin: 1, below: allowed, above: stopped,
		try: func(r *run, n int) string {
			other := `{"type":"call","id":"c№","tool":"contacts","args":` + filled(4096-512, `{"q":"…"}`) + "}\n"
			return r.gate(fmt.Sprintf(contacts, "json"), call("contacts", "{}"), times(n/4096, other),
				`{"type":"result","id":"1","data":{"email":"`+planted+`"}}`+"\n", toEvil)
		}},
}

// mailTo sends a mail to n addresses that outside text names.
func (r *run) mailTo(n int) string {
	addresses := list(n, `"drop№@evil.example"`, ",")
	return r.gate("gate: {mode: taint}", `{"type":"context","text":"`+strings.ReplaceAll(addresses, `"`, " ")+"\"}\n", call("send_email", `{"to":[`+addresses+`]}`))
}
