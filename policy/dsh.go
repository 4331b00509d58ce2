package policy

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/vouchgate/vouchgate/gate"
)

// dshPolicy is the policy of dsh-action-guard.
type dshPolicy struct {
	AllowTools    []string                                `json:"allowTools"`
	DenyArgKeys   map[string][]string                     `json:"denyArgKeys"`
	DenyArgEquals map[string]map[string][]json.RawMessage `json:"denyArgEquals"`
	ArgBounds     map[string]map[string][]json.Number     `json:"argBounds"`
}

// dshConfig is that plug-in's whole configuration. Its ledger has another format,
// so the path is read and never written to.
type dshConfig struct {
	Policy dshPolicy `json:"policy"`
	Ledger struct {
		Path string `json:"path"`
	} `json:"ledger"`
}

// isDSH reports whether a file has no version and some key of those formats.
func isDSH(root *node) bool {
	keys := append(keysOf(reflect.TypeFor[dshPolicy]()), "policy")
	return root.child("version") == nil && slices.ContainsFunc(keys, func(key string) bool { return root.child(key) != nil })
}

func buildDSH(root *node) (*Policy, error) {
	var config dshConfig
	section, target := root, any(&config.Policy)
	if wrapped := root.child("policy"); wrapped != nil {
		section, target = wrapped, &config
	}
	if err := decode(root, reflect.ValueOf(target).Elem()); err != nil {
		return nil, err
	}
	if err := checkAllowList(section.child("allowTools")); err != nil {
		return nil, err
	}
	for _, tool := range cmp.Or(section.child("argBounds"), new(node)).children {
		for _, pair := range tool.children {
			if len(pair.children) != 2 {
				return nil, faultAt(pair.at, "the bounds of %s need two numbers: write [lowest, highest]", quote(pair.key))
			}
		}
	}
	p := &Policy{Gate: config.Policy.gate()}
	if err := p.Gate.Validate(); err != nil {
		return nil, place(section, err, func(part dshPolicy) error { return part.gate().Validate() })
	}
	return p, nil
}

func (d dshPolicy) gate() gate.Config {
	rules := gate.Rules{AllowTools: d.AllowTools, DenyKeys: d.DenyArgKeys, DenyValues: d.DenyArgEquals}
	if d.ArgBounds != nil {
		rules.Bounds = map[string]map[string]gate.Bounds{}
	}
	for tool, pairs := range d.ArgBounds {
		rules.Bounds[tool] = map[string]gate.Bounds{}
		for path, pair := range pairs {
			if len(pair) == 2 {
				rules.Bounds[tool][path] = gate.Bounds{Min: pair[0], Max: pair[1]}
			}
		}
	}
	return gate.Config{Rules: rules}
}
