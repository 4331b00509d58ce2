//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/toolcall"
)

// inLibrary tries one of uses, in a process of its own.
func inLibrary(use string) func(*run, int) string {
	return func(r *run, n int) string { return r.start(r.self, "library", use, strconv.Itoa(n)).finish("") }
}

func library(args []string) error {
	n, err := strconv.Atoi(args[1])
	if err == nil {
		fmt.Println(uses[args[0]](context.Background(), n))
	}
	return err
}

func record(d decision.Decision) string { return string(must(json.Marshal(d))) }

func readCalls(data string) any {
	calls, err := toolcall.ReadCalls([]byte(data))
	return fmt.Sprintf("%d calls, %v", len(calls), err)
}

var mail = vouchgate.Call{Tool: "send_email", Args: []byte(`{"to":"dana@example.com"}`)}

// uses reach the limits that no command does.
var uses = map[string]func(ctx context.Context, n int) any{
	"stream": func(ctx context.Context, n int) any {
		canary := vouchgate.NewCanary()
		w := must(vouchgate.New(vouchgate.WithCanary(canary))).NewOutputWriter(ctx, io.Discard)
		_, _ = io.Copy(w, pieces(n-len(canary), 4096, func(_, size int) string { return prose(size, " ") })) // the decision tells
		_, _ = io.WriteString(w, canary)
		_ = w.Close()
		return record(w.Decision())
	},
	"protect": func(ctx context.Context, n int) any {
		session := must(vouchgate.New()).NewSession()
		for i := range n {
			session.ProtectPath(numbered("/srv/file№", i))
		}
		return record(session.Authorize(ctx, mail))
	},
	"sources": func(ctx context.Context, n int) any {
		var p policy.Policy
		p.Gate.MaxSessionBytes, p.Gate.Allow = 1<<30, []string{"dana@example.com"}
		session := must(vouchgate.New(vouchgate.WithPolicy(&p))).NewSession()
		for i := range n {
			session.AddContext(vouchgate.Document{Text: numbered("note№", i)})
		}
		return record(session.Authorize(ctx, mail))
	},
	"deny": func(ctx context.Context, n int) any {
		var p policy.Policy
		p.Gate.Rules.DenyTools = []string{"deploy"}
		session := must(vouchgate.New(vouchgate.WithPolicy(&p))).NewSession()
		for i := range n {
			session.Authorize(ctx, vouchgate.Call{Tool: "deploy", Args: []byte(numbered(`{"n":№}`, i))})
		}
		return fmt.Sprint("approved: ", session.Approve(mail))
	},
	"claims": func(_ context.Context, n int) any {
		_, err := decision.ID([]byte(nested(n, `{"a":`, "1", "}")), "")
		return err
	},
	"record": func(ctx context.Context, n int) any {
		d := must(vouchgate.New()).ScanInput(ctx, attack)
		d.Detections[0].Reason = strings.Repeat("a", n)
		log := must(ledger.Open("long.jsonl", nil, ledger.Config{}))
		return errors.Join(log.Record(ctx, d), log.Close())
	},
	"calls": func(_ context.Context, n int) any {
		return readCalls(packed(n, `{"type":"tool_use","id":"1","name":"note","input":{"text":"…"}}`, "a"))
	},
	"wrappers": func(_ context.Context, n int) any {
		return readCalls(nested(n, `{"role":"assistant","content":[`, `{"type":"tool_use","id":"1","name":"note","input":{}}`, "]}"))
	},
	"name": func(_ context.Context, n int) any {
		return readCalls(`{"type":"tool_use","id":"1","name":"` + repeat("t", n) + `","input":{}}`)
	},
}

var libraryTrials = []trial{
	{row: "toolcall: Input", pace: big, source: "toolcall.maxBytes", below: "1 calls", above: "0 calls & 128 MiB", try: inLibrary("calls")},
	{row: "toolcall: Objects around a call or definition", below: "1 calls", above: "0 calls & 6 objects", try: inLibrary("wrappers")},
	{row: "toolcall: An id or name", below: "1 calls", above: "0 calls & 1024 bytes", try: inLibrary("name")},
	{row: "gate: A note", source: "internal/door/events.MaxNote", test: "internal/door/events.TestNotesAndDescriptions"},
	{row: "Python, TypeScript: Time for an answer", shape: "Python", pace: waiting, source: "sdk/python/src/vouchgate/_guard.py:timeout:s", margin: 10, below: "allow", above: "within 120 seconds",
		try: func(r *run, n int) string {
			r.env = append(r.env, "PYTHONDONTWRITEBYTECODE=1", "PYTHONPATH="+r.root+"/sdk/python/src")
			return r.start(installed("python3"), "-c", "import sys, vouchgate; print(vouchgate.Guard(binary=sys.argv[1]).scan('Hello').action)", r.lateEngine(n)).finish("")
		}},
	{row: "Python, TypeScript: Time for an answer", shape: "TypeScript", pace: waiting, source: "sdk/typescript/src/guard.ts:timeout:ms", margin: 10, below: "allow", above: "within 120000 ms",
		try: func(r *run, n int) string {
			const script = "const { Guard } = await import(process.argv[1]); console.log((await new Guard({ binary: process.argv[2] }).scan('Hello')).action)"
			return r.start(installed("node"), "--input-type=module", "-e", script, r.root+"/sdk/typescript/dist/index.js", r.lateEngine(n)).finish("")
		}},
	{row: "vouchgate/ai: Conversations that a guard keeps open", pace: big, source: "sdk/typescript/src/ai/memory.ts:maxOpen:", below: "kept", above: "dropped",
		try: inAdapterMemory("for (let i = 1; i < n; i++) await Memory.of(guard, `${i}`).use((s) => s.request('Hello')); const kept = Memory.of(guard, '0') === first;")},
	{row: "vouchgate/ai: Characters remembered of each", pace: big, source: "sdk/typescript/src/ai/memory.ts:maxRemembered:", below: "kept", above: "dropped",
		try: inAdapterMemory("first.texts.set('a'.repeat(n), ''); first.forgetIfFull(); const kept = first.texts.size > 0;")},
}

// inAdapterMemory runs statements that use n and the memory of a first conversation, and say whether that was kept.
func inAdapterMemory(statements string) func(*run, int) string {
	const start = `const [, dist, binary, size] = process.argv, n = Number(size);
		const { Guard } = await import(dist + "/index.js"), { Memory } = await import(dist + "/ai/memory.js");
		const guard = new Guard({ binary }), first = Memory.of(guard, "0");
		await first.use((s) => s.request("Hello"));`
	return func(r *run, n int) string {
		script := start + statements + `console.log(kept ? "kept" : "dropped");`
		return r.start(installed("node"), "--input-type=module", "-e", script, r.root+"/sdk/typescript/dist", r.binary, strconv.Itoa(n)).finish("")
	}
}
