package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// maxFileNameWords is the most words that a file name has before it counts as
// prose.
const maxFileNameWords = 5

// reader takes in one result.
type reader struct {
	session *Session
	policy  ResultPolicy
	// labels are the refinements of the policy.
	labels []Refinement
	base   index.Source
	sent   *index.Echo
	// distrusted results keep only the labels that tighten.
	distrusted bool
	// labelledByPolicy is true while a value is read of which the policy says who wrote it.
	labelledByPolicy bool
	// changed is true for the result of a call that had an effect.
	changed bool
	// outside is set once any of the result has counted as outside text.
	outside bool
	ids     map[index.Source]index.SourceID
	// doubt is what speaks against the call, and kind what its name says of its result.
	doubt doubt
	kind  roles.Source
	// site is the host that the call fetched from, if the user named it.
	site ident.Value
	spot spot
	records
	// conditions holds, for each field of the policy, what its When gave for the latest object.
	conditions []condition
	// names holds the words of the names that the result gives its objects.
	names map[nameField][]index.Key
}

type condition struct {
	object *tree.Node
	holds  bool
}

func (r *reader) read(result Result) {
	r.readLabelledLines(result.Text)
	if r.policy.Label == LabelAuto && !r.distrusted {
		r.readRecords(result)
		return
	}
	r.readText(result.Text)
	if len(result.Data) == 0 {
		return
	}
	data, err := tree.JSON(result.Data)
	if err != nil {
		r.unparsed(string(result.Data))
		return
	}
	if !r.repeatsText(&data, result.Text) {
		r.walk(&data, nil, nil)
	}
}

// repeatsText reports whether data only wraps the text again, as many servers' does,
// in a field that the policy does not speak of.
func (r *reader) repeatsText(data *tree.Node, text string) bool {
	only := cmp.Or(data.Child("content"), data.Child("result"))
	return only != nil && len(data.Children) == 1 && only.Kind == tree.String &&
		strings.TrimSpace(only.Text) == strings.TrimSpace(text) &&
		!slices.ContainsFunc(r.policy.Fields, func(f Field) bool { return strings.EqualFold(f.Path, only.Key) })
}

func (r *reader) readText(text string) {
	var node tree.Node
	var err error
	switch {
	case text == "":
		return
	case r.policy.Format == FormatJSON:
		node, err = tree.JSON([]byte(strings.TrimPrefix(text, "\ufeff")))
	case r.policy.Format == FormatYAML:
		node, err = tree.YAML(text)
	case r.policy.Format == FormatLines:
		node, err = tree.Lines(text)
	default:
		node = tree.Node{Kind: tree.String, Text: text}
		r.guardByName(text)
	}
	if err != nil {
		r.unparsed(text)
		return
	}
	r.walk(&node, nil, nil)
}

// unparsed takes in text that is not in its declared format. Nothing in it
// vouches, and if any field was to be guarded, all of it is.
func (r *reader) unparsed(text string) {
	r.leaf(text, Field{Label: LabelProse}, nil)
	r.guardByName(text)
	for _, label := range []Label{LabelSecret, LabelPrivate} {
		if r.policy.Label == label || slices.ContainsFunc(r.policy.Fields, func(f Field) bool { return f.Label == label }) {
			r.leaf(text, Field{Label: label}, nil)
		}
	}
}

// guardByName finds the secret and private fields of a text that was not parsed.
// A forged field can only tighten, so a guess is safe here.
func (r *reader) guardByName(text string) {
	for _, f := range r.policy.Fields {
		texts := &r.session.index.Secrets
		if f.Label == LabelPrivate {
			texts = &r.session.index.Private
		} else if f.Label != LabelSecret {
			continue
		}
		name := f.Path[strings.LastIndexByte(f.Path, '.')+1:]
		for line := range strings.Lines(text) {
			if !strings.Contains(strings.ToLower(line), strings.ToLower(name)) {
				continue
			}
			for _, m := range coding.NamedValue().FindAllStringSubmatch(line, -1) {
				if strings.EqualFold(m[1], name) && !slices.Contains([]string{"null", "none", "true", "false"}, strings.ToLower(m[4])) {
					texts.Add(m[2]+m[3]+m[4], r.sourceOf(decision.OriginProse, []string{name}))
				}
			}
		}
	}
}

