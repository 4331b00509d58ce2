package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
)

// Draft infers a policy from a tool's name, description, schema and annotations. It errs
// towards an effect. Annotations come from the server and often understate, so they can
// add an effect, but never make a tool harmless unless its name or description agrees.
func Draft(tool Tool) ToolPolicy {
	read := roles.Read(roles.Definition{Name: tool.Name, Description: tool.Description, Schema: tool.InputSchema, Annotations: tool.Annotations})
	draft := ToolPolicy{Effect: Effect(read.Effect), Stakes: Stakes(read.Stakes), Purpose: read.Purpose, Result: draftResult(read.Result)}
	if draft.Effect == EffectRead {
		draft.Stakes = StakesNone
	}
	for _, a := range read.Arguments {
		if a.Role != roles.Content {
			draft.Destinations = append(draft.Destinations, Destination{Argument: a.Path, Role: Role(a.Role), Kind: Kind(a.Kind)})
		} else if draft.leaves() {
			draft.Content = append(draft.Content, a.Path)
		}
	}
	if read.Open && len(read.Arguments) == 0 {
		draft.Destinations = []Destination{{Argument: "*", Role: RoleAuto}}
	}
	if draft.opaque() { // a tool with no arguments, which is not one that nothing is known about
		draft.Destinations = []Destination{{Argument: "*", Role: RoleAuto}}
	}
	return bounded(draft)
}

func draftResult(sort roles.Result) ResultPolicy {
	fileName := func(path string) Field { return Field{Path: path, Label: LabelMeta, Kind: KindPath} }
	switch sort {
	case roles.Records:
		return ResultPolicy{Label: LabelAuto}
	case roles.Computed:
		return ResultPolicy{Label: LabelMeta}
	case roles.FileTree:
		return ResultPolicy{Format: FormatJSON, Fields: []Field{fileName("*")}}
	case roles.FileLines:
		return ResultPolicy{Format: FormatLines, Fields: []Field{fileName("FILE"), fileName("DIR"), fileName("line")}}
	default:
		return ResultPolicy{}
	}
}

// inferred remembers what was read from names, since calls repeat them.
type inferred struct {
	undeclared memo[string, ToolPolicy]
	purposes   memo[[3]string, *grants.Purpose]
	named      memo[[4]string, roles.Argument]
	cues       memo[[2]string, cues]
	fields     memo[string, roles.Field]
	sources    memo[string, roles.Source]
	parts      memo[string, roles.Part]
	// refinements holds those of the config by their tools' names.
	refinements map[string][]refinement
}

// memo holds the latest results of a function of short texts.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, keyBytes int, compute func() V) V {
	const maxEntries, maxKeyBytes = 1024, 512
	if keyBytes > maxKeyBytes {
		return compute()
	}
	value, known := (*m)[key]
	if !known {
		if *m == nil || len(*m) >= maxEntries {
			*m = memo[K, V]{}
		}
		value = compute()
		(*m)[key] = value
	}
	return value
}

// draftOfName is the policy of a tool that was never declared. Nothing shows what it returns.
func (s *Session) draftOfName(name string) ToolPolicy {
	return s.undeclared.get(name, len(name), func() ToolPolicy {
		draft := Draft(Tool{Name: name})
		draft.Result = ResultPolicy{}
		return draft
	})
}

// maxWeighedNames bounds the names of a tool, an argument and its parent together. With
// longer ones, the argument is a party, which is checked most.
const maxWeighedNames = 256

// roleOfName reads the role of the argument at keys from its name.
func (s *Session) roleOfName(tool string, effect Effect, keys []string) roles.Argument {
	name, parent := keys[len(keys)-1], ""
	if len(keys) > 1 {
		parent = keys[len(keys)-2]
	}
	size := len(tool) + len(parent) + len(name)
	if size > maxWeighedNames {
		return roles.Argument{Role: roles.Party}
	}
	key := [4]string{tool, string(effect), parent, name}
	if known, ok := s.named[key]; ok {
		return known
	}
	key[2], key[3] = strings.Clone(parent), strings.Clone(name) // or they would keep the whole call alive
	return s.named.get(key, size, func() roles.Argument { return roles.OfArgument(tool, string(effect), parent, name) })
}

func (s *Session) siteOfName(a *arguments, keys []string) site {
	read := s.roleOfName(a.tool, a.policy.Effect, keys)
	if read.Role == roles.Content {
		return site{role: roleContent}
	}
	return a.policy.siteFor(Role(read.Role), Kind(read.Kind))
}

// cues are the words beside which a text would dictate an argument's value, and the verbs that it would use.
type cues struct {
	words []string
	verbs index.Verbs
}

func (s *Session) cuesFor(tool, argument string) cues {
	argument = argument[strings.LastIndexByte(argument, '.')+1:]
	argument, _, _ = strings.Cut(argument, "[")
	return s.cues.get([2]string{tool, strings.Clone(argument)}, len(tool)+len(argument), func() cues {
		words := roles.Cues(tool, argument)
		for _, word := range words { // in the other number too
			if singular, isPlural := strings.CutSuffix(word, "s"); isPlural {
				words = append(words, singular)
			} else {
				words = append(words, word+"s")
			}
		}
		return cues{words: words, verbs: index.VerbsOf(roles.Words(tool)...)}
	})
}

// isBeside reports whether outside text gave a value beside one of the cues.
func (s *Session) isBeside(text string, c cues) bool {
	return s.index.After(text, c.verbs, c.words...) || s.index.Before(text, c.verbs, c.words...)
}
