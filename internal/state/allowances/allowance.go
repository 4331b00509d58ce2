// Package allowances keeps what a person has allowed for good, in one file under VOUCHGATE_HOME.
//
// The file has a JSON object on each line, with a tag under the sessions' key. A line whose tag
// does not fit allows nothing, so that writing to the file is not enough to add one.
package allowances

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// The limits of one allowance, and of their number.
const maxValues, maxTextBytes, maxAllowances = 64, 4096, 1000

// Allowance is one as it is kept.
type Allowance struct {
	gate.Allowance
	// Project, unless it is empty, limits it to sessions whose project lies in this folder.
	Project string    `json:"project,omitempty"`
	Added   time.Time `json:"added,omitzero"`
}

// Named returns the allowance with its id, which is the same for all that allow the same.
func (a Allowance) Named() Allowance {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t %t %t", a.Project, a.Tool, slices.Sorted(slices.Values(a.Values)), a.Exact, a.Unasked, a.Run))
	a.ID = fmt.Sprintf("A-%X", sum[:4])
	return a
}

// Validate refuses an allowance that would allow nothing, or that cannot be recorded.
func (a *Allowance) Validate() error {
	texts := append([]string{a.Tool, a.Project}, a.Values...)
	switch {
	case len(a.Values) == 0 && (!a.Unasked || a.Tool == ""):
		return errors.New("name a value to allow, or give both --tool and --unasked")
	case slices.ContainsFunc(a.Values, func(value string) bool { return strings.TrimSpace(value) == "" }):
		return errors.New("a value is empty: check the command's quotes and variables")
	case len(a.Values) > maxValues || slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxTextBytes }):
		return fmt.Errorf("an allowance has at most %d values, of %d bytes each: allow their domain or folder", maxValues, maxTextBytes)
	case slices.ContainsFunc(texts, func(text string) bool { return secret.MaskAll(text, secret.Credential) != text }):
		return errors.New("a value holds a credential, which no allowance lets leave: give it without that")
	}
	return nil
}

// ProjectOf returns the one name of a folder that is given by its full path.
func ProjectOf(folder string) string {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return resolved
	}
	return filepath.Clean(folder)
}

// holdsIn reports whether the allowance is for a project, which is "" if there is none.
func (a *Allowance) holdsIn(project string) bool {
	below, err := filepath.Rel(a.Project, project)
	return a.Project == "" || project != "" && err == nil && filepath.IsLocal(below)
}

// Effect says all that the allowance allows, in a sentence that is safe to print.
func (a *Allowance) Effect() string {
	tool, where := "any tool", "in every project"
	if a.Tool != "" {
		tool = quoted(a.Tool)
	}
	if a.Project != "" {
		where = "in the project " + quoted(a.Project)
	}
	if len(a.Values) == 0 {
		return fmt.Sprintf("Lets the agent call %s without a request for it, %s. Its destinations are still checked.", tool, where)
	}
	var values []string
	for _, value := range a.Values {
		values = append(values, a.coverage(value))
	}
	conditions := "whoever chose it"
	if a.Unasked {
		conditions += " and even without a request for the call"
	}
	verb := "use"
	if a.Run {
		verb = "use, and run code from,"
	}
	return fmt.Sprintf("Lets %s %s %s, %s, %s.", tool, verb, strings.Join(values, " and "), conditions, where)
}

// coverage says what else an entry of an allow list stands for.
func (a *Allowance) coverage(value string) string {
	switch {
	case a.Exact:
	case strings.HasPrefix(value, "@") && strings.Contains(value, "."):
		return "any address at " + quoted(value[1:])
	case strings.HasPrefix(value, "*."):
		return "any host below " + quoted(value[2:])
	case strings.ContainsAny(value, `/\`) || strings.ContainsAny(value, ".:") && !strings.Contains(value, "@"):
		return quoted(value) + " with any link or file below it"
	}
	return quoted(value)
}

func quoted(text string) string {
	const mostShown = 200
	return printable.Quoted(text, mostShown)
}