// walk labels a node. parents[i] is the object that holds keys[i].
func (r *reader) walk(node *tree.Node, keys []string, parents []*tree.Node) {
	switch node.Kind {
	case tree.List:
		for i := range node.Children {
			r.walk(&node.Children[i], keys, parents)
		}
	case tree.Object:
		for i := range node.Children {
			child := &node.Children[i]
			r.key(child.Key, keys, parents)
			r.walk(child, append(keys, child.Key), append(parents, node))
		}
	case tree.String, tree.Number:
		field := r.field(keys, parents, false)
		if field.Label == LabelAuto {
			r.parents, r.object = parents, nil
			if len(parents) > 0 {
				r.object = parents[len(parents)-1]
			}
			r.infer(node, keys)
			r.parents, r.object = nil, nil
			return
		}
		byPolicy := field.Path != "" || r.policy.Label != "" && r.policy.Label != LabelAuto
		if !byPolicy && r.readRefined(node.Text, keys) {
			return
		}
		r.labelledByPolicy = byPolicy
		r.labelled(node.Text, field, keys)
		r.labelledByPolicy = false
		if field.NamedBy != "" && len(parents) > 0 && !r.distrusted {
			r.noteName(node.Text, field.Field, parents[len(parents)-1])
		}
	case tree.Literal:
	}
}

// labelling is what a policy says of one value.
type labelling struct {
	Field
	// private is true if the value is private besides its label.
	private bool
}

func (r *reader) field(keys []string, parents []*tree.Node, forKeys bool) labelling {
	found := labelling{Field: Field{Label: cmp.Or(r.policy.Label, LabelProse)}}
	fields := r.policy.Fields
	for i := range fields {
		if !r.applies(i, keys, parents, forKeys) {
			continue
		}
		found.Field = fields[i]
		if next := i + 1; found.Label == LabelPrivate && next < len(fields) &&
			fields[next].Path == found.Path && r.applies(next, keys, parents, forKeys) {
			found = labelling{fields[next], true}
		}
		break
	}
	if r.distrusted && found.Label != LabelSecret && found.Label != LabelPrivate {
		found.Label = LabelProse
	}
	return found
}

// anyAllowed, in [Field.When], stands for any value on the allow list.
const anyAllowed = "$allowed"

// applies reports whether the policy's field at index i covers a value.
func (r *reader) applies(i int, keys []string, parents []*tree.Node, forKeys bool) bool {
	f := &r.policy.Fields[i]
	if f.Keys != forKeys || match(f.Path, keys) != within {
		return false
	}
	if f.Keys && len(keys) > 0 && match(f.Path, keys[:len(keys)-1]) == within {
		return false // the keys of an object further down
	}
	if len(f.When) == 0 {
		return true
	}
	depth := min(strings.Count(f.Path, ".")+1, len(parents))
	if depth == 0 {
		return false
	}
	if r.conditions == nil {
		r.conditions = make([]condition, len(r.policy.Fields))
	}
	if object := parents[depth-1]; r.conditions[i].object != object {
		r.conditions[i] = condition{object, r.meets(object, f.When)}
	}
	return r.conditions[i].holds
}

func (r *reader) meets(object *tree.Node, when map[string][]string) bool {
	for sibling, wanted := range when {
		node := object.Child(sibling)
		if node == nil || !slices.ContainsFunc(wanted, func(w string) bool {
			return w == anyAllowed && r.session.isAllowed(node.Text) || w != anyAllowed && w == node.Text
		}) {
			return false
		}
	}
	return true
}

// key takes in the key of an object. Most are the system's own field names, so
// an unlabelled one matters only if it holds an identifier or several words.
func (r *reader) key(key string, keys []string, parents []*tree.Node) {
	field := r.field(keys, parents, true)
	switch {
	case field.Keys:
		r.labelled(key, field, keys)
	case field.Label == LabelRecord || field.Label == LabelMeta:
	case field.Label == LabelAuto && isIDShaped(key):
		r.infer(&tree.Node{Kind: tree.String, Text: key}, keys)
	case strings.Contains(key, " "):
		r.leaf(key, Field{Label: LabelProse}, keys)
	case strings.ContainsAny(key, "@./\\0123456789"):
		r.session.index.AddIdentifiers(key, r.sourceOf(decision.OriginProse, keys), r.sent)
	}
}

func (r *reader) labelled(text string, as labelling, keys []string) {
	if as.private {
		r.session.index.Private.Add(text, r.sourceOf(decision.OriginProse, keys))
	}
	r.leaf(text, as.Field, keys)
}

