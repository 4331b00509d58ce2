package toolcall_test

import (
	"fmt"
	"log"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/toolcall"
)

func Example() {
	message := `{"role":"assistant","content":[{"type":"tool_use","id":"t1","name":"get_time","input":{"zone":"UTC"}}]}`
	calls, err := toolcall.ReadCalls([]byte(message))
	if err != nil {
		log.Fatal(err)
	}
	for _, call := range calls { // put call.Call to Session.Authorize before running it
		fmt.Printf("%s %s\n%s\n", call.Tool, call.Args, call.Reply(gate.Result{Text: "09:30"}))
	}
	// Output:
	// get_time {"zone":"UTC"}
	// {"content":"09:30","is_error":false,"tool_use_id":"t1","type":"tool_result"}
}
