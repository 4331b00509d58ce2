// Package policy holds the configuration of a Guard, and drafts tool policies
// from the definitions that servers give.
package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/scan"
)

// Policy configures the scanner and the gate. The zero value is the default.
type Policy struct {
	Scan scan.Config `json:"scan,omitzero"`
	Gate gate.Config `json:"gate,omitzero"`
}

// SHA256 returns the digest, in hex, by which a decision names its policy.
func (p *Policy) SHA256() string {
	encoded, err := json.Marshal(p)
	if err != nil {
		// JSON has no spelling for a threshold that is not a number.
		encoded = fmt.Append(nil, p)
	}
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}
