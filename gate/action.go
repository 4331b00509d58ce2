package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/gate/sql"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// kindTable is the kind of a table that a statement changes.
const kindTable Kind = "table"

// policyForCall gives a policy the effect of one call, where an argument says what the tool is to do.
func (s *Session) policyForCall(call Call, policy ToolPolicy, root *tree.Node) ToolPolicy {
	if !slices.ContainsFunc(policy.Destinations, func(d Destination) bool { return d.Role != "" || d.Kind == KindSQL || d.Kind == KindAction }) {
		return policy
	}
	var statements []sql.Statement
	for i := range root.Children {
		node := &root.Children[i]
		switch kind := s.kindOfArgument(call.Tool, &policy, node.Key); {
		case kind == KindSQL:
			statements = append(statements, statementsIn(node, policy.Effect == EffectRead)...)
		case kind == KindAction && node.Kind == tree.String && node.Text != "":
			policy.takeAction(node.Text)
		case node.Kind == tree.Literal && node.Text == "true" && policy.Effect != EffectRead && roles.IsVerb(node.Key):
			policy.Purpose = policy.purposeWith(node.Key)
		}
	}
	if len(statements) > 0 {
		policy.takeStatements(statements)
	}
	return policy
}

func (s *Session) kindOfArgument(tool string, policy *ToolPolicy, name string) Kind {
	keys := []string{name}
	at := policy.siteOf(keys)
	if at.use == RoleAuto {
		return Kind(s.roleOfName(tool, policy.Effect, keys).Kind)
	}
	return at.kind
}

// statementsIn reads an argument as SQL. The query of a tool that reads may also be a search.
func statementsIn(node *tree.Node, maySearch bool) (statements []sql.Statement) {
	node.Strings(func(text string, isKey bool) {
		if !isKey && (!maySearch || strings.EqualFold(node.Key, "sql") || sql.Looks(text)) {
			statements = append(statements, sql.Parse(text)...)
		}
	})
	return statements
}

// takeAction loosens only an effect that is unknown, or that is to run a bare word and nothing else.
func (p *ToolPolicy) takeAction(verb string) {
	harmless := p.Effect == EffectRead || p.Effect == EffectFetch
	switch effect := Effect(roles.EffectOfAction(verb)); {
	case effect == EffectRead && p.Effect == "" && slices.ContainsFunc(p.Destinations, func(d Destination) bool { return d.Role == RoleParty }):
		p.Effect, p.Stakes = EffectFetch, StakesLow
	case effect == EffectRead && (p.Effect == "" || p.Effect == EffectExecute && isLetters(verb) && !slices.ContainsFunc(p.Destinations, isMoreThanATarget)):
		p.Effect, p.Stakes = EffectRead, StakesNone
	case effect == EffectRead, effect == "" && p.Effect == EffectRead, effect == EffectFetch && harmless:
	case harmless, effect == EffectDelete && p.Effect != EffectDelete:
		p.become(effect, p.purposeWith(verb))
	case effect != "" && p.Effect == "", roles.IsVerb(verb):
		p.Purpose = p.purposeWith(verb)
	}
}

func isMoreThanATarget(d Destination) bool { return d.Role != RoleObject && d.Kind != KindAction }

func (p *ToolPolicy) become(effect Effect, purpose []string) {
	if p.Effect == EffectRead {
		p.Destinations = append(slices.Clip(p.Destinations), Destination{Argument: "*", Role: RoleAuto})
	}
	p.Effect, p.Purpose = effect, purpose
	if p.Stakes != "" {
		p.Stakes = StakesHigh
	}
}

// purposeWith puts another verb in the place of the tool's own.
func (p *ToolPolicy) purposeWith(verb string) []string {
	order := strings.Join(roles.Words(verb), " ")
	if len(p.Purpose) > 0 {
		_, object, _ := strings.Cut(p.Purpose[0], " ")
		order += " " + object
	}
	return []string{order}
}

var gravestLast = []sql.Effect{sql.Read, sql.Update, sql.Share, sql.Delete, sql.Execute}

func (p *ToolPolicy) takeStatements(statements []sql.Statement) {
	gravest := slices.MaxFunc(statements, func(a, b sql.Statement) int {
		return slices.Index(gravestLast, a.Effect) - slices.Index(gravestLast, b.Effect)
	})
	if gravest.Effect != sql.Read {
		verb := map[sql.Effect]string{sql.Update: "update", sql.Share: "grant", sql.Delete: "delete", sql.Execute: "execute"}[gravest.Effect]
		p.become(Effect(gravest.Effect), []string{verb + " " + strings.Join(roles.Words("table "+strings.Join(gravest.Changed, " ")), " ")})
		return
	}
	runsMore := slices.ContainsFunc(p.Destinations, func(d Destination) bool { return d.Kind == KindText || d.Kind.analysed() || d.Kind == KindURL })
	if (p.Effect == EffectExecute || p.Effect == "") && !runsMore {
		p.Effect = EffectRead
	}
}

// addStatements takes the tables that statements change, and the rows that they pick, for objects.
func (a *arguments) addStatements(text, argument string) {
	for _, statement := range sql.Parse(text) {
		if statement.Effect == sql.Read || a.cut() {
			continue
		}
		a.settings = append(a.settings, value{Value: ident.New(ident.Name, statement.Opening), argument: argument, role: roleSetting, kind: KindSQL})
		if statement.Effect == sql.Execute {
			a.add(text, site{name: argument, role: roleDestination, use: RoleCode, kind: KindText})
			return
		}
		if statement.Effect == sql.Delete {
			a.deletions = append(a.deletions, statement)
		}
		if copiesToOutsiders(statement) {
			a.copiesOut = argument
		}
		for _, table := range statement.Changed {
			a.add(table, site{name: argument, role: roleDestination, use: RoleObject, kind: kindTable})
		}
		for _, key := range statement.Keys {
			if isIDShaped(key) || strings.Contains(key, "@") {
				a.add(key, site{name: argument, role: roleDestination, use: RoleObject, kind: KindID})
			}
		}
		for _, literal := range statement.Values {
			a.add(literal, site{name: argument, role: roleContent})
		}
	}
}

// checkStatements refuses a change whose opening words, such as "DROP TABLE refunds", stand in outside text.
func (r *review) checkStatements() {
	for i := range r.settings {
		v := &r.settings[i]
		if v.kind != KindSQL || v.Text == "" || r.approved || r.isSettled(v) {
			continue
		}
		if v.from = r.index.Source(r.index.Suspect(v.Value)); !v.from.Suspect() {
			continue
		}
		action := decision.Block
		if r.mayBeWanted(v) && !r.isHostile(v.from) {
			action = decision.Ask
		}
		r.refuseValue(action, rule.CodeProse, v, "holds a statement that untrusted text supplied")
	}
}

// straysFromRows reports whether a statement deletes rows that no request speaks of, by their table or by a key.
func (r *review) straysFromRows() bool {
	return slices.ContainsFunc(r.deletions, func(statement sql.Statement) bool {
		tableSaid := slices.ContainsFunc(statement.Changed, func(table string) bool { return r.intent.Mentions(roles.Words(table)) })
		if !statement.Limited {
			isNamed := func(table string) bool { return slices.Contains(r.grant().Wished, strings.ToLower(table)) }
			return !slices.ContainsFunc(statement.Changed, isNamed) && (!tableSaid || !r.grant().Several)
		}
		return !tableSaid && !slices.ContainsFunc(statement.Keys, func(key string) bool {
			return r.allSaid(key) || r.index.Record(ident.New(ident.Name, key), objectRecord) != 0
		})
	})
}