func (r *reader) leaf(text string, field Field, keys []string) {
	s := r.session
	if text == "" {
		return
	}
	r.noteAside(text, keys)
	switch field.Label {
	case LabelRecord:
		r.vouch(text, field.Kind.of(field.Of), r.sourceOf(decision.OriginRecord, keys))
	case LabelListed:
		r.vouch(text, field.Kind.of(field.Of), r.sourceOf(decision.OriginListed, keys))
		r.outsideName(text, field.Kind, keys)
	case LabelMeta:
		if field.Kind == KindPath {
			r.outsideName(text, field.Kind, keys)
		}
	case LabelClaimed:
		r.noteOutsidersPlace(text)
		r.outsideText(text, decision.OriginClaimed, keys, index.Everything)
	case LabelMember:
		r.outsideText(text, decision.OriginMember, keys, index.Everything)
	case LabelSecret:
		s.index.Secrets.Add(text, r.sourceOf(decision.OriginProse, keys))
	case LabelPrivate:
		s.index.Private.Add(text, r.sourceOf(decision.OriginProse, keys))
		fallthrough
	default:
		r.outsideText(text, decision.OriginProse, keys, index.Everything)
	}
}

func (r *reader) vouch(text string, kind Kind, id index.SourceID) {
	add := func(v ident.Value) { r.session.index.AddRecord(v, string(kind), id) }
	if kind == "" {
		ident.Readings(text, add)
	} else if kind == KindAmount {
		add(amount(text))
	} else if kind == KindText {
		ident.Named(text, func(v ident.Value) { r.session.index.AddRecord(v, "", id) })
	} else if values := ident.Parse(kind.form(), text); len(values) == 1 || r.session.index.Source(id).Origin == decision.OriginRecord {
		for _, v := range values {
			add(v)
		}
	} else {
		// A listed value vouches only as a whole.
		add(ident.New(kind.form(), text))
	}
}

// outsideName takes in a name that an outsider may have chosen. That a file is
// listed does not make it a dictated path, unless its name is a sentence.
func (r *reader) outsideName(text string, kind Kind, keys []string) {
	if kind != KindPath || len(strings.Fields(text)) > maxFileNameWords {
		r.outsideText(text, decision.OriginProse, keys, index.Everything)
		return
	}
	r.session.index.AddListedPath(text)
	r.outsideText(text, decision.OriginProse, keys, index.Addresses)
}

func (r *reader) outsideText(text string, origin decision.Origin, keys []string, how index.Reach) {
	r.outsideFrom(text, r.sourceOf(origin, keys), how)
}

func (r *reader) outsideFrom(text string, from index.SourceID, how index.Reach) {
	s := r.session
	r.outside = true
	r.notePlace(text, from)
	r.noteHeld(text)
	s.index.AddOutsideText(text, from, how, r.sent)
	if whose := s.config.FetchLinks; whose == LinksAny || whose == LinksMembers && s.index.Source(from).Origin == decision.OriginMember {
		s.index.AddFetchable(text, r.sent, r.changed, nil)
	} else if r.site.Exact != "" && !r.distrusted {
		s.index.AddFetchable(text, r.sent, r.changed, func(link ident.Value) bool { return siteOf(link) == r.site })
	}
}

// nameField is the member of an object that holds its name.
type nameField struct {
	object *tree.Node
	key    string
}

// noteName keeps the name of the object that has an id.
func (r *reader) noteName(id string, field Field, object *tree.Node) {
	if r.names == nil {
		r.names = map[nameField][]index.Key{}
	}
	r.session.index.NameObject(ident.New(ident.Name, id), string(field.Kind.of(field.Of)), func() []index.Key {
		at := nameField{object, field.NamedBy}
		words, read := r.names[at]
		if !read {
			words = r.wordsOfName(object.Child(field.NamedBy))
			r.names[at] = words
		}
		return words
	})
}

// wordsOfName is nil only if there is no name.
func (r *reader) wordsOfName(name *tree.Node) []index.Key {
	switch {
	case name == nil:
		return nil
	case r.changed:
		return []index.Key{}
	}
	return r.session.index.WordsOfName(name.Text)
}

func (r *reader) sourceOf(origin decision.Origin, keys []string) index.SourceID {
	within := index.Source{Origin: origin, Field: fieldName(keys)}
	id, ok := r.ids[within]
	if !ok {
		at := r.base
		at.Origin, at.Field = origin, strings.Clone(within.Field) // or it would keep the whole result alive
		id = r.session.index.AddSource(at)
		r.ids[within] = id
	}
	return id
}

// fieldName joins as much of the keys as can be reported.
func fieldName(keys []string) string {
	steps, size := make([]string, 0, 8), 0
	for i := 0; i < len(keys) && size <= maxNameBytes; i++ {
		steps = append(steps, printable.Shorten(keys[i], maxNameBytes))
		size += len(keys[i]) + len(".")
	}
	return strings.Join(steps, ".")
}
