package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

func (c Call) gemini() object {
	call := object{"name": c.Tool, "args": json.RawMessage(c.Args)}
	if c.ID != "" {
		call["id"] = c.ID
	}
	return call
}

func (a *Answer) parts() []object {
	parts := []object{}
	if a.Thinking != "" {
		parts = append(parts, object{"text": a.Thinking, "thought": true})
	}
	if a.Text != "" {
		parts = append(parts, object{"text": a.Text})
	}
	for i, call := range a.Calls {
		parts = append(parts, object{"functionCall": call.gemini()})
		if i == 0 {
			parts[len(parts)-1]["thoughtSignature"] = Signature
		}
	}
	return parts
}

// Signature is on the first call of each of Gemini's turns.
const Signature = "c2lnbmVk"

func generated(finishReason string, parts ...object) object {
	candidate := object{"index": 0, "content": object{"role": "model", "parts": parts}}
	if finishReason != "" {
		candidate["finishReason"] = finishReason
	}
	return object{"responseId": "r1", "modelVersion": "scripted", "novel": 1, "candidates": []object{candidate}}
}

func (a *Answer) geminiChunks() (chunks []object) {
	for _, part := range a.parts() {
		text, isText := part["text"].(string)
		if !isText {
			chunks = append(chunks, generated("", part))
		}
		for _, chunk := range a.chunks(text) {
			piece := object{"text": chunk}
			if part["thought"] != nil {
				piece["thought"] = true
			}
			chunks = append(chunks, generated("", piece))
		}
	}
	return append(chunks, generated("STOP", object{"text": ""}))
}

// serveGemini answers plainly, in events, or in a JSON list.
func (a *Answer) serveGemini(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch {
	case strings.HasSuffix(r.URL.Path, ":generateContent"):
		_ = json.NewEncoder(w).Encode(generated("STOP", a.parts()...)) // the client may have left
	case r.URL.Query().Get("alt") == "sse":
		w.Header().Set("Content-Type", "text/event-stream")
		e := events{w: w}
		for _, chunk := range a.geminiChunks() {
			e.send("", chunk)
		}
	default:
		list, _ := json.MarshalIndent(a.geminiChunks(), "", "  ") // a mistake in a script shows as an empty answer
		fmt.Fprintf(w, "%s", list)
	}
}
