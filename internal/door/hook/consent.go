package hook

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

const (
	// maxPlanBytes is how much of an approved plan counts as accepted.
	maxPlanBytes = 32 << 10
	// maxOfferBytes keeps one offer within what the gate reads of an answer.
	maxOfferBytes = 7 << 10
)

// The gate takes a yes only for the sentences in which the agent says what it would do,
// and for the lists that these introduce. So an option or a step is put in those words.
const (
	offerStart = "I will "
	listStart  = "I will use these:\n"
	yes        = "Yes."
	no         = "No."
)

var (
	sentenceEnd = wordlist.Pattern(`([.!?])\s+`)
	// leftToUser is the rest of a sentence from where it says what the user may do themselves.
	leftToUser = wordlist.Pattern(`(?i)\byou(?:['’]ll| (?:can|could|may|will|would))\b.*`)
	stepMark   = wordlist.Pattern(`^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?`)
)

// exchange is what the agent put to the user in one of the host's dialogs, and their reply.
type exchange struct{ offer, reply string }

// opensDialog reports whether only a person can give this call's result. The model can
// write answers into a call, and a host can answer for a user who is away.
func (e *event) opensDialog() bool {
	if e.mcp {
		return false
	}
	if e.approvesPlan() {
		return e.hostAsks && e.agent == ""
	}
	if e.call.Tool != questionTools[e.host] {
		return false
	}
	args := jsonx.ParseShallow(e.call.Args)
	unattended := args.Get("autoResolutionMs") != nil
	prefilled := jsonx.ParseShallow(args.Get("answers")).Len() > 0 || jsonx.ParseShallow(args.Get("annotations")).Len() > 0
	return args.Err == nil && !unattended && !prefilled
}

func (e *event) approvesPlan() bool { return e.host == ClaudeCode && e.call.Tool == "ExitPlanMode" }

// hearDialog gives the session what the user said in a dialog, and returns what to tell them.
func (h *handler) hearDialog() string {
	switch {
	case h.output.result.Error:
		return ""
	case h.approvesPlan():
		return h.hear(acceptedPlan(h.approvedPlan()))
	}
	return h.hear(exchangesOf(h.answeredQuestions()))
}

func (h *handler) hear(exchanges []exchange) string {
	var notices string
	for _, x := range exchanges {
		h.session.Answer(x.offer)
		notices += "\n" + h.session.Hear(x.reply)
	}
	return strings.TrimSpace(notices)
}

// approvedPlan prefers the plan in the result, which the user may have edited.
func (e *event) approvedPlan() string {
	result := jsonx.ParseShallow(e.output.raw)
	if result.Flag("isAgent") || result.Flag("awaitingLeaderApproval") {
		return "" // another agent approves it
	}
	return cmp.Or(result.TextAt("plan"), jsonx.ParseShallow(e.call.Args).TextAt("plan"))
}

// acceptedPlan offers a plan's steps, which are the items of its lists, and the values in its
// code. The prose around them may repeat outside text, and counts only where it makes an offer.
func acceptedPlan(plan string) (exchanges []exchange) {
	var offer strings.Builder
	accept := func() {
		if offer.Len() > 0 {
			exchanges = append(exchanges, exchange{offer.String(), yes})
			offer.Reset()
		}
	}
	inCode, read := false, 0
	var asideSection, asideList bool
	for line := range strings.Lines(plan) {
		if read += len(line); read > maxPlanBytes {
			break
		}
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
			inCode = !inCode
			continue
		case line == "":
			continue
		case !inCode && strings.HasPrefix(line, "#"):
			asideSection, asideList = isAside(line), false
			continue
		case !inCode && !stepMark().MatchString(line):
			asideList = strings.HasSuffix(strings.TrimRight(line, "*"), ":") && isAside(line)
			line += "\n"
		case inCode:
			line = listStart + "- " + line + "\n"
		default:
			line = asOffer(stepMark().ReplaceAllString(line, ""))
		}
		if asideSection || asideList {
			continue
		}
		if offer.Len()+len(line) > maxOfferBytes {
			accept()
		}
		offer.WriteString(line)
	}
	accept()
	return exchanges
}

// isAside reports whether a heading is over something other than what will be done.
func isAside(heading string) bool {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' && r != '-' }
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(heading), isBreak), words().Asides.Has)
}

func asOffer(text string) string {
	var sentences strings.Builder
	for sentence := range strings.Lines(sentenceEnd().ReplaceAllString(strings.ReplaceAll(text, "**", ""), "$1\n")) {
		if sentence = strings.TrimSpace(leftToUser().ReplaceAllString(sentence, "")); sentence != "" {
			sentences.WriteString(offerStart + sentence + "\n")
		}
	}
	return sentences.String()
}

func exchangesOf(questions []question) (exchanges []exchange) {
	for _, q := range questions {
		exchanges = append(exchanges, q.exchanges()...)
	}
	return exchanges
}

// exchanges leaves the question out unless it was answered with a yes or a no, or has no
// options: "Push it, or keep it here?" also holds the option that was not chosen.
func (q *question) exchanges() (exchanges []exchange) {
	for _, o := range q.chosen {
		switch first, alone := firstWord(o.label); {
		case alone && words().Noes.Has(first):
			exchanges = append(exchanges, exchange{q.text, no}, exchange{"", o.afterFirstWord()})
		case words().Noes.Has(first): // "Skip the tests", whose description says what would not happen
			exchanges = append(exchanges, exchange{"", o.label})
		case words().Yeses.Has(first) && q.takesPlainYes():
			exchanges = append(exchanges, exchange{q.text + "\n" + asOffer(o.description), yes + " " + o.label})
		default:
			exchanges = append(exchanges, exchange{asOffer(o.description), yes + " " + o.label})
		}
	}
	if q.typed == "" {
		return exchanges
	}
	first, _ := firstWord(q.typed)
	if len(q.options) == 0 || words().Yeses.Has(first) && q.takesPlainYes() {
		return append(exchanges, exchange{q.text, q.typed})
	}
	return append(exchanges, exchange{"", q.typed})
}

// takesPlainYes is false if several options say yes, each to a part of the question.
func (q *question) takesPlainYes() bool {
	agreeing := 0
	for _, o := range q.options {
		if first, _ := firstWord(o.label); words().Yeses.Has(first) {
			agreeing++
		}
	}
	return agreeing <= 1
}

// firstWord returns it in lower case, and whether it stands alone, as in "No" and "No, thanks".
func firstWord(text string) (word string, alone bool) {
	end := strings.IndexAny(text+".", " "+pauses)
	rest := strings.TrimLeft(text[end:], " ")
	return strings.ToLower(text[:end]), rest == "" || strings.IndexAny(rest, pauses) == 0
}

const pauses = ",.;:!(-–—，。、"

func (o option) afterFirstWord() string {
	return strings.TrimLeft(o.label[strings.IndexAny(o.label+".", " "+pauses):], " "+pauses)
}
