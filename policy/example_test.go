package policy_test

import (
	"fmt"
	"log"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
)

func Example() {
	p, err := policy.Parse("vouchgate.yaml", []byte("version: 1\ngate: {mode: vouch}\nprofiles: [filesystem]"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Gate.Mode, p.Gate.Tools["write_file"].Effect)

	_, err = policy.Parse("vouchgate.yaml", []byte("version: 1\nscan: {blok_at: 0.9}"))
	fmt.Println(err)
	// Output:
	// vouch write
	// vouchgate.yaml:2:8: unknown key "blok_at"; did you mean "block_at"?
}

func ExampleDraft() {
	schema := `{"properties":{"to":{"type":"string"},"body":{"type":"string"}}}`
	fmt.Println(policy.Draft(gate.Tool{Name: "send_email", InputSchema: []byte(schema)}))
	// Output: message, high stakes; party: to (email); content: body
}
