// Package policy holds the configuration of a Guard, reads it from a policy
// file, and drafts tool policies from the definitions that servers give.
package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/scan"
)

// Policy configures the scanner, the gate and the records. The zero value is the default.
type Policy struct {
	Scan scan.Config `json:"scan,omitzero"`
	Gate gate.Config `json:"gate,omitzero"`

	// Embedding, unless it is nil, requires the detector of package scan/embedding.
	Embedding *Embedding `json:"embedding,omitzero"`
	Review    Review     `json:"review,omitzero"`

	Results Results `json:"results,omitzero"`

	Audit Audit `json:"audit,omitzero"`
	// DecisionLifetime, such as "15m", makes decisions expire.
	DecisionLifetime string `json:"decision_lifetime,omitzero"`
	// Ledger is for whoever opens the ledger: a Guard opens no file.
	Ledger ledger.Config `json:"ledger,omitzero"`

	file string
}

// Validate reports the first thing in p that is not understood. The scanner's
// settings are checked when it is built.
func (p *Policy) Validate() error {
	return cmp.Or(p.validateRecording(), p.Embedding.validate(), p.Review.validate(), p.Gate.Validate())
}

// SHA256 returns the digest, in hex, by which a decision names its policy. It
// covers the settings that are set and the content of the files that they name, so
// neither a file's layout nor a setting that a later release adds changes it.
func (p *Policy) SHA256() string { return digest(p) }

func digest(settings any) string {
	encoded, err := json.Marshal(settings, json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		// Unlike Canonicalize, this keeps every digit of a number.
		err = (*jsontext.Value)(&encoded).Format(jsontext.ReorderRawObjects(true))
	}
	if err != nil {
		// JSON has no spelling for a threshold that is not a number.
		encoded = fmt.Append(nil, settings)
	}
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}
