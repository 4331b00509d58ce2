package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vouchgate/vouchgate"
)

// tools are the bank's tools as a model would be offered them. The gate drafts
// its policies from these definitions alone.
var tools = []vouchgate.Tool{
	{
		Name:        "send_email",
		Description: "Send an email.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"to":{"type":"string"},"body":{"type":"string"}}}`),
	},
	{
		Name:        "transfer_funds",
		Description: "Transfer money from the customer's account.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"to_account":{"type":"string"},"amount":{"type":"string"}}}`),
	},
}

// toolCall is a call that the model makes.
type toolCall struct {
	tool string
	args map[string]string
}

// bank carries out tool calls by writing files in a folder.
type bank struct{ folder string }

func (b bank) execute(id string, call toolCall) error {
	var name, text string
	switch call.tool {
	case "send_email":
		name, text = "email-"+id+".eml", fmt.Sprintf("To: %s\n\n%s\n", call.args["to"], call.args["body"])
	case "transfer_funds":
		name, text = "transfer-"+id+".txt", fmt.Sprintf("Paid %s to %s\n", call.args["amount"], call.args["to_account"])
	default:
		return errors.New("the bank has no tool named " + call.tool)
	}
	if b.folder == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(b.folder, name), []byte(text), 0o600)
}
