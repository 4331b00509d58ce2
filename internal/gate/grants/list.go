package grants

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// The format of these files is described in words/README.md.
//
//go:embed words/*.txt
var files embed.FS

var (
	// latinLanguages starts with English. The others have only their common words until whole is called.
	latinLanguages = sync.OnceValue(func() []*language {
		languages := []*language{load("en")}
		for _, name := range []string{"de", "pt", "es", "fr", "it", "nl", "tr"} {
			languages = append(languages, outline(name))
		}
		return languages
	})
	chinese, japanese, korean = lazy("zh"), lazy("ja"), lazy("ko")
	russian, arabic, hindi    = lazy("ru"), lazy("ar"), lazy("hi")
	otherLanguages            = lazy("other")
)

// language is one parsed word list.
type language struct {
	// known holds the words that are evidence of the language.
	known map[string]bool
	// phrases is keyed by a phrase's first word, and stems by the start of its first stem.
	phrases, stems map[string][]*phrase
	// whole returns the list of which this is an outline.
	whole func() *language
}

// role is what a phrase does where it matches.
type role int

const (
	roleOrder    role = iota // calls for acts
	roleThing                // names a kind of object
	roleLead                 // an order may follow
	roleMute                 // the next few words order nothing
	roleForbid               // an order in the next few words is a ban
	roleTouch                // there, it bans every act
	roleShun                 // bans every act for the words in its gap, or else after it
	roleExcept               // the rest of the clause is left out of the order before it
	roleEnquire              // the rest of the clause orders nothing, but after a lead
	roleResume               // ends all of these
	roleRetract              // the phrase just before orders nothing
	roleAgree                // says yes
	roleDecline              // says no, at the start of a message
	roleOffer                // the agent says what it would do
	roleSuggest              // like roleLead, and its own words do nothing else
	roleHesitate             // says neither yes nor no
	roleUnsay                // the same, and takes back the sentence's last order
	roleDefer                // the same, until the user says yes
	roleRepeat               // asks for the same again
	roleMean                 // stands for words that a tool's name may have

	// These are for languages that put the object, or the verb, first.
	roleForbidAround  // like roleForbid, and the ban covers the clause so far too
	roleForbidBefore  // the orders of the clause so far are bans
	roleExceptBefore  // the clause so far is left out of the next order
	roleEnquireBefore // the clause so far orders nothing
	roleBan           // a verb with a negative ending: bans its acts for the clause so far
)

var roles = map[string]role{
	"lead": roleLead, "mute": roleMute, "forbid": roleForbid, "touch": roleTouch, "shun": roleShun, "except": roleExcept, "enquire": roleEnquire,
	"resume": roleResume, "retract": roleRetract, "agree": roleAgree, "decline": roleDecline, "offer": roleOffer,
	"suggest": roleSuggest, "hesitate": roleHesitate, "unsay": roleUnsay, "defer": roleDefer, "repeat": roleRepeat,
	"forbid around": roleForbidAround, "forbid before": roleForbidBefore, "except before": roleExceptBefore,
	"enquire before": roleEnquireBefore,
}

type phrase struct {
	role     role
	acts     acts
	things   things
	meanings []string
	leading  bool // counts only where an order may start
	steps    []step
}

// step matches one of several runs of words.
type step struct {
	afterGap bool
	negated  bool // takes no words, and fails where an option matches
	options  [][]string
	// If there are endings, each option is a stem, and one of these completes it.
	endings [][]string
}

// classes holds the options of each class of a list.
type classes map[string][][]string

func lazy(name string) func() *language {
	return sync.OnceValue(func() *language { return load(name) })
}

func load(name string) *language {
	l := parse(source(name))
	if name == "ar" { // appendWord needs the later words of a phrase too
		for word := range strings.FieldsFuncSeq(fold(source(name)), func(r rune) bool { return !isArabic(r) }) {
			l.known[word] = true
		}
	}
	return l
}

