package hook

import (
	"bytes"
	"context"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// screen scans a result, and does as much of what the policy wants as the host allows.
func (h *handler) screen(ctx context.Context, callID string) verdict {
	out := &h.output
	call := vouchgate.Call{ID: callID, Tool: h.call.Tool}
	s := h.session.ScreenResult(ctx, call, out.result, vouchgate.Delivery{CannotReplace: !out.replaceable, Reread: h.reread})
	switch {
	case s.Withhold:
		return verdict{notice: s.Notice, replacement: h.withheld(s.Notice), replacementText: s.Notice}
	case s.Mask == nil:
		return verdict{notice: s.Notice}
	}
	masked, text := h.masked(s.Mask), out.result.Text
	if bytes.Equal(masked, out.raw) && (!out.result.Error || s.Mask("", text) == text) {
		return verdict{notice: s.Notice}
	}
	v := verdict{notice: s.Notice, replacement: masked, replacementText: textOf(masked)}
	if out.result.Error {
		v.replacementText = s.Mask("", text)
	}
	change := "masked a secret in"
	if s.Removed {
		change = "removed suspect text from"
	}
	v.replacementText = "The tool ran. Vouchgate " + change + " its result. " + s.Notice + "\n" + v.replacementText
	return v
}

// masked leaves alone the strings that give a result its shape.
func (h *handler) masked(mask func(field, text string) string) []byte {
	return jsonx.Rewrite(h.output.raw, func(field, text string) string {
		if isShape(field, text) {
			return text
		}
		return mask(field, text)
	})
}

// reread returns all the text from which a replacement would be made.
func (h *handler) reread(mask func(field, text string) string) string {
	texts := jsonx.Strings(h.masked(mask))
	if h.output.result.Error {
		texts = append(texts, mask("", h.output.result.Text))
	}
	return strings.Join(texts, "\n")
}

// withheld returns the result with the notice for its content. Claude Code ignores a
// replacement that does not have the shape of the original.
func (h *handler) withheld(notice string) []byte {
	if h.mcp && !isString(h.output.raw) {
		blocks := []jsonx.Map{{"type": "text", "text": notice}}
		if bytes.HasPrefix(h.output.raw, []byte("[")) {
			return jsonx.Encode(blocks)
		}
		return jsonx.Encode(jsonx.Map{"content": blocks})
	}
	var longest []byte
	jsonx.Walk(h.output.raw, func(t jsonx.Token) {
		if t.IsString() && !t.IsKey && len(t.Value) > len(longest) {
			longest = t.Value
		}
	})
	place := jsonx.Unquote(longest)
	return jsonx.Rewrite(h.output.raw, func(field, text string) string {
		switch {
		case isShape(field, text):
			return text
		case text == place:
			return notice
		}
		return ""
	})
}
