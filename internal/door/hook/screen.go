package hook

import (
	"bytes"
	"context"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door"
)

// screen scans a result, and does as much of what the policy wants as the host allows.
func (h *handler) screen(ctx context.Context, callID string) verdict {
	out := &h.output
	text := out.text()
	document := vouchgate.Document{Text: text, Source: "tool:" + h.call.Tool}
	if !out.replaceable {
		return verdict{notice: door.Of(h.session).ScreenUnreplaceable(ctx, callID, document).Notice}
	}
	s := h.session.Screen(ctx, callID, document)
	switch {
	case s.Withhold:
		return verdict{notice: s.Notice, replacement: h.withheld(s.Notice), replacementText: s.Notice}
	case s.Mask == nil:
		return verdict{notice: s.Notice}
	}
	masked := rewrite(out.raw, func(field, text string) string {
		if isMedia(field, text) {
			return text
		}
		return s.Mask(field, text)
	})
	if bytes.Equal(masked, out.raw) && (!out.result.Error || s.Mask("", text) == text) {
		return verdict{notice: s.Notice}
	}
	v := verdict{notice: s.Notice, replacement: masked, replacementText: textOf(masked)}
	if out.result.Error {
		v.replacementText = s.Mask("", text)
	}
	v.replacementText = "The tool ran. Vouchgate masked a secret in its result. " + s.Notice + "\n" + v.replacementText
	return v
}

// withheld returns the result with the notice for its content. Claude Code ignores a
// replacement that does not have the shape of the original.
func (h *handler) withheld(notice string) []byte {
	if h.mcp && !isString(h.output.raw) {
		blocks := []object{{"type": "text", "text": notice}}
		if bytes.HasPrefix(h.output.raw, []byte("[")) {
			return encode(blocks)
		}
		return encode(object{"content": blocks})
	}
	longest := ""
	eachString(h.output.raw, func(s jsonString) {
		if !s.isKey && len(s.text) > len(longest) {
			longest = s.text
		}
	})
	return rewrite(h.output.raw, func(field, text string) string {
		switch {
		case isShape(field, text):
			return text
		case text == longest:
			return notice
		}
		return ""
	})
}
