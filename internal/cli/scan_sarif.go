package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	// GitHub refuses a run with more results, or a rule with a longer description.
	maxSARIFResults     = 25000
	maxSARIFDescription = 1000

	levelError, levelWarning, levelNote = "error", "warning", "note"
)

type sarifText struct {
	Text string `json:"text"`
}

// sarifEntry is a result or, without a rule, a notification.
type sarifEntry struct {
	RuleID     string          `json:"ruleId,omitempty"`
	RuleIndex  *int            `json:"ruleIndex,omitempty"`
	Level      string          `json:"level"`
	Message    sarifText       `json:"message"`
	Locations  []sarifLocation `json:"locations,omitempty"`
	Properties map[string]any  `json:"properties,omitempty"`

	reason, advice string
}

type sarifLocation struct {
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   *sarifRegion  `json:"region,omitempty"`
	} `json:"physicalLocation"`
}

type sarifArtifact struct {
	URI  string `json:"uri"`
	Base string `json:"uriBaseId,omitempty"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

// sarifEscapes keeps text from becoming a link or a placeholder, which SARIF
// allows in plain messages, or markup in a viewer that renders them.
var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}", "<", "‹", ">", "›", "://", `:\[//\]`)

func sarifMessage(text string) sarifText {
	return sarifText{sarifEscapes.Replace(printable.Line(text))}
}

// sarifPlace is relative to the working folder for a path inside it.
func sarifPlace(path string, region *sarifRegion) []sarifLocation {
	var location sarifLocation
	location.Physical.Artifact, location.Physical.Region = artifactAt(path), region
	return []sarifLocation{location}
}

func artifactAt(path string) sarifArtifact {
	if path == stdinPath {
		return sarifArtifact{URI: "stdin"}
	}
	here, hereErr := filepath.Abs(".")
	if absolute, err := filepath.Abs(path); err == nil && hereErr == nil {
		if path, err = filepath.Rel(here, absolute); err != nil || !filepath.IsLocal(path) {
			file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
			return sarifArtifact{URI: file.String()}
		}
	}
	escaped := (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	// A colon would make what stands before it a scheme.
	return sarifArtifact{URI: strings.ReplaceAll(escaped, ":", "%3A"), Base: "%SRCROOT%"}
}

func sarifResults(path, text string, d *decision.Decision) []sarifEntry {
	level := levelError
	switch d.Action {
	case decision.Allow:
		return nil
	case decision.Flag:
		level = levelWarning
	}
	var offsets []int
	for _, f := range d.Detections {
		offsets = append(offsets, f.Evidence.Start, f.Evidence.End)
	}
	positions := textfile.Locate(text, offsets)
	results := make([]sarifEntry, len(d.Detections))
	for i, f := range d.Detections {
		start, end := positions[2*i], positions[2*i+1]
		region := &sarifRegion{StartLine: start.Line}
		if start != end {
			region = &sarifRegion{start.Line, start.Column, end.Line, end.Column}
		}
		message := cmp.Or(f.Reason, f.Rule)
		if f.Evidence.Excerpt != "" {
			message += `: "` + f.Evidence.Excerpt + `"`
		}
		if len(f.Evidence.Disguises) > 0 {
			message += "; under " + strings.Join(f.Evidence.Disguises, ", ") + `: "` + f.Evidence.Revealed + `"`
		}
		results[i] = sarifEntry{
			RuleID: f.Rule, Level: level, Message: sarifMessage(message), Locations: sarifPlace(path, region),
			Properties: map[string]any{"action": d.Action, "stage": d.Stage, "score": f.Score},
			reason:     cmp.Or(f.Reason, f.Rule), advice: f.Advice,
		}
	}
	return results
}

// sarifLog gathers a scan's one run.
type sarifLog struct {
	results, notifications []sarifEntry
}

func (l *sarifLog) add(r *scanReport) {
	l.results = append(l.results, r.results...)
	if r.note != "" {
		level := levelNote
		if r.failed > 0 {
			level = levelError
		}
		l.notifications = append(l.notifications, sarifEntry{Level: level, Message: sarifMessage(r.note), Locations: sarifPlace(r.path, nil)})
	}
}

func (l *sarifLog) write(std streams, successful bool) error {
	if extra := len(l.results) - maxSARIFResults; extra > 0 {
		slices.SortStableFunc(l.results, func(a, b sarifEntry) int { return strings.Compare(a.Level, b.Level) }) // errors first
		l.results = l.results[:maxSARIFResults]
		note := fmt.Sprintf("%s left out, since code scanning takes %d: scan fewer files, or use --json", count(extra, "detection"), maxSARIFResults)
		std.warn("%s", note)
		l.notifications = append(l.notifications, sarifEntry{Level: levelWarning, Message: sarifMessage(note)})
	}
	type object = map[string]any
	return writeJSON(std, object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{{
		"tool": object{"driver": object{
			"name": "Vouchgate", "version": version(), "informationUri": "https://github.com/vouchgate/vouchgate", "rules": l.indexRules(),
		}},
		"columnKind": "unicodeCodePoints",
		"results":    append([]sarifEntry{}, l.results...),
		"invocations": []object{{
			"executionSuccessful": successful, "toolExecutionNotifications": append([]sarifEntry{}, l.notifications...),
		}},
	}}})
}

// indexRules describes each rule that fired, and points its results at it.
func (l *sarifLog) indexRules() []map[string]any {
	const usualAdvice = "Read the text at this place. Remove it if it is an attack or a leak, or silence the rule in the policy if it is honest."
	rules, indexes := []map[string]any{}, map[string]*int{}
	for i := range l.results {
		r := &l.results[i]
		if indexes[r.RuleID] == nil {
			indexes[r.RuleID] = new(len(rules))
			description := sarifText{printable.Shorten(sarifMessage(r.reason).Text, maxSARIFDescription)}
			rules = append(rules, map[string]any{
				"id": r.RuleID, "shortDescription": description, "fullDescription": description,
				"help":       sarifMessage(cmp.Or(r.advice, usualAdvice)),
				"properties": map[string]any{"tags": []string{"security"}},
			})
		}
		r.RuleIndex = indexes[r.RuleID]
	}
	return rules
}
