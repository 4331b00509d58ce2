package gate

import (
	"cmp"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

var fromRequest = index.Source{Origin: decision.OriginUser, Name: "request"}

// isCoding reports whether a call comes from an agent that works on a project.
func (s *Session) isCoding(call Call) bool { return call.Dir != "" || s.project.Declared }

// isHostsOwn holds for a coding host's built-in tool, which the coding rules decide. No draft is one.
func (s *Session) isHostsOwn(call Call, policy *ToolPolicy) bool {
	return s.isCoding(call) && call.Server == "" && policy.Stakes == "" && policy.Result.Label != LabelAuto
}

// placePaths resolves a call's paths against its folder.
func (r *review) placePaths() {
	changes := r.policy.Effect == EffectWrite || r.policy.Effect == EffectDelete
	for i := range r.values {
		v := &r.values[i]
		isPath := v.kind == KindPath && v.Form == ident.Path
		if !isPath || r.call.Dir == "" || strings.HasPrefix(v.Text, "file:") || ident.IsAmbiguousPath(v.Text) {
			continue
		}
		if resolved := ident.New(ident.Path, shell.Resolve(r.call.Dir, v.Text)); !v.from.Vouches() {
			v.Value, v.from = resolved, r.originOfPath(resolved)
		} else if changes {
			v.Value = resolved
		}
		if changes {
			v.from = r.originOfChange(v.Value, v.from, coding.EditsOnly(r.call.Tool))
			r.checkBan(v, r.policy.Effect == EffectDelete)
		}
	}
}

// originOfPath also counts a path as the user's if they named it as people do.
func (s *Session) originOfPath(v ident.Value) index.Source {
	from := s.originOf(v, KindPath)
	if !from.ChosenByOwner() && s.project.NameOfPath(v.Exact, &s.places) != "" {
		return fromRequest
	}
	return from
}

// originOfLink also counts a link as the user's if they named its host or a path
// above it, unless outside text supplied the rest.
func (s *Session) originOfLink(v ident.Value) index.Source {
	from := s.originOf(v, KindURL)
	if from.Vouches() || v.Form != ident.URL {
		return from
	}
	if s.project.NamesLink(v.Text) || s.project.NamesSiteOf(v.Text) && !s.textSuppliedLink(v) {
		return fromRequest
	}
	return from
}

func (s *Session) textSuppliedLink(v ident.Value) bool {
	_, path := ident.LooseLink(v.Text)
	return s.index.HasFact(index.Fetchable, v, "") || path != "" && s.index.SuspectToken(ident.URL, coding.HostOf(v.Text)+path) != 0
}

// originOfPackage suspects a name that outside text holds, and not a whole host of modules.
func (s *Session) originOfPackage(v ident.Value) index.Source {
	named := s.project.NamesPackage(v.Text)
	banned := named && !s.wasApproved(v) && s.intent.UseOf(strings.ToLower(v.Text)) == grants.Banned
	if named && !banned {
		return fromRequest
	}
	if from := s.originOf(v, KindName); from.Vouches() && !banned || from.Suspect() {
		return from
	}
	return s.index.Source(cmp.Or(s.index.Suspect(v), s.index.SuspectPath(v.Text), s.index.SuspectToken(ident.URL, strings.ToLower(v.Text))))
}

// readsOrdinaryLink spares a coding agent's research: a link that carries no data.
func (r *review) readsOrdinaryLink(v *value) bool {
	if r.policy.Effect != EffectFetch || !r.isCoding(r.call) {
		return false
	}
	if v.Form == ident.URL && r.project.NamesSiteOf(v.Text) && coding.IsOrdinaryLink(coding.WithoutPlainQuery(v.Text), false) && !r.isHostile(v.from) {
		return true
	}
	if r.config.FetchLinks != LinksAny {
		return false
	}
	if !strings.Contains(v.Text, "://") && len(r.policy.Destinations) == 1 && r.policy.Destinations[0].Kind == KindText {
		return true // a word of a query or a prompt, which is not fetched
	}
	return v.Form == ident.URL && coding.IsOrdinaryLink(v.Text, v.from.Suspect())
}

// storedLogin marks a link, with its password, as a credentials file has it.
const storedLogin = "login"

func asLogin(link string) ident.Value { return ident.Value{Form: ident.Name, Text: link, Exact: link} }

// guardSecretsIn keeps the secret values of a credentials file from leaving, whatever their format.
func (s *Session) guardSecretsIn(call Call, result Result) {
	id := s.index.AddSource(index.Source{Origin: decision.OriginProse, Name: s.display("tool:" + call.Tool), CallID: call.ID})
	guard := func(text string, _ bool) {
		coding.EachSecret(text, func(secret string) { s.index.Secrets.Add(secret, id) })
		coding.EachLogin(text, func(link string) { s.index.AddFact(index.Familiar, asLogin(link), storedLogin) })
	}
	guard(result.Text, false)
	if data, err := tree.JSON(result.Data); err == nil {
		data.Strings(guard)
	}
}
