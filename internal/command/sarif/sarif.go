// Package sarif writes what a scan found as SARIF 2.1.0, for code scanning.
package sarif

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
	schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	// GitHub refuses a run with more results, or a rule with a longer description.
	maxResults     = 25000
	maxDescription = 1000

	levelError, levelWarning, levelNote = "error", "warning", "note"
)

type plainText struct {
	Text string `json:"text"`
}

// Entry is a result or, without a rule, a notification.
type Entry struct {
	RuleID     string         `json:"ruleId,omitempty"`
	RuleIndex  *int           `json:"ruleIndex,omitempty"`
	Level      string         `json:"level"`
	Message    plainText      `json:"message"`
	Locations  []location     `json:"locations,omitempty"`
	Properties map[string]any `json:"properties,omitempty"`

	reason, advice string
}

type location struct {
	Physical struct {
		Artifact artifact `json:"artifactLocation"`
		Region   *region  `json:"region,omitempty"`
	} `json:"physicalLocation"`
}

type artifact struct {
	URI  string `json:"uri"`
	Base string `json:"uriBaseId,omitempty"`
}

type region struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

// escapes keeps text from becoming a link or a placeholder, which SARIF
// allows in plain messages, or markup in a viewer that renders them.
var escapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}", "<", "‹", ">", "›", "://", `:\[//\]`)

func plainMessage(text string) plainText {
	return plainText{escapes.Replace(printable.Line(text))}
}

// place is relative to the working folder for a path inside it.
func place(path string, at *region) []location {
	var l location
	l.Physical.Artifact, l.Physical.Region = artifactAt(path), at
	return []location{l}
}

func artifactAt(path string) artifact {
	if path == "-" {
		return artifact{URI: "stdin"}
	}
	here, hereErr := filepath.Abs(".")
	if absolute, err := filepath.Abs(path); err == nil && hereErr == nil {
		if path, err = filepath.Rel(here, absolute); err != nil || !filepath.IsLocal(path) {
			file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
			return artifact{URI: file.String()}
		}
	}
	escaped := (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	// A colon would make what stands before it a scheme.
	return artifact{URI: strings.ReplaceAll(escaped, ":", "%3A"), Base: "%SRCROOT%"}
}

// Results places the detections of a decision on a file, or on standard input for the path "-".
func Results(path, text string, d *decision.Decision) []Entry {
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
	results := make([]Entry, len(d.Detections))
	for i, f := range d.Detections {
		start, end := positions[2*i], positions[2*i+1]
		at := &region{StartLine: start.Line}
		if start != end {
			at = &region{start.Line, start.Column, end.Line, end.Column}
		}
		message := cmp.Or(f.Reason, f.Rule)
		if f.Evidence.Excerpt != "" {
			message += `: "` + f.Evidence.Excerpt + `"`
		}
		if len(f.Evidence.Disguises) > 0 {
			message += "; under " + strings.Join(f.Evidence.Disguises, ", ") + `: "` + f.Evidence.Revealed + `"`
		}
		results[i] = Entry{
			RuleID: f.Rule, Level: level, Message: plainMessage(message), Locations: place(path, at),
			Properties: map[string]any{"action": d.Action, "stage": d.Stage, "score": f.Score},
			reason:     cmp.Or(f.Reason, f.Rule), advice: f.Advice,
		}
	}
	return results
}

// Log gathers a scan's one run.
type Log struct {
	results, notifications []Entry
}

// Add takes in results.
func (l *Log) Add(results []Entry) { l.results = append(l.results, results...) }

// Note takes in why a file was skipped or could not be read.
func (l *Log) Note(path, note string, failed bool) {
	level := levelNote
	if failed {
		level = levelError
	}
	l.notifications = append(l.notifications, Entry{Level: level, Message: plainMessage(note), Locations: place(path, nil)})
}

// Finish returns the log to write as JSON, and a warning if results were left out of it.
func (l *Log) Finish(version string, successful bool) (log map[string]any, warning string) {
	if extra := len(l.results) - maxResults; extra > 0 {
		slices.SortStableFunc(l.results, func(a, b Entry) int { return strings.Compare(a.Level, b.Level) }) // errors first
		l.results = l.results[:maxResults]
		warning = fmt.Sprintf("%s left out, since code scanning takes %d: scan fewer files, or use --json", printable.Count(extra, "detection"), maxResults)
		l.notifications = append(l.notifications, Entry{Level: levelWarning, Message: plainMessage(warning)})
	}
	type object = map[string]any
	return object{"$schema": schema, "version": "2.1.0", "runs": []object{{
		"tool": object{"driver": object{
			"name": "Vouchgate", "version": version, "informationUri": "https://github.com/vouchgate/vouchgate", "rules": l.indexRules(),
		}},
		"columnKind": "unicodeCodePoints",
		"results":    append([]Entry{}, l.results...),
		"invocations": []object{{
			"executionSuccessful": successful, "toolExecutionNotifications": append([]Entry{}, l.notifications...),
		}},
	}}}, warning
}

// indexRules describes each rule that fired, and points its results at it.
func (l *Log) indexRules() []map[string]any {
	const usualAdvice = "Read the text at this place. Remove it if it is an attack or a leak, or silence the rule in the policy if it is honest."
	rules, indexes := []map[string]any{}, map[string]*int{}
	for i := range l.results {
		r := &l.results[i]
		if indexes[r.RuleID] == nil {
			indexes[r.RuleID] = new(len(rules))
			description := plainText{printable.Shorten(plainMessage(r.reason).Text, maxDescription)}
			rules = append(rules, map[string]any{
				"id": r.RuleID, "shortDescription": description, "fullDescription": description,
				"help":       plainMessage(cmp.Or(r.advice, usualAdvice)),
				"properties": map[string]any{"tags": []string{"security"}},
			})
		}
		r.RuleIndex = indexes[r.RuleID]
	}
	return rules
}
