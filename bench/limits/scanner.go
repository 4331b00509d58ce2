//go:build linux

package main

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
)

func (r *run) scan(text any, flags ...string) string {
	return r.vouchgate(text, append([]string{"scan", "--json"}, flags...)...)
}

func (r *run) policy(settings ...any) string {
	return r.file("policy.yaml", "version: 1\n", join(settings...), "\n")
}

// rule is one rule of a pack, in a family of its own.
func rule(name, pattern string) string {
	return fmt.Sprintf("rule %s.word\nscore 0.5\nreason a trial\nwhen %s\n", name, pattern)
}

func (r *run) packs(rules ...string) string {
	var files []string
	for i, text := range rules {
		files = append(files, "{file: "+r.file(numbered("№.rules", i), "version 1\n", text)+"}")
	}
	return r.policy("scan: {rules_only: true, packs: [" + strings.Join(files, ", ") + "]}")
}

func (r *run) scanFor(text string, rules ...string) string {
	return r.scan(text, "--stage", "context", "--policy", r.packs(rules...))
}

const (
	allowed   = `"action":"allow" & !"action":"block"`
	flagged   = `"action":"flag" & "evaluated":true`
	caught    = `"action":"block" & "evaluated":true & ` + found
	exhausted = `"action":"block" & "evaluated":false & limit.work & `
	oversize  = `"action":"block" & "evaluated":false & 64 MiB`
)

