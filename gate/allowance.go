package gate

import (
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// Allowance is a person's lasting word that some calls are wanted. It only waives refusals: the
// values keep their origins. None covers an operator rule, a secret, an amount, a command that
// cannot be analysed, what the user has forbidden, or Vouchgate itself.
type Allowance struct {
	// ID names it in the decisions that it changes.
	ID string `json:"id,omitempty"`
	// Tool, unless it is empty, limits it to the tools of that name. "server/tool" and "mcp__server__tool" name one server's.
	Tool string `json:"tool,omitempty"`
	// Values may be used whoever chose them. They are read as the entries of [Config.Allow],
	// or with Exact each as itself alone. A protected place must always be named itself.
	Values []string `json:"values,omitempty"`
	Exact  bool     `json:"exact,omitempty"`
	// Unasked lets a call go ahead that no request calls for: one whose destinations are all
	// among the values, or with no values any call to the tool.
	Unasked bool `json:"unasked,omitempty"`
	// Run also lets a command run what it downloads from the values.
	Run bool `json:"run,omitempty"`
}

// waiver is an allowance that is ready to be matched.
type waiver struct {
	Allowance
	exact map[ident.Value]bool // by Text alone, and without Text
	list  ident.AllowList
}

func newWaiver(a Allowance) *waiver {
	w := &waiver{Allowance: a, exact: map[ident.Value]bool{}}
	for _, text := range a.Values {
		w.exact[ident.Value{Text: text}] = true
		ident.Readings(text, func(v ident.Value) { w.exact[ident.Value{Form: v.Form, Exact: v.Exact}] = v.Exact != "" })
	}
	if !a.Exact {
		w.list = ident.NewAllowList(a.Values)
	}
	return w
}

// waivers are the allowances for one call's tool. Most calls never need them read.
type waivers struct {
	all  func() []*waiver
	used []*waiver
}

func waiversFor(call Call, allowances func() []Allowance) *waivers {
	return &waivers{all: sync.OnceValue(func() (found []*waiver) {
		for _, a := range allowances() {
			if a.Tool == "" || a.Tool == call.Tool || a.Tool == call.Server+"/"+call.Tool || a.Tool == "mcp__"+call.Server+"__"+call.Tool {
				found = append(found, newWaiver(a))
			}
		}
		return found
	})}
}

// use reports whether an allowance holds, and notes which.
func (w *waivers) use(holds func(*waiver) bool) bool {
	if w == nil {
		return false
	}
	if slices.ContainsFunc(w.used, holds) {
		return true
	}
	i := slices.IndexFunc(w.all(), holds)
	if i >= 0 {
		w.used = append(w.used, w.all()[i])
	}
	return i >= 0
}

// mayBeAllowed is false for a value whose spelling does not settle what it does, and for Vouchgate's own files.
func (r *review) mayBeAllowed(v *value) bool {
	if v.Form == ident.Path && (r.places.IsOwn(v.Text) || ident.IsAmbiguousPath(v.Text)) {
		return false
	}
	return v.kind != KindAmount && v.kind != KindSQL && !v.computed
}

func (r *review) covers(w *waiver, v *value) bool {
	named := w.exact[ident.Value{Text: v.Text}] || w.exact[ident.Value{Form: v.Form, Exact: v.Exact}]
	listed := !named && w.list.Has(v.Value) && (v.Form != ident.Path || !r.places.Protects(v.Text))
	return (named || listed) && r.mayBeAllowed(v)
}

// neverWaived holds the rules that quote a value, but do not object to who chose it.
var neverWaived = []rule.ID{rule.CommandGuard, rule.CommandUnanalysed, rule.CommandCredentials, rule.ContentCode}

func (r *review) allowsValue(id rule.ID, v *value) bool {
	return !slices.Contains(neverWaived, id) && r.waivers.use(func(w *waiver) bool { return r.covers(w, v) && (w.Run || id != rule.CommandDownload) })
}

// allowsDestinations reports whether the call goes only where the user said or has allowed.
func (r *review) allowsDestinations() bool {
	return r.everyDestination(func(v *value) bool { return v.from.ChosenByOwner() || r.allowsValue("", v) })
}

func (r *review) allowsUnasked() bool {
	return r.waivers.use(func(w *waiver) bool {
		return w.Unasked && (len(w.Values) == 0 && w.Tool != "" || r.everyDestination(func(v *value) bool { return r.covers(w, v) }))
	})
}

// noteAllowances tells the record which ones let a call go ahead.
func (r *review) noteAllowances() {
	if r.waivers == nil || len(r.waivers.used) == 0 {
		return
	}
	var ids []string
	for _, w := range r.waivers.used[:min(len(r.waivers.used), maxDetections)] {
		ids = append(ids, w.ID)
	}
	r.notes = append(r.notes, decision.Detection{
		Detector: "gate", Rule: string(rule.AllowanceUsed), Reason: "the user has allowed this: " + r.displaySentence(strings.Join(ids, ", ")),
	})
}
