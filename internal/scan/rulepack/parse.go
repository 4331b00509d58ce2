// Package rulepack reads and compiles rule packs. docs/rules.md specifies the
// format, which is line-based because every process reads the built-in packs at
// start-up and YAML takes many times as long.
package rulepack

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/scan/phrase"
)

// MaxSize is the largest pack, in bytes.
const MaxSize = 4 << 20

// The stages at which a rule can apply.
const (
	Input phrase.Groups = 1 << iota
	Context
	Output
)

// Stages holds them by name.
var Stages = map[string]phrase.Groups{"input": Input, "context": Context, "output": Output}

// Pack is one file of rules.
type Pack struct {
	Name  string
	Rules []*Rule
	// classes holds the lines of each class. Most processes never need their members.
	classes map[string][]string
	members func() map[string][]string
	// discussion holds the phrases that show a text to be about attacks.
	discussion []Line
	// excuses holds the honest uses of words that the pack's rules suspect.
	excuses []Line
}

// Line is the value on one line of a pack.
type Line struct {
	Number int
	Text   string
}

// Rule is one rule. Its family is the part of its id before the first dot.
type Rule struct {
	ID, Family, Reason string
	Score              float64
	Stages             phrase.Groups
	// Matches and Passes are texts that the rule must find and must leave alone.
	Matches, Passes []Line

	pack         *Pack
	line         int
	when, unless []Line
}

// Parse reads a pack. An error names the pack and the line.
func Parse(name, text string) (*Pack, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s: a rule pack holds at most %d MiB: split it", name, MaxSize>>20)
	}
	p := parser{pack: &Pack{Name: name, classes: map[string][]string{}}}
	p.pack.members = sync.OnceValue(p.pack.splitClasses)
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		keyword, value := line, ""
		if i := strings.IndexFunc(line, unicode.IsSpace); i >= 0 {
			keyword, value = line[:i], strings.TrimSpace(line[i:])
		}
		if err := p.line(keyword, Line{number, value}); err != nil {
			return nil, p.pack.errorAt(number, err)
		}
	}
	if !p.versioned {
		return nil, p.pack.errorAt(1, errNoVersion)
	}
	for _, r := range p.pack.Rules {
		if r.Score == 0 || r.Reason == "" || len(r.when) == 0 {
			return nil, p.pack.errorAt(r.line, fmt.Errorf("the rule %s needs a score, a reason and at least one when", r.ID))
		}
	}
	return p.pack, nil
}

// Error is a fault at a line of a pack.
type Error struct {
	Pack  string
	Line  int
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.Pack, e.Line, e.Cause) }

func (p *Pack) errorAt(line int, err error) error { return &Error{p.Name, line, err} }

var errNoVersion = errors.New(`a rule pack starts with the line "version 1"`)

type parser struct {
	pack      *Pack
	rule      *Rule
	versioned bool
}

func (p *parser) line(keyword string, value Line) error {
	switch {
	case keyword == "version" && value.Text != "1":
		return fmt.Errorf("this release reads rule packs of version 1, not %q", value.Text)
	case keyword == "version":
		p.versioned = true
	case !p.versioned:
		return errNoVersion
	case value.Text == "":
		return fmt.Errorf("%q needs a value after it", keyword)
	case keyword == "words":
		return p.words(value.Text)
	case keyword == "discussion":
		p.pack.discussion = append(p.pack.discussion, value)
	case keyword == "excuse":
		p.pack.excuses = append(p.pack.excuses, value)
	case keyword == "rule":
		return p.startRule(value)
	case p.rule == nil:
		return fmt.Errorf("%q is not understood before the first rule: use words, discussion, excuse or rule", keyword)
	default:
		return p.rule.set(keyword, value)
	}
	return nil
}

func (p *parser) words(value string) error {
	name, list, ok := strings.Cut(value, ":")
	if name = strings.TrimSpace(name); !ok || !isName(name) || name == "email" {
		return errors.New(`write a class as "words NAME: word, stem*, several words, @other-class", with a name other than email`)
	}
	p.pack.classes[name] = append(p.pack.classes[name], list)
	return nil
}

// splitClasses returns the members of each class.
func (p *Pack) splitClasses() map[string][]string {
	classes := map[string][]string{}
	for name, lists := range p.classes {
		for member := range strings.SplitSeq(strings.Join(lists, ","), ",") {
			if member = strings.TrimSpace(member); member != "" {
				classes[name] = append(classes[name], member)
			}
		}
	}
	return classes
}

func (p *parser) startRule(id Line) error {
	family, _, ok := strings.Cut(id.Text, ".")
	if !ok || family == "" || !isName(id.Text) {
		return fmt.Errorf("%q: a rule's id is FAMILY.NAME, in lower-case letters, digits, hyphens and dots", id.Text)
	}
	p.rule = &Rule{ID: id.Text, Family: family, Stages: Input | Context, pack: p.pack, line: id.Number}
	p.pack.Rules = append(p.pack.Rules, p.rule)
	return nil
}

func isName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '.'
	})
}

func (r *Rule) set(keyword string, value Line) error {
	switch keyword {
	case "score":
		score, err := strconv.ParseFloat(value.Text, 64)
		if inRange := score > 0 && score <= 1; err != nil || !inRange {
			return fmt.Errorf("the score %q is not a number above 0 and at most 1, such as 0.85", value.Text)
		}
		r.Score = score
	case "reason":
		r.Reason = value.Text
	case "stages":
		r.Stages = 0
		for name := range strings.FieldsSeq(strings.ReplaceAll(value.Text, ",", " ")) {
			if Stages[name] == 0 {
				return fmt.Errorf("%q is not a stage: use input, context or output", name)
			}
			r.Stages |= Stages[name]
		}
	case "when":
		r.when = append(r.when, value)
	case "unless":
		r.unless = append(r.unless, value)
	case "match":
		r.Matches = append(r.Matches, value)
	case "pass":
		r.Passes = append(r.Passes, value)
	default:
		return fmt.Errorf("%q is not understood in a rule: use score, reason, stages, when, unless, match or pass", keyword)
	}
	return nil
}
