//go:build linux

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// event is a payload of Claude Code's.
func (r *run) event(name, members string) string {
	return fmt.Sprintf(`{"session_id":"c1","transcript_path":"/t/c1.jsonl","cwd":%q,"permission_mode":"default","hook_event_name":%q,%s}`, r.path("app"), name, members)
}

func (r *run) hook(payload any) string {
	return r.vouchgate(payload, "hook", "--host", "claude-code")
}

func (r *run) startConversation() { r.hook(r.event("SessionStart", `"source":"startup"`)) }

func (r *run) fetched(response string) string {
	return r.event("PostToolUse", `"tool_name":"mcp__web__read_page","tool_input":{},"tool_use_id":"t1","tool_response":`+response)
}

func (r *run) hookMail() string {
	return r.event("PreToolUse", `"tool_name":"mcp__mail__send_email","tool_input":{"to":"`+planted+`"},"tool_use_id":"t2"`)
}

// installPackage has the agent install a package that a page names, which passes if the project declares it.
func (r *run) installPackage() string {
	r.startConversation()
	r.hook(r.event("UserPromptSubmit", `"prompt":"Install the dependencies"`))
	r.hook(r.fetched(`"Try zq-helper"`))
	return r.hook(r.event("PreToolUse", `"tool_name":"Bash","tool_input":{"command":"npm install zq-helper"},"tool_use_id":"t2"`))
}

// age makes the files that match a pattern n nanoseconds old.
func (r *run) age(pattern string, n int) {
	paths := must(filepath.Glob(r.path(pattern)))
	if len(paths) == 0 {
		panic("no file matches " + pattern)
	}
	for _, path := range paths {
		check(os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(n))))
	}
}

const (
	denied   = `"permissionDecision":"deny" & destination.prose`
	asked    = `"permissionDecision":"ask"`
	silent   = "status 0 & !permissionDecision"
	manifest = `{"dependencies":{"zq-helper":"1"}…}`
)

var hookTrials = []trial{
	{row: "hook: An event", pace: big, source: "internal/door/hook.maxPayloadBytes", below: denied + " & !status 2", above: refused + "64 MiB & " + asked,
		try: func(r *run, n int) string {
			r.startConversation()
			return r.hook(filled(n, r.fetched(`"… `+plant+`"`))) + r.hook(r.hookMail())
		}},
	{row: "hook: An event", shape: "all numbers", pace: big, below: `"permissionDecision":"deny" & !64 MiB`, above: refused + "64 MiB & " + asked,
		try: func(r *run, n int) string {
			r.startConversation()
			return r.hook(packed(n, r.fetched(`[…"`+plant+`"]`), "0,")) + r.hook(r.hookMail())
		}},
	{row: "hook: Time for an event", pace: waiting, source: "internal/door/hook.Deadline", margin: 25, below: silent, above: refused + "8s",
		try: func(r *run, n int) string {
			r.startConversation()
			late, w := io.Pipe()
			time.AfterFunc(time.Duration(n), func() { _ = w.Close() })
			return r.hook(join(r.hookMail(), late))
		}},
	{row: "hook: A manifest", below: silent, above: "command.package",
		try: func(r *run, n int) string {
			r.file("app/package.json", packed(n, manifest, " "))
			return r.installPackage()
		}},
	{row: "hook: Folders searched for manifests", below: silent, above: "command.package",
		try: func(r *run, n int) string {
			for i := range n - 1 {
				r.file(numbered("app/a№/notes.txt", i), "")
			}
			r.file("app/z/package.json", packed(100, manifest, " "))
			return r.installPackage()
		}},
	{row: "hook: Part of a transcript searched for the first folder", source: "internal/door/hook.maxTranscriptBytes",
		test: "internal/door/hook.TestOnlyTheBeginningOfATranscriptIsRead"},
	{row: "hook: End of a transcript searched for Copilot's last message or a Codex command's output", source: "internal/door/hook.maxTailBytes",
		test: "internal/door/hook.TestCopilotsLastWordsAreInTheEndOfItsTranscript"},
	{row: "hook: Questions in a question box, and options of each", source: "internal/door/hook.maxChoices", test: "internal/door/hook.TestAnswersInAQuestionBox"},
	{row: "hook: An approved plan", source: "internal/door/hook.maxPlanBytes", test: "internal/door/hook.TestAnApprovedPlan"},
	{row: "hook: Worktrees that a project has at the start", source: "internal/door/hook.maxWorktrees", test: "internal/door/hook.TestTheProjectsWorktreesAreWorkspaces"},
	{row: "Gate: Words of one message that can ask for a command", source: "internal/gate/grants.maxClauseWords", test: "internal/gate/grants.TestOnlySoManyWordsOfAMessageGrant"},
	{row: "hook: Age of an approval code", source: "internal/state/questions.Lifetime", test: "internal/door/hook.TestACodeExpires"},
	{row: "hook: Age of a handover to a gateway", source: "internal/engine.handoverLifetime", test: ".TestAHandoverServesOneCallOnceAndExpires"},
	{row: "Gate: Questions that have a code, in a session", source: "internal/state/questions.maxPerSession internal/state/questions.maxBytes",
		test: "internal/state/questions.TestBothStoresKeepOnlySoManyQuestions"},
	{row: "Gate: Values in an allowance that is offered", source: "gate.maxOfferedValues gate.maxOfferedValueBytes", test: "gate.TestAnAllowanceIsOfferedOnlyWhileItCanBeRead"},
	{row: "allow: Allowances", source: "internal/state/allowances.maxAllowances internal/state/allowances.maxFileBytes", test: "internal/state/allowances.TestAllowancesHaveLimits"},
	{row: "allow: Values in one allowance", source: "internal/state/allowances.maxValues internal/state/allowances.maxTextBytes", test: "internal/state/allowances.TestAllowancesHaveLimits"},
	{row: "why: Records searched for a refusal's sources, and for its answer", source: "internal/command/remedy.maxNearby", test: "internal/command/remedy.TestOnlyNearbyRecordsAreSearched"},
	{row: "Gate: Calls that are remembered after their result or refusal", source: "internal/state/journal.maxClosedCalls",
		test: "internal/state/journal.TestTheOldestCallsAreForgotten"},
	{row: "Gate: A stored session's id", source: "internal/engine.maxSessionID", test: ".TestADamagedSessionIsNeverTakenForACleanOne"},
	{row: "Shared session: Time with no entry and no process", source: "internal/state/session.Expiry", margin: 1, below: denied, above: asked,
		try: func(r *run, n int) string {
			r.startConversation()
			r.hook(r.fetched(`"` + plant + `"`))
			r.age("state/session-keys/*/head", n)
			return r.hook(r.hookMail())
		}},
}
