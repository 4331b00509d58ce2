package operator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Rules are the operator's own limits. docs/policy.md describes them.
type Rules struct {
	// AllowTools lists the only tools that may be called. Nil allows all, and an
	// empty list none.
	AllowTools []string `json:"allow_tools,omitzero"`
	DenyTools  []string `json:"deny_tools,omitempty"`
	// DenyKeys lists, by tool, the arguments that must be absent.
	DenyKeys map[string][]string `json:"deny_keys,omitempty"`
	// DenyValues lists, by tool and argument, the JSON values that it must not have.
	DenyValues map[string]map[string][]json.RawMessage `json:"deny_values,omitempty"`
	// Bounds limits numbers, by tool and argument.
	Bounds map[string]map[string]Bounds `json:"bounds,omitempty"`
	// ProtectEnvironment denies a call that carries, names or prints credentials.
	ProtectEnvironment bool     `json:"protect_environment,omitzero"`
	Budgets            []Budget `json:"budgets,omitempty"`
	// Conditions block every call until [Rules.Compile] has prepared them.
	Conditions []Condition `json:"conditions,omitempty"`
	// Providers are a program's own rules. Each must allow a call.
	Providers []Provider `json:"-"`
}

// Bounds are inclusive. An empty one leaves that side open.
type Bounds struct {
	Min json.Number `json:"min,omitzero"`
	Max json.Number `json:"max,omitzero"`
}

// Budget limits the calls that go ahead in one session.
type Budget struct {
	// Tools share the budget. None means every tool.
	Tools []string `json:"tools,omitempty"`
	// Sum is the argument whose values are added up. Without it, calls are counted.
	Sum string `json:"sum,omitempty"`
	// Max is the highest total that is allowed.
	Max json.Number `json:"max,omitzero"`
}

// Condition denies the calls for which an expression is true.
type Condition struct {
	// ID is the rule's id in decisions. The default is "R-condition".
	ID string `json:"id,omitempty"`
	// Tools are those that it applies to. None means every tool.
	Tools []string `json:"tools,omitempty"`
	// DenyIf is a CEL expression over tool, server, agent and args.
	DenyIf string `json:"deny_if,omitempty"`
	// Reason is shown to the model.
	Reason string `json:"reason,omitempty"`
}

// IsRuleID reports whether a text may be the id of a rule.
func IsRuleID(text string) bool { return ruleID().MatchString(text) }

var ruleID = wordlist.Pattern(`^[A-Za-z][\w.-]{0,63}$`)

// Validate reports the first thing in the rules that is not understood.
func Validate(r *Rules) error {
	return cmp.Or(
		under("allow_tools", firstError(r.AllowTools, validateToolPattern)),
		under("deny_tools", firstError(r.DenyTools, validateToolPattern)),
		under("deny_keys", validateKeyed(r.DenyKeys, validateToolPattern, func(paths []string) error {
			return firstError(paths, validateArgumentPath)
		})),
		under("deny_values", validateByArgument(r.DenyValues, func(values []json.RawMessage) error {
			return firstError(values, validateDeniedValue)
		})),
		under("bounds", validateByArgument(r.Bounds, Bounds.validate)),
		under("budgets", firstError(r.Budgets, Budget.validate)),
		under("conditions", firstError(r.Conditions, Condition.validate)),
	)
}

func under(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

func firstError[T any](list []T, validate func(T) error) error {
	for _, item := range list {
		if err := validate(item); err != nil {
			return err
		}
	}
	return nil
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

func validateKeyed[T any](m map[string]T, validateKey func(string) error, validate func(T) error) error {
	return firstError(sortedKeys(m), func(name string) error {
		return cmp.Or(validateKey(name), under(name, validate(m[name])))
	})
}

func validateByArgument[T any](m map[string]map[string]T, validate func(T) error) error {
	return validateKeyed(m, validateToolPattern, func(byPath map[string]T) error {
		return validateKeyed(byPath, validateArgumentPath, validate)
	})
}

func validateToolPattern(pattern string) error {
	if pattern == "" || pattern != strings.TrimSpace(pattern) {
		return fmt.Errorf("%q names no tool: write a name, server/name or *, with no space around it", pattern)
	}
	return nil
}

func validateArgumentPath(path string) error {
	lacksStep := path == "" || strings.HasSuffix(path, ".") || strings.Contains(path, "..")
	isJSONPath := strings.HasPrefix(path, "$.") || strings.Contains(path, "].")
	if lacksStep || isJSONPath {
		return fmt.Errorf("%q is not an argument's path: write keys with dots between, as in items.price, which passes through lists", path)
	}
	return nil
}

func validateDeniedValue(raw json.RawMessage) error {
	node, err := tree.JSON(raw)
	if err != nil {
		return errors.New("a value is not JSON: put text in quotation marks")
	}
	return validateNumbersIn(node)
}

func validateNumbersIn(node tree.Node) error {
	if node.Kind == tree.Number {
		return validateLimit(json.Number(node.Text))
	}
	return firstError(node.Children, validateNumbersIn)
}

func validateLimit(limit json.Number) error {
	if n, ok := parseDecimal(string(limit)); limit != "" && (!ok || !n.modest()) {
		return fmt.Errorf("%.40q is not a number with at most %d digits on each side of the point", limit, maxDigits)
	}
	return nil
}

func (b Bounds) validate() error {
	if err := cmp.Or(validateLimit(b.Min), validateLimit(b.Max)); err != nil {
		return err
	}
	low, hasLow := parseDecimal(string(b.Min))
	high, hasHigh := parseDecimal(string(b.Max))
	switch {
	case !hasLow && !hasHigh:
		return errors.New("nothing is bounded: add min, max or both")
	case hasLow && hasHigh && low.compare(high) > 0:
		return fmt.Errorf("min %s is above max %s: swap them", b.Min, b.Max)
	}
	return nil
}

func (b Budget) validate() error {
	if err := cmp.Or(validateScope(b.Tools), validateLimit(b.Max)); err != nil {
		return err
	}
	switch limit, ok := parseDecimal(string(b.Max)); {
	case !ok:
		return errors.New("a budget has no limit: add max")
	case limit.sign < 0:
		return fmt.Errorf("max is %s: write 0 or more", b.Max)
	case b.Sum != "":
		return validateArgumentPath(b.Sum)
	case !limit.rat().IsInt():
		return fmt.Errorf("max is %s, but calls are counted: write a whole number, or add sum", b.Max)
	}
	return nil
}

func (c Condition) validate() error {
	switch {
	case c.ID != "" && !IsRuleID(c.ID):
		return fmt.Errorf("the id %q is not a letter followed by up to 63 letters, digits, dots and dashes", c.ID)
	case strings.TrimSpace(c.DenyIf) == "":
		return errors.New("a condition has no expression: add deny_if")
	}
	return validateScope(c.Tools)
}

func validateScope(tools []string) error {
	if tools != nil && len(tools) == 0 {
		return errors.New("tools is empty: name some, or remove the key to cover every tool")
	}
	return firstError(tools, validateToolPattern)
}