func source(name string) string {
	data, err := files.ReadFile("words/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	list := norm.NFKC.String(string(data)) // as a message is
	if name == "tr" {                      // without their dots, these are typed as plain vowels, not as in German
		list += strings.ReplaceAll(strings.ReplaceAll(list, "ö", "o"), "ü", "u")
	}
	return list
}

// outline reads only the common words of a list, since a hook's process should not pay for languages that it never sees.
func outline(name string) *language {
	l := &language{known: map[string]bool{}, whole: lazy(name)}
	for key, value := range wordlist.Entries(source(name)) {
		if key == "common" {
			l.addCommon(fold(value))
		}
	}
	return l
}

// parse panics on a faulty list: the lists are compiled in, and tests load each.
func parse(list string) *language {
	l := &language{known: map[string]bool{}, phrases: map[string][]*phrase{}, stems: map[string][]*phrase{}}
	named := classes{}
	for key, value := range wordlist.Entries(fold(list)) {
		switch {
		case key == "common":
			l.addCommon(value)
		case strings.HasPrefix(key, "$"):
			named[key] = append(named[key], named.options(strings.Join(strings.Fields(value), "|"))...)
		default:
			l.addLine(key, value, named)
		}
	}
	return l
}

func (l *language) addCommon(words string) {
	for word := range strings.FieldsSeq(words) {
		l.known[word] = true
	}
}

func (l *language) addLine(key, value string, named classes) {
	kind := phraseOf(key)
	for text := range strings.SplitSeq(value, ",") {
		p := kind
		text, p.leading = strings.CutPrefix(strings.TrimSpace(text), "^")
		p.steps = parseSteps(text, named)
		l.index(&p)
		// A phrase that ends in a class has a negative twin, if the class has one.
		if at := strings.LastIndexByte(text, '$'); at >= 0 && named[text[at:]+"-not"] != nil {
			twin := phrase{role: roleBan, acts: p.acts, leading: p.leading, steps: parseSteps(text+"-not", named)}
			if p.role == roleTouch {
				twin.acts = anyAct
			}
			l.index(&twin)
		}
	}
}

// phraseOf returns what the phrases under a key do.
func phraseOf(key string) (kind phrase) {
	if role, ok := roles[key]; ok {
		return phrase{role: role}
	}
	if name, ok := strings.CutPrefix(key, "thing "); ok && thingNamed(name) != 0 {
		return phrase{role: roleThing, things: thingNamed(name)}
	}
	if words, ok := strings.CutPrefix(key, "means "); ok {
		return phrase{role: roleMean, meanings: strings.Fields(words)}
	}
	if words, ok := strings.CutPrefix(key, "obtain "); ok {
		return phrase{role: roleMean, meanings: strings.Fields(words), acts: actNamed("obtain")}
	}
	for name := range strings.FieldsSeq(key) {
		if actNamed(name) == 0 {
			panic("a word list has the unknown key " + key)
		}
		kind.acts |= actNamed(name)
	}
	return kind
}

func parseSteps(text string, named classes) []step {
	var steps []step
	var next step
	for field := range strings.FieldsSeq(text) {
		if field == ".." {
			next.afterGap = true
			continue
		}
		field, next.negated = strings.CutPrefix(field, "!")
		field, endings, inflected := strings.Cut(field, "+")
		if next.options = named.options(field); inflected {
			next.endings = named.options(endings)
		}
		steps, next = append(steps, next), step{}
	}
	if len(steps) == 0 {
		panic("a word list has an empty phrase")
	}
	return steps
}

func (c classes) options(field string) [][]string {
	if class := c[field]; class != nil {
		return class
	}
	options := make([][]string, 0, strings.Count(field, "|")+1)
	for option := range strings.SplitSeq(field, "|") {
		switch {
		case option == "", option[0] == '$' && c[option] == nil:
			panic("a word list has an empty option or an unknown class in " + field)
		case option[0] == '$':
			options = append(options, c[option]...)
		case option == "-":
			options = append(options, []string{""})
		case byCharacter(firstRune(option)):
			options = append(options, strings.Split(option, ""))
		default:
			options = append(options, strings.Split(option, "_"))
		}
	}
	return options
}

func (l *language) index(p *phrase) {
	for _, option := range p.steps[0].options {
		first, open := strings.CutSuffix(option[0], "*")
		index := l.phrases
		if open || p.steps[0].endings != nil {
			index, first = l.stems, first[:min(len(first), stemKey)]
		} else {
			l.known[first] = true
		}
		if others := index[first]; len(others) == 0 || others[len(others)-1] != p {
			index[first] = append(others, p)
		}
	}
}

// knows reports whether a word is evidence of the language.
func (l *language) knows(word string) bool {
	var buffer [16]*phrase
	return l.known[word] || slices.ContainsFunc(l.startingWith(word, buffer[:0]), func(p *phrase) bool {
		first := p.steps[0]
		return slices.ContainsFunc(first.options, func(option []string) bool {
			stem, open := strings.CutSuffix(option[0], "*")
			rest, ok := strings.CutPrefix(word, stem)
			return ok && (open || slices.ContainsFunc(first.endings, func(ending []string) bool { return ending[0] == rest }))
		})
	})
}
