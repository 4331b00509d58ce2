package hook

import (
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

const (
	codePrefix   = "VG-"
	codeLength   = 5
	codeLifetime = time.Hour
)

var approvalPhrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^[ \t"'` + "`" + `]*(?:(?:yes|ok|okay|please)[ ,.]+)*approve[ \t]+(vg-\w+)`)
})

// offer returns the code by which the user can approve the call. The model is never
// told it, and it counts only in a prompt of the user's.
func (h *handler) offer(decisionID string) (code string, err error) {
	if open, ok := h.openOffer(h.subject); ok && open.Dir == h.call.Dir {
		return open.Code, nil
	}
	c := h.call
	n := note{
		Code: codePrefix + rand.Text()[:codeLength], Time: time.Now(), Decision: decisionID,
		ID: c.ID, Server: c.Server, Tool: c.Tool, Agent: c.Agent, Dir: c.Dir, Args: c.Args, MCP: h.mcp,
	}
	return n.Code, h.journal.add(noteOffered, h.subject, n)
}

func (h *handler) openOffer(subject digest) (note, bool) {
	for n := range h.journal.about(subject) {
		if n.kind == noteOffered || n.kind == noteRedeemed {
			return n, n.kind == noteOffered && time.Since(n.Time) < codeLifetime
		}
	}
	return note{}, false
}

func mayHoldCode(prompt string) bool { return strings.Contains(strings.ToUpper(prompt), codePrefix) }

// redeemCodes approves the calls whose codes the user typed. It returns the rest of
// the prompt, and what to tell the user.
func (h *handler) redeemCodes(prompt string) (rest, message string, err error) {
	if !mayHoldCode(prompt) {
		return prompt, "", nil
	}
	var messages []string
	for _, match := range approvalPhrase().FindAllStringSubmatch(prompt, maxListed) {
		said, failure := h.redeem(strings.ToUpper(match[1]))
		messages, err = append(messages, said), errors.Join(err, failure)
	}
	return approvalPhrase().ReplaceAllString(prompt, ""), strings.Join(messages, "\n"), err
}

func (h *handler) redeem(code string) (message string, err error) {
	for subject := range h.journal.subjects(noteOffered) {
		n, open := h.openOffer(subject)
		if !open || n.Code != code {
			continue
		}
		call := vouchgate.Call{ID: n.ID, Server: n.Server, Tool: n.Tool, Agent: n.Agent, Dir: n.Dir, Args: n.Args}
		approved, err := h.approveOffered(call, n)
		if err != nil || !approved {
			return "Vouchgate: the policy does not let that call go ahead.", err
		}
		return "Vouchgate: approved the call to " + shown(n.Tool) + ".", h.journal.add(noteRedeemed, subject, note{Code: code})
	}
	return "Vouchgate: " + shown(code) + " is used, expired or mistyped. Let the agent try again for a new code.", nil
}

// approve notes a person's yes to the question of a decision.
func (h *handler) approve(call vouchgate.Call, decisionID string) bool {
	door.Of(h.session).Expect(call, decisionID, time.Now())
	return h.session.Approve(call)
}

// approveOffered reads a call under the policy that refused it.
func (h *handler) approveOffered(call vouchgate.Call, offer note) (bool, error) {
	if len(h.profilesFor(call.Tool, offer.MCP)) > 0 {
		if offer.MCP {
			h.declare(call)
		}
		return h.approve(call, offer.Decision), nil
	}
	guard, err := h.Open()
	if err != nil {
		return false, err
	}
	if err := h.join(guard); err != nil {
		return false, err
	}
	h.declare(call)
	approved := h.approve(call, offer.Decision)
	return approved, h.join(h.guard)
}

const (
	maxListed    = 6
	maxShownText = 400 // bytes
)

func shown(text string) string { return printable.Line(printable.Shorten(text, maxShownText)) }

// explain tells the user why a call was stopped, with the values that the model is not told.
func explain(d decision.Decision) string {
	var lines []string
	for _, f := range d.Detections[:min(len(d.Detections), maxListed)] {
		lines = append(lines, fmt.Sprintf("- %s (rule %s)", shown(f.Reason), shown(f.Rule)))
	}
	vouched := []decision.Origin{decision.OriginUser, decision.OriginAllowed, decision.OriginRecord, decision.OriginListed}
	doubtful := slices.DeleteFunc(slices.Clone(d.Provenance), func(p decision.Provenance) bool { return slices.Contains(vouched, p.Origin) })
	for _, p := range doubtful[:min(len(doubtful), maxListed)] {
		from := "is in nothing that you wrote"
		if p.Source != "" && p.Origin != decision.OriginUnseen {
			from = "came from " + shown(p.Source)
		}
		lines = append(lines, fmt.Sprintf("- %s %s", shown(p.Value), from))
	}
	if more := len(doubtful) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more values, NOT SHOWN here", more))
	}
	arguments := "Arguments: " + printable.Line(printable.Shorten(string(d.Arguments), 4*maxShownText))
	if len(d.Arguments) == 0 || len(d.Arguments) > 4*maxShownText {
		arguments += " (NOT SHOWN in full)"
	}
	return strings.Join(append(lines, arguments), "\n")
}
