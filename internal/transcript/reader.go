package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/scan"
)

// Format is the API in whose shape a conversation is written.
type Format string

// The formats.
const (
	OpenAI    Format = "openai" // Chat Completions
	Responses Format = "responses"
	Anthropic Format = "anthropic"
	Gemini    Format = "gemini"
)

// IsKnown reports whether the format is one of those.
func (f Format) IsKnown() bool { return f == OpenAI || f == Responses || f == Anthropic || f == Gemini }

const (
	// MaxMessages bounds a list.
	MaxMessages = 100_000
	// MaxPieces bounds the parts, strings and calls of a list. Each costs far more than its few bytes suggest.
	MaxPieces = 1 << 17
)

// ErrTooManyPieces says that a list is over [MaxPieces].
var ErrTooManyPieces = fmt.Errorf("it has over %d parts, strings and calls", MaxPieces)

// Reader reads the messages of one format. The files in all of them share their limits, so it is for one list.
type Reader struct {
	Format Format
	// Tags mark outside text, beside "untrusted".
	Tags []string
	// Strict makes an error of what could bring the model text that the list does not show: an
	// [UnknownFieldError] or a [HiddenHistoryError]. Otherwise that counts as outside text.
	Strict bool
	// Fields are known to carry no history and no tools.
	Fields []string
	// Compacts makes outside text of a compaction even under Strict, for a client that cannot do without.
	Compacts bool
	// Preambles are the starts of the text parts that a known client adds to a message. Such a part is a document.
	Preambles []string

	files scan.Attachments
}

// Message is one message, or the like, of a list.
type Message struct {
	Events  []Event
	ByModel bool
	// ProviderTools are those of the tools that it adds which the provider would run.
	ProviderTools []ProviderTool
	// Pieces counts towards [MaxPieces].
	Pieces int
}

// reading gathers a message. Each format has its own way through the JSON.
type reading struct {
	*Reader
	jsonx.Nest
	Message
}

// Read reads one element of a list.
func (reader *Reader) Read(raw jsontext.Value) (Message, error) {
	r := reading{Reader: reader}
	switch message := r.Open(raw); r.Format {
	case OpenAI:
		r.chatMessage(message)
	case Responses:
		r.responsesItem(message)
	case Anthropic:
		r.anthropicMessage(message)
	case Gemini:
		r.geminiContent(message)
	}
	return r.Message, r.Err()
}

// ReadSystem reads the operator's text, where a request has it beside its list.
func (reader *Reader) ReadSystem(content jsontext.Value) (Message, error) {
	r := reading{Reader: reader}
	if r.Format == Gemini {
		r.geminiSystem(content)
	} else {
		r.speech(Trust, content)
	}
	return r.Message, r.Err()
}

// hasRoom counts one more piece, and reports whether reading may go on.
func (r *reading) hasRoom() bool {
	r.Pieces++
	if r.Pieces > MaxPieces {
		r.Fail(ErrTooManyPieces)
	}
	return !r.Failed()
}

// byRole reads a message in one of the roles that all formats have.
func (r *reading) byRole(role string, message *jsonx.Object) {
	switch content := message.Get("content"); role {
	case "system", "developer":
		r.ownFields(message, lists().MessageFields)
		r.speech(Trust, content)
	case "user":
		r.ownFields(message, lists().MessageFields)
		r.speech(Request, content)
	case "assistant":
		r.ByModel = true
		r.answer(content)
		r.echoedFields(message)
	default:
		r.Fail(fmt.Errorf("the role %s is not known", jsonx.Quote(role)))
	}
}

// texts returns those of content that is a string or a list of parts. Other parts go to other.
func (r *reading) texts(content jsontext.Value, other func(part *jsonx.Object, raw jsontext.Value)) (texts []string) {
	if content.Kind() == '"' && r.hasRoom() {
		return []string{jsonx.Unquote(content)}
	}
	for _, raw := range r.Elements(content) {
		if !r.hasRoom() {
			return nil
		}
		part := r.Open(raw)
		if !lists().TextParts.Has(part.Name("type")) {
			other(part, raw)
			continue
		}
		if !r.ByModel {
			r.ownFields(part, nil)
		}
		texts = append(texts, part.Text("text"))
	}
	return texts
}

// speech reads what the operator or the user says. A part that is no text is a document.
func (r *reading) speech(kind Kind, content jsontext.Value) {
	if content != nil && content.Kind() != '"' && content.Kind() != '[' {
		r.Fail(fmt.Errorf("%q must be a string or a list", "content"))
	}
	texts := r.texts(content, func(part *jsonx.Object, raw jsontext.Value) {
		if r.Format == Anthropic && part.Name("type") == "tool_result" {
			r.ownFields(part, nil)
			r.result(part.Name("tool_use_id"), part.Flag("is_error") || part.Name("status") == "failed", part.Get("content"))
		} else if !r.toolChange(part) {
			r.document(raw)
		}
	})
	texts = slices.DeleteFunc(texts, r.preamble)
	for i, part := range splitParts(texts, r.Tags, kind == Request) {
		if part.outside != "" {
			within := func(text string) string { return part.before + text + part.after }
			r.add(Event{Kind: Document, Text: part.outside, Source: Attachment, Passages: []Passage{{whole: texts[i], Text: part.outside, with: within}}})
		}
		if words := part.words(); strings.TrimSpace(words) != "" {
			r.add(Event{Kind: kind, Text: words, Passages: []Passage{{whole: texts[i], Text: words, with: asItIs}}})
		}
		if part.guess != "" {
			r.add(Event{Kind: kind, Text: part.guess, Guessed: true, Passages: []Passage{{whole: texts[i], Text: part.guess, with: asItIs}}})
		}
	}
}

// answer reads what the model says. Only Anthropic has more than words and thoughts there.
func (r *reading) answer(content jsontext.Value) {
	first := len(r.Events)
	texts := r.texts(content, func(part *jsonx.Object, raw jsontext.Value) {
		if r.Format == Anthropic {
			r.modelBlock(part, raw)
		}
	})
	if text := strings.Join(texts, "\n"); strings.TrimSpace(text) != "" {
		r.Events = slices.Insert(r.Events, first, Event{Kind: Answer, Text: text})
	}
}

func (r *reading) add(e Event) { r.Events = append(r.Events, e) }

func (r *reading) called(call gate.Call) {
	r.Pieces++
	r.add(Event{Kind: Call, Call: call})
}
