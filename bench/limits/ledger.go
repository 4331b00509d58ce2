//go:build linux

package main

import (
	"io"
	"os"
	"strings"
)

// recorded returns what a ledger holds of a call.
func (r *run) recorded(args string) string {
	r.vouchgate(call("get_time", args), "gate", "--audit", "audit.jsonl")
	return string(must(os.ReadFile(r.path("audit.jsonl"))))
}

// fillLedger records count calls with arguments of the given size.
func (r *run) fillLedger(count, size int) string {
	args := packed(size, `{"q":"…"}`, "a ")
	whole := r.file("whole.yaml", "version: 1\nledger: {full_content: true}")
	r.vouchgate(times(count, call("get_time", args)), "gate", "--audit", "audit.jsonl", "--policy", whole)
	return r.path("audit.jsonl")
}

// grown pads a file with blank lines to n bytes.
func (r *run) grown(name, to string, n int) string {
	return r.file(to, packed(n, string(must(os.ReadFile(r.path(name))))+"…", "\n"))
}

var ledgerTrials = []trial{
	// The ledger goes by sixteenths.
	{row: "Ledger: All files together", pace: big, source: "ledger.defaultMaxBytes", margin: 10, below: "status 0", above: "status 2 & record 0",
		try: func(r *run, n int) string {
			const size = 60 << 10
			return r.vouchgate("", "audit", "prove", "--seq", "0", r.fillLedger(n/size, size-1024))
		}},
	{row: "Ledger: A line", source: "ledger.maxLine", margin: 1, below: "<nil> & !shortened_from", above: "<nil> & shortened_from",
		try: func(r *run, n int) string {
			return inLibrary("record")(r, n) + string(must(os.ReadFile(r.path("long.jsonl"))))
		}},
	{row: "Ledger: A line in a proof", source: "ledger.maxProved", test: "ledger.TestTheLongLinesOfRelease01AreReadInLittleMemory"},
	{row: "hook: Wait for the ledger's lock", source: "internal/cli.hookLockPatience", test: "internal/cli.TestAHookWaitsOnceForAHeldLedgerAndTriesAgainLater"},
	{row: "audit restart: A reason", below: "status 0", above: refused + "at most 1024",
		try: func(r *run, n int) string {
			return r.vouchgate("", "audit", "restart", "--reason", strings.Repeat("a", n), r.fillLedger(1, 20))
		}},
	{row: "Ledger: Wait for the lock", pace: waiting, source: "ledger.lockPatience", margin: 25, below: "status 0", above: refused + "10s",
		try: func(r *run, n int) string {
			path := r.fillLedger(1, 20)
			r.lockFor("audit.jsonl.lock", n)
			return r.vouchgate(toDana, "gate", "--audit", path)
		}},
	{row: "Ledger: Its checkpoint or key", below: "status 0", above: refused + "64 KiB",
		try: func(r *run, n int) string {
			path := r.fillLedger(1, 20)
			r.grown("state/keys/ledger.key", "state/keys/ledger.key", n)
			return r.vouchgate(toDana, "gate", "--audit", path)
		}},
	{row: "audit: A key, checkpoint or proof that is named", pace: big, source: "internal/command/audit.maxSmallText", below: "status 0", above: refused + "64 MiB",
		try: func(r *run, n int) string {
			proof := strings.TrimPrefix(r.vouchgate("", "audit", "prove", "--seq", "0", r.fillLedger(1, 20)), "status 0")
			return r.vouchgate("", "audit", "verify", "--proof", r.file("proof.json", packed(n, proof+"…", "\n")))
		}},
}

var toNewParty = call("send_email", `{"to":"p№@example.com"}`)

// suggest observes calls that follow outside text, and returns the policy that their ledger suggests.
func (r *run) suggest(calls io.Reader) string {
	r.vouchgate(io.MultiReader(strings.NewReader(`{"type":"context","text":"Hello."}`+"\n"), calls), "gate", "--mode", "observe", "--audit", "audit.jsonl")
	return r.vouchgate("", "policy", "suggest", "audit.jsonl")
}
