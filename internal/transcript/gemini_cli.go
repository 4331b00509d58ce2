package transcript

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// WithoutUntrustedContext takes off the tags that Gemini CLI puts around a result, so that a policy's format fits it.
func WithoutUntrustedContext(text string) string {
	const tag, escaped = "</untrusted_context>", "&lt;/untrusted_context&gt;"
	opening, rest, _ := strings.Cut(text, "\n")
	inner, closed := strings.CutSuffix(rest, "\n"+tag)
	source, opened := strings.CutPrefix(opening, "<untrusted_context")
	if !opened || !closed || source != ">" && !isSourceAttribute(source) {
		return text
	}
	return strings.ReplaceAll(inner, escaped, tag)
}

// isSourceAttribute accepts a tool's name, and nothing that the gate should have read.
func isSourceAttribute(text string) bool {
	name, opened := strings.CutPrefix(text, ` source="`)
	name, closed := strings.CutSuffix(name, `">`)
	return opened && closed && toolNameBytes.Skip(name, 0) == len(name)
}

var toolNameBytes = ascii.SetOf(ascii.Alphanumeric + "_-*")
