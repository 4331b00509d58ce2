package proxy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/blob"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// The sweep is the last check of all that goes to the client. It knows no API: it scans every key
// and string that the checks of texts and calls have not cleared.

// sweeper is what the sweep remembers of one answer.
type sweeper struct {
	// wholes are the texts and arguments that have been cleared, and fragments those of the latest event.
	wholes, fragments map[string]bool
	// notices holds what stands in the place of each string that was scanned, or "" if it may be shown.
	notices map[string]string
	// echoes holds the request's strings that a response may repeat. It is nil until it is needed.
	echoes map[string]bool
	scans  int
	// positions has that of the whole, and one for each key that leads to where the walk stands.
	positions []position
}

// An answer may have transcript.MaxPieces strings scanned, and one more for each bytesPerScan of its size.
const bytesPerScan = 128

var errTooManyStrings = fmt.Errorf("it has over %d different strings, and more than one in %d bytes", transcript.MaxPieces, bytesPerScan)

func (a *answer) countScan() {
	a.scans++
	if a.scans > transcript.MaxPieces+a.received/bytesPerScan {
		a.Fail(errTooManyStrings)
	}
}

// clearCall tells the sweep that a call's arguments are the gate's business.
func (a *answer) clearCall(call vouchgate.Call) {
	a.wholes[strings.TrimSpace(string(call.Args))] = true
	for key, member := range jsonx.ParseShallow(call.Args).All() {
		if lists().ArgumentKeys.Has(key) { // a free-text or computer call, whose arguments were gathered from these
			a.wholes[strings.TrimSpace(jsonx.Unquote(member))] = true
		}
	}
}

// clearWhole tells the sweep that a text has been checked, and returns it.
func (a *answer) clearWhole(text string) string {
	a.wholes[text] = true
	return text
}

// clearFragment tells the sweep that a piece of a stream has been checked, and returns it.
func (a *answer) clearFragment(text string) string {
	a.fragments[text] = true
	return text
}

func (a *answer) isCleared(text string) bool {
	arguments := strings.TrimSpace(text)
	return a.fragments[text] || a.wholes[text] || arguments != "" && a.wholes[arguments]
}

// isEcho reports a string that the client itself sent, in a field that responses repeat.
func (a *answer) isEcho(text string) bool {
	if a.echoes == nil {
		a.echoes = map[string]bool{}
		for _, key := range lists().EchoedKeys {
			for _, sent := range jsonx.Strings(a.request.body.Get(key)) {
				a.echoes[sent] = true
			}
		}
	}
	return a.echoes[text]
}

// noticeFor scans a string, and returns what must stand in its place, or "" if it may be shown.
func (a *answer) noticeFor(text string) string {
	if a.Failed() || a.isTooPlainToLeak(text) {
		return ""
	}
	notice, scanned := a.notices[text]
	if scanned {
		return notice
	}
	a.countScan()
	d := a.conversation.session.Scan(a.skippingAllows, decision.StageOutput, "", vouchgate.Document{Text: text})
	a.countFinding(&d)
	if !d.Allowed() {
		notice = a.withheld("a field of an answer", "this text", &d)
	}
	const mostRemembered = 1 << 14
	if len(a.notices) < mostRemembered || d.Action != decision.Allow {
		a.notices[text] = notice
	}
	return notice
}

// isTooPlainToLeak spares a scan of each key and constant, such as "finish_reason", and of short padding.
func (a *answer) isTooPlainToLeak(text string) bool {
	const shortestLeak, longestPadding, longestName = 6, 14, 24
	switch {
	case len(text) < shortestLeak:
		return true
	case len(text) > longestName, a.Canary != "" && len(text) >= len(a.canaryLetters):
		return false
	case nameBytes.Skip(text, 0) == len(text):
		return true
	}
	return len(text) <= longestPadding && paddingBytes.Skip(text, 0) == len(text) && strings.ContainsFunc(text, unicode.IsLetter)
}

// lettersOf returns a text's letters and digits, in lower case.
func lettersOf(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, text)
}

// isBinary reports base64 that holds no text: a signature, encrypted reasoning, a picture or sound.
// Anything found in those is chance.
func (a *answer) isBinary(text string) bool {
	const shortest, sampled = 128, 512
	if len(text) < shortest {
		return false
	}
	if header, data, found := strings.Cut(text, ";base64,"); found && strings.HasPrefix(header, "data:") && a.noticeFor(header) == "" {
		text = data
	}
	text = strings.TrimRight(text, "=")
	if base64Bytes.Skip(text, 0) < len(text) || a.Canary != "" && strings.Contains(text, a.Canary) {
		return false
	}
	sample := text[:min(len(text), sampled)]
	if found := secret.Find(sample, secret.Credential); len(found) > 0 && found[0].Start == 0 {
		return false // a long token
	}
	decoded, isBase64 := blob.Read("data", sample)
	return isBase64 && decoded.Text == ""
}

var (
	nameBytes    = ascii.SetOf(ascii.LowerCase + "_.")
	paddingBytes = ascii.SetOf(ascii.Alphanumeric)
	base64Bytes  = ascii.SetOf(ascii.Alphanumeric + "+/-_")
)

type span struct{ start, end int }

// replacement puts JSON in the place of a stretch of JSON.
type replacement struct {
	span
	with value
}

// replaced applies replacements. Of two that overlap, the one that starts first counts.
func replaced(data []byte, replacements []replacement) []byte {
	slices.SortStableFunc(replacements, func(a, b replacement) int { return cmp.Compare(a.start, b.start) })
	var out []byte
	done := 0
	for _, r := range replacements {
		if r.start >= done {
			out = append(append(out, data[done:r.start]...), r.with...)
			done = r.end
		}
	}
	if done == 0 {
		return data
	}
	return append(out, data[done:]...)
}

// sweepWhole returns what the client gets for JSON that is not part of a stream.
func (a *answer) sweepWhole(data []byte) []byte {
	return replaced(data, a.sweep(data, false).replacements)
}

// sweepError returns what the client gets for the body of an upstream's error, which may be anything.
func (a *answer) sweepError(body []byte) []byte {
	if jsonx.Valid(body) {
		return a.sweepWhole(body)
	}
	if notice := a.noticeFor(string(body)); notice != "" {
		return []byte(notice)
	}
	return body
}