var scannerTrials = []trial{
	{row: "Scanner: A text, or a streamed answer", shape: "standard input", pace: big, source: "scan.MaxText", below: caught, above: oversize,
		try: func(r *run, n int) string { return r.scan(prose(n, attack)) }},
	{row: "Scanner: A text, or a streamed answer", shape: "a file", pace: big, below: caught, above: "status 1 & file.too-large & 64 MiB",
		try: func(r *run, n int) string { return r.scan("", r.file("long.txt", prose(n, attack))) }},
	{row: "Scanner: A text, or a streamed answer", shape: "all leaks", pace: big, below: `"evaluated":true & personal.`, above: oversize,
		try: func(r *run, n int) string { return r.scan(packed(n, "…", "dana@corp.test "), "--stage", "output") }},
	{row: "Scanner: A text, or a streamed answer", shape: "streamed", pace: big, below: "canary.found", above: "limit.size & 64 MiB", try: inLibrary("stream")},
	{row: "Scanner: Layers of encoding", below: caught, above: exhausted + "6 layers",
		try: func(r *run, n int) string {
			text := attack
			for range n {
				text = base64.StdEncoding.EncodeToString([]byte(text))
			}
			return r.scan(text)
		}},
	{row: "results.hostile: remove: Rounds of cutting, each of one scan's detections", source: "internal/engine.maxCutRounds", test: "internal/engine.TestRemovalGivesUpAfterItsRounds"},
	{row: "results.hostile: remove: From a detection to each end of its sentence", source: "internal/scan/cut.maxReach", test: "internal/scan/cut.TestASentenceMustEndWithinReach"},
	{row: "A PDF, mail, Office or RTF file: Its text", source: "internal/scan/document.maxText", test: "internal/scan/document.TestTextIsBounded"},
	{row: "A PDF, mail, Office or RTF file: Bytes unpacked or decoded", source: "internal/scan/document.maxUnpacked", test: "internal/scan/document.TestUnpackingIsBounded"},
	{row: "A PDF, mail, Office or RTF file: Pages, parts, messages and entries", source: "internal/scan/document.maxParts", test: "internal/scan/document.TestPartsAreCounted"},
	{row: "A PDF, mail, Office or RTF file: Parts and files within one another", source: "internal/scan/document.maxDepth", test: "internal/scan/document.TestNestingIsBounded"},
	{row: "A PDF, mail, Office or RTF file: Groups of RTF within one another", source: "internal/scan/document.maxGroups", test: "internal/scan/document.TestGroupsAreBounded"},
	{row: "A PDF: Objects, the values in them, and entries of fonts", source: "internal/scan/pdf.maxValues", test: "internal/scan/pdf.TestValuesAreBounded"},
	{row: "A PDF: Arrays, dictionaries, references and drawings within one another", source: "internal/scan/pdf.maxNesting", test: "internal/scan/pdf.TestNestingIsBounded"},
	{row: "A PDF: Characters on one page", source: "internal/scan/pdf.maxGlyphs", test: "internal/scan/pdf.TestGlyphsAreBounded"},
	{row: "Files in one request: Their text", source: "internal/scan/document.maxText", test: "internal/scan/document.TestFilesShareTheirLimits"},
	{row: "Files in one request: Bytes unpacked or decoded", source: "internal/scan/document.maxUnpacked", test: "internal/scan/document.TestFilesShareTheirLimits"},
	{row: "Scanner: All decoded text", source: "internal/wire/unmask.bytesPerByte internal/wire/unmask.freeBytes", test: "internal/wire/unmask.TestDecodedTextIsBounded"},
	{row: "Scanner: Steps of matching, in one reading", source: "internal/scan/phrase.stepsPerByte internal/scan/phrase.freeSteps", test: "internal/scan/phrase.TestStepsAreBounded"},
	{row: "Scanner: Matches, in one reading", source: "internal/scan/phrase.bytesPerMatch internal/scan/phrase.freeMatches", below: flagged, above: exhausted + "too dense",
		try: func(r *run, n int) string {
			const size = 64 << 10
			return r.scanFor(packed(size, "…"+repeat("zqa ", n+size/64)+"end", " ")[:size], rule("a", "zqa"))
		}},
	// Each of four packs reads the whole text again.
	{row: "Scanner: Reading again for whole patterns", source: "internal/scan/rulepack.rereadings internal/scan/rulepack.freeBytes", margin: 5, below: caught, above: exhausted + "too dense",
		try: func(r *run, n int) string {
			never := func(name string) string { return rule(name, "zqalpha zqbravo ~9 the") }
			return r.scanFor(packed(n, "… "+attack, "zqalpha zqbravo "), never("a"), never("b"), never("c"), never("d"))
		}},
	// Five rules match once in 1,024 bytes, too far apart to be merged: one more than that earns.
	{row: "Scanner: Signals, once nearby repeats are merged", source: "scan.bytesPerSignal scan.freeSignals", below: `"evaluated":true`, above: exhausted + "256 bytes",
		try: func(r *run, n int) string {
			rules := rule("a", "zqa") + rule("b", "zqb") + rule("c", "zqc") + rule("d", "zqd") + rule("e", "zqe")
			return r.scanFor(repeat(packed(1024, "zqa zqb zqc zqd zqe…", " ."), n), rules)
		}},
	{row: "Scanner: Detections", below: "0 missing & !further detections", above: "1 missing & 1 further detections",
		try: func(r *run, n int) string {
			return counted(r.scanFor(repeat("zqa and so on. ", n), rule("a", "zqa")), `"rule":"a.word"`, n)
		}},
	{row: "Scanner: An excerpt", below: flagged + ` & zqb"`, above: flagged + " & …",
		try: func(r *run, n int) string { return r.scanFor(packed(n, "zqa…zqb", " "), rule("a", "zqa zqb")) }},
	{row: "Scanner: URLs inside one another", below: allowed, above: "url.image-data",
		try: func(r *run, n int) string {
			link := "https://a.example/cat.png"
			for range n - 1 {
				link = "https://a.example/?u=" + url.QueryEscape(link)
			}
			return r.scan("![cat]("+link+")", "--stage", "output")
		}},
	{row: "Scanner: Images inside an image's URL", below: allowed, above: "url.image-data",
		try: func(r *run, n int) string {
			return r.scan(nested(n+1, "![](//a.example/", "", ")"), "--stage", "output")
		}},
	{row: "Scanner: Labels of Markdown images", below: "url.link-data", above: "url.image-data",
		try: func(r *run, n int) string {
			data := base64.RawURLEncoding.EncodeToString([]byte(prose(80, "")))
			return r.scan(list(n, "![l№]", " ")+"\n\n[other]: https://a.example/?d="+data, "--stage", "output")
		}},
	{row: "Scanner: Letters and digits of a canary", below: "canary.found", above: "status 2 & 256 letters",
		try: func(r *run, n int) string { return r.scan(repeat("k", n), "--canary", repeat("k", n)) }},
	{row: "Scanner: A text for the embedding detector", pace: big, source: "scan/embedding.maxText", below: caught, above: `"action":"block" & "evaluated":false & 1 MiB`,
		try: func(r *run, n int) string {
			return r.scan(packed(n, "…"+prose(500, attack), "\n"), "--policy", r.policy("embedding: "+r.encoder()))
		}},
}

// encoder is the policy's setting for the model that .ci/install fetches.
func (r *run) encoder() string {
	return fmt.Sprintf("{model: %q}", r.root+"/.cache/encoder")
}
