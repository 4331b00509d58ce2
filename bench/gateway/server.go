package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
)

// serveArgument makes this program the server. It does next to nothing, so that
// its own time hides none of the gateway's.
const serveArgument = "serve"

const toolList = `{"tools":[
{"name":"read_note","description":"Returns a note.","inputSchema":{"type":"object","properties":
{"path":{"type":"string"},"offset":{"type":"integer"},"length":{"type":"integer"},"structured":{"type":"boolean"}}}},
{"name":"send_email","description":"Sends an email.","inputSchema":{"type":"object","properties":
{"to":{"type":"string"},"body":{"type":"string"}}}}]}`

type object = map[string]any

// arguments are those of both tools.
type arguments struct {
	Path       string `json:"path,omitempty"`
	Offset     int    `json:"offset,omitempty"`
	Length     int    `json:"length,omitempty"`
	Structured bool   `json:"structured,omitempty"`
	Picture    bool   `json:"picture,omitempty"`
	To         string `json:"to,omitempty"`
	Body       string `json:"body,omitempty"`
}

func serve(prosePath string, in io.Reader, out io.Writer) error {
	prose, err := readProse(prosePath)
	if err != nil {
		return err
	}
	requests, responses := json.NewDecoder(in), json.NewEncoder(out)
	responses.SetEscapeHTML(false)
	for {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ Arguments arguments }
		}
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var result any
		switch request.Method {
		case "initialize":
			result = object{"protocolVersion": revision, "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "notes", "version": "1"}}
		case "tools/list":
			result = json.RawMessage(toolList)
		case "tools/call":
			result = answer(request.Params.Arguments, prose)
		default:
			continue
		}
		if err := responses.Encode(object{"jsonrpc": "2.0", "id": request.ID, "result": result}); err != nil {
			return err
		}
	}
}

func answer(args arguments, prose []byte) object {
	if args.Picture {
		return object{"content": []object{{"type": "image", "mimeType": "image/png", "data": noise(args.Offset, args.Length)}}}
	}
	text := "Sent."
	if args.To == "" {
		start := args.Offset % (len(prose) - args.Length)
		text = fmt.Sprintf("%s\n%s", args.Path, prose[start:start+args.Length])
	}
	result := object{"content": []object{{"type": "text", "text": text}}}
	if args.Structured {
		result["structuredContent"] = object{"content": text}
	}
	return result
}

// noise stands for a picture, whose compressed bytes look random. It takes size bytes in base64.
func noise(seed, size int) []byte {
	const signature = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	data := make([]byte, size/4*3)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	copy(data, signature)
	return data
}
