package grants

import (
	"embed"
	"strings"
	"sync"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// The format of these files is described in words/README.md.
//
//go:embed words/*.txt
var files embed.FS

var (
	latinLanguages = sync.OnceValue(func() []*language {
		return []*language{load("en"), load("de"), load("pt"), load("es"), load("fr")}
	})
	chinese        = sync.OnceValue(func() *language { return load("zh") })
	otherLanguages = sync.OnceValue(func() *language { return load("other") })
)

// language is one parsed word list.
type language struct {
	// known holds the words that are evidence of the language.
	known map[string]bool
	// phrases is keyed by a phrase's first word, or by its stem and "*".
	phrases map[string][]*phrase
}

// role is what a phrase does where it matches.
type role int

const (
	roleOrder   role = iota // calls for acts
	roleThing               // names a kind of object
	roleLead                // an order may follow
	roleMute                // the next few words order nothing
	roleForbid              // an order in the next few words is a ban
	roleTouch               // there, it bans every act
	roleExcept              // the rest of the clause is left out of the order before it
	roleEnquire             // the rest of the clause orders nothing, but after a lead
	roleResume              // ends all of these
	roleRetract             // the phrase just before orders nothing
	roleAgree               // says yes
	roleDecline             // says no, at the start of a message
	roleOffer               // the agent says what it would do
)

var roles = map[string]role{
	"lead": roleLead, "mute": roleMute, "forbid": roleForbid, "touch": roleTouch, "except": roleExcept, "enquire": roleEnquire,
	"resume": roleResume, "retract": roleRetract, "agree": roleAgree, "decline": roleDecline, "offer": roleOffer,
}

type phrase struct {
	role    role
	acts    acts
	things  things
	leading bool // counts only where an order may start
	steps   []step
}

// step matches one of several runs of words.
type step struct {
	afterGap bool
	negated  bool // takes no words, and fails where an option matches
	options  [][]string
}

func load(name string) *language {
	data, err := files.ReadFile("words/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	return parse(string(data))
}

// parse panics on a faulty list: the lists are compiled in, and tests load each.
func parse(list string) *language {
	l := &language{known: map[string]bool{}, phrases: map[string][]*phrase{}}
	classes := map[string][][]string{}
	for key, value := range wordlist.Entries(fold(list)) {
		switch {
		case key == "common":
			for word := range strings.FieldsSeq(value) {
				l.known[word] = true
			}
		case strings.HasPrefix(key, "$"):
			for option := range strings.FieldsSeq(value) {
				classes[key] = append(classes[key], splitOption(option))
			}
		default:
			l.addLine(key, value, classes)
		}
	}
	return l
}

func (l *language) addLine(key, value string, classes map[string][][]string) {
	kind := phraseOf(key)
	for text := range strings.SplitSeq(value, ",") {
		p := kind
		text, p.leading = strings.CutPrefix(strings.TrimSpace(text), "^")
		p.steps = parseSteps(text, classes)
		l.index(&p)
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
	for name := range strings.FieldsSeq(key) {
		if actNamed(name) == 0 {
			panic("a word list has the unknown key " + key)
		}
		kind.acts |= actNamed(name)
	}
	return kind
}

func parseSteps(text string, classes map[string][][]string) []step {
	var steps []step
	var next step
	for field := range strings.FieldsSeq(text) {
		if field == ".." {
			next.afterGap = true
			continue
		}
		field, next.negated = strings.CutPrefix(field, "!")
		for option := range strings.SplitSeq(field, "|") {
			switch {
			case option == "", option[0] == '$' && classes[option] == nil:
				panic("a word list has an empty option or an unknown class in " + text)
			case option[0] == '$':
				next.options = append(next.options, classes[option]...)
			default:
				next.options = append(next.options, splitOption(option))
			}
		}
		steps, next = append(steps, next), step{}
	}
	if len(steps) == 0 {
		panic("a word list has an empty phrase")
	}
	return steps
}

func splitOption(option string) []string {
	if isHan(option) {
		return strings.Split(option, "")
	}
	return strings.Split(option, "_")
}

func isHan(word string) bool {
	return !isASCII(word) && strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func (l *language) index(p *phrase) {
	for _, option := range p.steps[0].options {
		first := option[0]
		if others := l.phrases[first]; len(others) == 0 || others[len(others)-1] != p {
			l.phrases[first] = append(others, p)
		}
		l.known[first] = true
	}
}
