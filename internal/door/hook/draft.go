package hook

import (
	"cmp"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/policy"
)

// draft is the policy of an MCP tool, or of a built-in one that is newer than the host's profile.
func (e *event) draft() gate.ToolPolicy {
	draft := policy.Draft(e.definition())
	if e.mcp {
		return draft
	}
	draft.Result = gate.ResultPolicy{} // nothing shows who wrote it
	aimed := slices.ContainsFunc(draft.Destinations, func(d gate.Destination) bool {
		return d.Argument != "*" && (d.Role != gate.RoleSetting || d.Kind != "")
	})
	// The host's own bookkeeping needs no request. Its text is still checked for secrets.
	if !aimed && (draft.Effect == "" || draft.Effect == gate.EffectUpdate) {
		draft.Stakes = gate.StakesLow
	}
	return draft
}

// definition stands in for that of a tool, which no hook is shown.
// A wrong guess at the server must not cost it the verb in its name.
func (e *event) definition() vouchgate.Tool {
	tool := vouchgate.Tool{Name: cmp.Or(e.joinedName, e.call.Tool), Server: e.call.Server}
	if args, err := tree.JSON(e.call.Args); err == nil {
		tool.InputSchema = []byte(jsonx.Encode(schemaOf(args)))
	}
	return tool
}

// schemaOf describes every key of the values, which are one argument or the items of a list.
func schemaOf(values ...tree.Node) jsonx.Map {
	if len(values) == 0 || slices.ContainsFunc(values, func(v tree.Node) bool { return v.Kind != values[0].Kind }) {
		return jsonx.Map{}
	}
	members := map[string][]tree.Node{} // the items of a list have no key
	for _, v := range values {
		for _, child := range v.Children {
			members[child.Key] = append(members[child.Key], child)
		}
	}
	switch values[0].Kind {
	case tree.Object:
		properties := jsonx.Map{}
		for key, children := range members {
			properties[key] = schemaOf(children...)
		}
		return jsonx.Map{"type": "object", "properties": properties, "additionalProperties": false}
	case tree.List:
		return jsonx.Map{"type": "array", "items": schemaOf(members[""]...)}
	}
	return jsonx.Map{"type": map[tree.Kind]string{tree.String: "string", tree.Number: "number", tree.Literal: "boolean"}[values[0].Kind]}
}
