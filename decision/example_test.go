package decision_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/vouchgate/vouchgate/decision"
)

// A record can be checked by whoever reads it later.
func Example() {
	made := decision.Decision{
		Stage: decision.StageInput, Action: decision.Block, Evaluated: true,
		Detections: []decision.Detection{{Detector: "rules", Rule: "refunds.promise", Score: 0.9}},
	}
	made.Seal("", "")
	record, err := json.Marshal(made)
	if err != nil {
		log.Fatal(err)
	}
	for _, record := range [][]byte{record, bytes.Replace(record, []byte(`"block"`), []byte(`"allow"`), 1)} {
		var d decision.Decision
		if err := json.Unmarshal(record, &d); err != nil {
			log.Fatal(err)
		}
		fmt.Println(d.Action, "tampered:", errors.Is(d.Verify(time.Now()), decision.ErrTampered))
	}
	// Output:
	// block tampered: false
	// allow tampered: true
}
