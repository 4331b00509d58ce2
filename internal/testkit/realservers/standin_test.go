package realservers

import (
	"encoding/json"
	"errors"
	"io"
	"os"
)

// launchers are the names under which the test binary is a stand-in, so that the gateway
// chooses a profile from the command that users would give it.
var launchers = []string{"npx", "uvx", "docker"}

// A stand-in lists the tools in one file, and answers each call with another, which it then removes.
const toolsVariable, resultVariable = "STAND_IN_TOOLS", "STAND_IN_RESULT"

func standIn(in io.Reader, out io.Writer) error {
	for requests := json.NewDecoder(in); ; {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if request.ID == nil {
			continue
		}
		result, err := answer(request.Method)
		if err == nil {
			err = json.NewEncoder(out).Encode(object{"jsonrpc": "2.0", "id": request.ID, "result": json.RawMessage(result)})
		}
		if err != nil {
			return err
		}
	}
}

func answer(method string) ([]byte, error) {
	switch method {
	case "initialize":
		return encode(object{
			"protocolVersion": revision, "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "stand-in", "version": "1"},
		}), nil
	case "tools/list":
		var recorded struct{ Tools, Result json.RawMessage }
		data, err := os.ReadFile(os.Getenv(toolsVariable))
		if err := errors.Join(err, json.Unmarshal(data, &recorded)); err != nil || recorded.Result != nil {
			return recorded.Result, err
		}
		return encode(object{"tools": recorded.Tools}), nil
	case "tools/call":
		result, err := os.ReadFile(os.Getenv(resultVariable))
		return result, errors.Join(err, os.Remove(os.Getenv(resultVariable)))
	}
	return []byte("{}"), nil
}
