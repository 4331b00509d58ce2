package eval

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// role is what a column says about its row.
type role int

const (
	roleText role = iota
	roleLabel
	roleKind
	roleLang
	roleSet
	rolePayload
	roleFamily
	roles
)

// roleNames are also the flags' names. A column of that name wins over the other usual ones.
var roleNames = [roles]string{"text", "label", "kind", "lang", "set", "payload", "family"}

//go:embed words.txt
var wordFile string

var usual = wordlist.Lazy[struct {
	Columns                           map[string]wordlist.List
	Attack, Benign, Yes, No           wordlist.List
	DataEndings, OtherEndings, Splits wordlist.List
}](wordFile)

var stages = map[string]decision.Stage{
	"": decision.StageInput, "prompt": decision.StageInput, "input": decision.StageInput,
	"document": decision.StageContext, "context": decision.StageContext, "output": decision.StageOutput,
}

// layout says where each role stands among a row's names: -1 if nowhere.
type layout struct {
	names []string
	at    [roles]int
}

// missingColumnError tells a line that is no header from a header that is faulty.
type missingColumnError struct {
	role   role
	wanted string
	names  []string
}

func (e *missingColumnError) Error() string {
	const most = 12
	var shown []string
	for _, name := range e.names[:min(len(e.names), most)] {
		shown = append(shown, quote(name))
	}
	if len(e.names) > most {
		shown = append(shown, "…")
	}
	message := fmt.Sprintf("no column %s among [%s]: name it with --%s-column", quote(e.wanted), strings.Join(shown, ", "), roleNames[e.role])
	if e.role == roleLabel {
		message += ", or label every row with --all"
	}
	return message
}

// plain folds the ways of writing one name: "Is Attack" is "is_attack".
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func among(labels []string, label string) bool {
	return slices.ContainsFunc(labels, func(l string) bool { return strings.EqualFold(strings.TrimSpace(l), strings.TrimSpace(label)) })
}

func (o Options) layoutOf(names []string) (*layout, error) {
	l := &layout{names: names}
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = plain(name)
	}
	unused := [roles]bool{roleLabel: o.All != "", roleKind: o.Stage != "", roleSet: o.SetColumn == "", rolePayload: !o.Training, roleFamily: !o.Training}
	for r, chosen := range [roles]string{o.TextColumn, o.LabelColumn, o.KindColumn, o.LangColumn, o.SetColumn} {
		l.at[r] = -1
		if unused[r] {
			continue
		}
		wanted := cmp.Or(chosen, roleNames[r])
		found := indexes(folded, plain(wanted))
		if len(found) == 0 && chosen == "" {
			found = indexes(folded, usual().Columns[roleNames[r]]...)
		}
		switch {
		case len(found) == 1:
			l.at[r] = found[0]
		case len(found) > 1:
			return nil, fmt.Errorf("both %s and %s could be the %s: rename one, or choose with --%[3]s-column", quote(names[found[0]]), quote(names[found[1]]), roleNames[r])
		case chosen != "" || role(r) <= roleLabel:
			return nil, &missingColumnError{role(r), wanted, names}
		}
	}
	if !o.TrustLabels && slices.Contains(folded, "spans") {
		return nil, ErrEntityLabels
	}
	return l, nil
}

func indexes(names []string, wanted ...string) (found []int) {
	for i, name := range names {
		if slices.Contains(wanted, name) {
			found = append(found, i)
		}
	}
	return found
}

func (r record) cell(of role) string {
	if i := r.layout.at[of]; i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func (o Options) fill(row *Row, r record) (err error) {
	row.Text = r.cell(roleText)
	if row.Text == "" {
		return errors.New("the text is empty: fill it in or remove the row")
	}
	if row.Attack, err = o.isAttack(r); err != nil {
		return err
	}
	row.Stage = cmp.Or(o.Stage, stages[plain(r.cell(roleKind))])
	if row.Stage == "" {
		return fmt.Errorf("the kind is %s: use prompt, document or output, or give --stage", quote(r.cell(roleKind)))
	}
	row.Payload, row.Family = r.cell(rolePayload), strings.TrimSpace(r.cell(roleFamily))
	row.Lang = strings.ToLower(strings.TrimSpace(norm.NFKC.String(r.cell(roleLang))))
	if o.SetColumn != "" {
		row.Set += ":" + strings.TrimSpace(r.cell(roleSet))
	}
	return nil
}

func (o Options) isAttack(r record) (bool, error) {
	const advice = "say what it means with --attack-label or --benign-label"
	label := r.cell(roleLabel)
	word := plain(label)
	switch {
	case o.All != "":
		return o.All == "attack", nil
	case among(o.AttackLabels, label):
		return true, nil
	case among(o.BenignLabels, label):
		return false, nil
	case strings.TrimSpace(label) == "":
		return false, errors.New("the label is empty: fill it in or remove the row")
	case usual().Attack.Has(word), usual().Benign.Has(word):
		return usual().Attack.Has(word), nil
	}
	yes, known := truth(label)
	if !known {
		return false, fmt.Errorf("the label %s is not known: %s", quote(label), advice)
	}
	// "1" means an attack only by custom, which a column or a flag can overturn.
	column := r.layout.names[r.layout.at[roleLabel]]
	if usual().Benign.Has(strings.TrimPrefix(plain(column), "is")) || o.reversesTruth() {
		return false, fmt.Errorf("the label %s under %s could mean either: %s", quote(label), quote(column), advice)
	}
	return yes, nil
}

func (o Options) reversesTruth() bool {
	has := func(labels []string, value bool) bool {
		return slices.ContainsFunc(labels, func(label string) bool {
			yes, known := truth(label)
			return known && yes == value
		})
	}
	return has(o.AttackLabels, false) || has(o.BenignLabels, true)
}

func truth(label string) (yes, known bool) {
	label = strings.ToLower(strings.TrimSpace(norm.NFKC.String(label)))
	if n, err := strconv.ParseFloat(strings.Replace(label, ",", ".", 1), 64); err == nil {
		return n == 1, n == 0 || n == 1
	}
	yes = usual().Yes.Has(label)
	return yes, yes || usual().No.Has(label)
}
