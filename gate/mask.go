package gate

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
)

// MaskedArguments returns a call's arguments as valid JSON that is fit for a record. A secret,
// known by its shape or its place, is replaced by "[masked KIND]". So is the whole of a string,
// number or key that holds a disguised one, or a secret or private value that the session had
// read at its last step. Arguments with nothing to mask are returned as they are, without a
// copy; those that do not parse become one string.
func (s *Session) MaskedArguments(call Call) json.RawMessage {
	s.mu.Lock()
	defer s.mu.Unlock()
	masked, _ := s.maskCall(call, s.keysOf(call).Question)
	s.parsed = lastParsed{}
	return masked
}

// maxUnparsedBytes bounds the refused arguments that are still searched and shown.
const maxUnparsedBytes = 1 << 20

// maskCall returns a call's arguments as a record shows them, and what it took out of them.
func (s *Session) maskCall(call Call, question index.Key) (json.RawMessage, *redact.Secrets) {
	if masked, secrets := s.parsed.maskedFormOf(call, question); secrets != nil {
		return masked, secrets
	}
	root, err := s.parsed.take(call, question)
	switch {
	case err != nil && len(call.Args) > maxUnparsedBytes:
		root = tree.Node{Kind: tree.String, Text: "[masked oversized]"}
	case err != nil:
		root = tree.Node{Kind: tree.String, Text: string(call.Args)}
	}
	secrets := redact.Arguments(call.Tool, &root, s.wholeMask)
	masked := call.Args
	if secrets.Changed || len(root.Children) == 0 {
		masked = root.AppendJSON(nil)
	}
	s.parsed.keepMaskedForm(call, question, masked, secrets)
	return masked, secrets
}

// wholeMask returns the mask of a text that holds a leak which cannot be cut out of it: a
// disguised credential, or a secret or private value that the session has read. Otherwise it returns "".
func (s *Session) wholeMask(text string) string {
	found := s.leakIn(text)
	onlyCredential := found.credential != "" && found == leaked{credential: found.credential}
	if onlyCredential && s.leakIn(secret.MaskAll(text, secret.Credential)) == (leaked{}) {
		return ""
	}
	return found.mask()
}

// masked returns a text without what must not be recorded.
func (s *Session) masked(text string) string {
	if mask := s.wholeMask(text); mask != "" {
		return mask
	}
	return redact.Text(text)
}

// display makes text fit for a record: short, and with no secret in it.
func (s *Session) display(text string) string {
	return printable.Shorten(s.masked(text), maxNameBytes)
}

// maskParts masks the values that a decision quotes from a call. Cut out of their
// argument, secrets and parts of them can no longer be recognised.
func (s *Session) maskParts(call Call, question index.Key, passages []passage, origins []decision.Provenance, refusals []refusal) {
	if len(origins) == 0 && len(refusals) == 0 {
		return
	}
	_, secrets := s.maskCall(call, question)
	leaking := s.leakingArguments(passages, origins)
	for i := range origins {
		p := &origins[i]
		p.Value = cmp.Or(leaking[p.Argument], secrets.Part(p.Value))
	}
	for i := range refusals {
		f := &refusals[i].detection
		shown := secrets.Part(f.Evidence.Excerpt)
		if shown != "" && len(leaking) > 0 {
			shown = cmp.Or(leaking[s.display(refusals[i].argument)], shown)
		}
		f.Advice = strings.ReplaceAll(f.Advice, strconv.Quote(f.Evidence.Excerpt), strconv.Quote(shown))
		f.Evidence.Excerpt, f.Reason, f.Advice = shown, secrets.WithoutRepeats(f.Reason), secrets.WithoutRepeats(f.Advice)
	}
}

// leakingArguments maps the name of each argument that holds a leak to the mask of all its values.
func (s *Session) leakingArguments(passages []passage, origins []decision.Provenance) (masks map[string]string) {
	for _, p := range passages {
		if shownWhole := len(origins) == 1 && origins[0].Value == p.text; shownWhole || len(origins) == 0 {
			continue
		}
		if mask := s.leakIn(p.text).mask(); mask != "" {
			if masks == nil {
				masks = map[string]string{}
			}
			masks[s.display(p.argument)] = mask
		}
	}
	return masks
}
