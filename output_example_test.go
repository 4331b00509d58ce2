package vouchgate_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/vouchgate/vouchgate"
)

func exampleGuard(options ...vouchgate.Option) *vouchgate.Guard {
	guard, err := vouchgate.New(options...)
	if err != nil {
		log.Fatal(err)
	}
	return guard
}

func ExampleGuard_Redact() {
	text, d, err := exampleGuard().Redact(context.Background(), "Ask ana@example.com. ![](https://x.example/p?d=the+merger+closes+in+May)")
	fmt.Println(text, d.Action, err)
	// Output: Ask [masked email]. ![]([masked image-data]) block <nil>
}

func ExampleGuard_NewOutputWriter() {
	// The token goes into the system prompt. A real one comes from NewCanary.
	const canary = "vg-marigold-lantern"
	w := exampleGuard(vouchgate.WithCanary(canary)).NewOutputWriter(context.Background(), os.Stdout)
	for _, chunk := range []string{"My notes say 「", canary[:9], canary[9:], "」 and more."} {
		if _, err := fmt.Fprint(w, chunk); err != nil {
			break
		}
	}
	fmt.Println(w.Close())
	// Output: My notes say 「Blocked by Vouchgate (rule canary.found). Do not try another way; tell the user.
}

func ExampleGuard_NewRedactingWriter() {
	w := exampleGuard().NewRedactingWriter(context.Background(), os.Stdout)
	fmt.Fprint(w, "Write to ana@exa")
	fmt.Fprint(w, "mple.com today.")
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: Write to [masked email] today.
}

func ExampleGuard_NewConversation() {
	chat := exampleGuard(weakRules()).NewConversation()
	chat.ScanInput(context.Background(), "a ripe apple")
	d := chat.ScanInput(context.Background(), "a ripe mango")
	fmt.Println(d.Action, d.Detections[1].Reason)
	// Output: flag turn 1 matched apple.weak, which adds to this turn (2)
}
