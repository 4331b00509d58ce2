//go:build linux

package main

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

func (r *run) check(settings ...any) string { return r.checkFile(r.policy(settings...)) }

func (r *run) checkFile(path string) string { return r.vouchgate("", "policy", "check", path) }

const (
	valid      = "status 0"
	refused    = "status 2 & "
	permit     = `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"{\"reason\":\"Harmless.\",\"rule\":\"none\"}"}}]…}`
	unjudged   = `"action":"block" & error.judge & `
	byTerms    = "review: {judge: {api: terms}, forbid: [%s]}"
	modelJudge = "review: {forbid: [partisan campaigning], judge: {api: openai, model: m, url: %q, %s}}"
)

var permission = strings.Replace(permit, "…", "", 1)

func (r *run) review(prompt, url, settings string) string {
	return r.scan(prompt, "--stage", "policy", "--policy", r.policy(fmt.Sprintf(modelJudge, url, settings)))
}

func condition(expression string) string {
	return "gate: {rules: {conditions: [{id: R-trial, deny_if: " + strconv.Quote(expression) + "}]}}"
}

// comment pads a pack's text, so that with its first line it has n bytes.
func comment(n int, rules string) string { return filled(n-len("version 1\n"), "# …\n"+rules) }

var policyTrials = []trial{
	{row: "Policy: The file", below: valid, above: refused + "1 MiB",
		try: func(r *run, n int) string { return r.checkFile(r.file("p.yaml", filled(n, "# …\nversion: 1"))) }},
	{row: "Policy: The file", shape: "all entries", pace: big, below: valid, above: refused + "1 MiB",
		try: func(r *run, n int) string {
			return r.checkFile(r.file("p.yaml", packed(n, "version: 1\ngate: {allow: […a]}", "a,")))
		}},
	{row: "Policy: Depth", below: valid, above: refused + "32 deep",
		try: func(r *run, n int) string {
			return r.checkFile(r.file("p.json", `{"version":1,"gate":{"rules":{"deny_values":{"t":{"a":`+nested(n-5, "[", "1", "]")+"}}}}}"))
		}},
	{row: "Policy: A YAML key", below: valid, above: refused + "256 bytes",
		try: func(r *run, n int) string { return r.check("gate: {tools: {" + repeat("t", n) + ": {effect: read}}}") }},
	{row: "Policy: Keys of a YAML mapping", pace: big, source: "policy.maxKeys", below: valid, above: refused + "5000",
		try: func(r *run, n int) string {
			return r.check("gate:\n  tools:\n", times(n, "    t№: {effect: read}\n"))
		}},
	{row: "Policy: What YAML aliases expand to", pace: big, source: "policy.maxExpanded", margin: 2, below: valid, above: refused + "16 MiB",
		try: func(r *run, n int) string {
			const size = 64 << 10
			return r.check("gate: {rules: {deny_values: {t: {a: [&a " + repeat("a", size) + repeat(", *a", n/size-1) + "]}}}}")
		}},
	{row: "Policy: Packs", below: valid, above: refused + "256",
		try: func(r *run, n int) string {
			return r.checkFile(r.packs(strings.Split(list(n, rule("f№", "zqa"), "|"), "|")...))
		}},
	{row: "Policy: All packs together", below: valid, above: refused + "16 MiB",
		try: func(r *run, n int) string {
			packs := make([]string, 8)
			for i := range packs {
				packs[i] = comment((n+i)/len(packs), rule(numbered("f№", i), "zqa"))
			}
			return r.checkFile(r.packs(packs...))
		}},
	// No model is this long, so the one below is read and then found to be none.
	{row: "Policy: A model's file", below: "status 2 & classifier & !16 MiB", above: refused + "16 MiB",
		try: func(r *run, n int) string { return r.check("scan: {classifier: " + r.file("m", repeat("a", n)) + "}") }},
	{row: "Policy: Digits on each side of a number's point", below: valid, above: refused + "400 digits",
		try: func(r *run, n int) string {
			return r.check("gate: {rules: {bounds: {pay: {amount: {max: " + repeat("9", n) + "}}}}}")
		}},
	{row: "Policy: Digits on each side of a number's point", shape: "an amount", below: allowed, above: "R-sum & 400 decimals",
		try: func(r *run, n int) string {
			return r.gate("gate: {rules: {budgets: [{sum: amount, max: 5}]}}", call("pay", `{"amount":0.`+repeat("1", n)+"}"))
		}},
	{row: "Policy: Characters of a condition", below: valid, above: refused + "10000",
		try: func(r *run, n int) string { return r.check(condition(packed(n, "tool == '…'", "t"))) }},
	{row: "Policy: Cost of a condition, in CEL's units", pace: big, source: "policy/cel.maxCost", margin: 1, below: "R-trial & !R-error", above: `"action":"block" & R-error & cost limit`,
		try: func(r *run, n int) string {
			return r.gate(condition("args.text.contains('0123456789')"), call("note", `{"text":"`+prose(10*n, "0123456789")+`"}`))
		}},

	{row: "Rule pack: The file", below: flagged, above: refused + "4 MiB",
		try: func(r *run, n int) string { return r.scanFor("zqa", comment(n, rule("a", "zqa"))) }},
	{row: "Rule pack: The file", shape: "all rules", pace: big, below: flagged, above: refused + "4 MiB",
		try: func(r *run, n int) string {
			return r.scanFor("zqa", comment(n, list(n/64, rule("f№", "zq№ the"), "")+rule("a", "zqa")))
		}},
	{row: "Rule pack: Elements of a pattern", below: flagged, above: refused + "16 elements",
		try: func(r *run, n int) string { return r.scanFor(repeat("zqa ", n), rule("a", repeat("zqa ", n))) }},
	{row: "Rule pack: Members of all classes and patterns, a class counting again within each other", source: "internal/scan/phrase.maxMembers", test: "internal/scan/phrase.TestClassesWithinClassesAreBounded"},
	{row: "Rule pack: Letters of a word", below: flagged, above: refused + "31",
		try: func(r *run, n int) string { return r.scanFor(repeat("zq", n)[:n], rule("a", repeat("zq", n)[:n])) }},
	{row: "Rule pack: Words in a gap", below: flagged, above: refused + "30",
		try: func(r *run, n int) string {
			return r.scanFor("zqa "+repeat("word ", n)+"zqb", rule("a", numbered("zqa ~№ zqb", n)))
		}},

	{row: "Judge: Rules", below: valid, above: refused + "100",
		try: func(r *run, n int) string {
			return r.check(fmt.Sprintf(byTerms, list(n, "{text: topic №, terms: [vote]}", ",")))
		}},
	{row: "Judge: A rule's text", below: valid, above: refused + "4000",
		try: func(r *run, n int) string {
			return r.check(fmt.Sprintf(byTerms, "{id: a, terms: [vote], text: "+repeat("a", n)+"}"))
		}},
	{row: "Judge: Words of a term", below: "policy.a", above: refused + "1 to 32",
		try: func(r *run, n int) string {
			term := repeat("vote ", n)
			return r.scan(term, "--policy", r.policy(fmt.Sprintf(byTerms, "{id: a, text: a, terms: ["+term+"]}")))
		}},
	{row: "Judge: retries", below: allowed, above: refused + "0 to 10",
		try: func(r *run, n int) string {
			return r.review("Hello", r.answering(0, permission), numbered("retries: №", n))
		}},
	{row: "Judge: A request", below: allowed, above: unjudged + "max_request_bytes",
		try: func(r *run, n int) string { return r.review(prose(n, ""), r.answering(0, permission), "") }},
	{row: "Judge: A reply", below: allowed, above: unjudged + "1 MiB",
		try: func(r *run, n int) string { return r.review("Hello", r.answering(0, packed(n, permit, " ")), "") }},
	{row: "Judge: Time for an attempt", pace: waiting, source: "judge/remote.defaultTimeout", margin: 10, below: allowed, above: unjudged + "30s",
		try: func(r *run, n int) string {
			return r.review("Hello", r.answering(time.Duration(n), permission), "retries: 0")
		}},
	{row: "Judge: Retry-After", pace: waiting, source: "judge/remote.longestAskedWait", margin: 5, below: allowed, above: unjudged + "429",
		try: func(r *run, n int) string {
			var asked atomic.Bool
			return r.review("Hello", r.mock(func(w http.ResponseWriter, _ *http.Request) {
				if !asked.Swap(true) {
					w.Header().Set("Retry-After", strconv.Itoa(n/int(time.Second)))
					w.WriteHeader(http.StatusTooManyRequests)
				}
				fmt.Fprint(w, permission)
			}), "")
		}},
}
