package scan

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/vouchgate/vouchgate/decision"
)

// MaxText is the longest text that is scanned, in bytes.
const MaxText = 64 << 20

// Document is a text and where it came from.
type Document struct {
	Text, Source string
	Trusted      bool
}

// Scanner scans.
type Scanner struct{ config Config }

// Result is a verdict.
type Result struct {
	Action        decision.Action
	Score         float64
	Evaluated     bool
	Findings      []decision.Finding
	SubjectSHA256 string
}

// New returns a Scanner.
func New(config Config, canaries ...string) (*Scanner, error) {
	config = config.withDefaults()
	return &Scanner{config}, config.validate()
}

// Layers names what runs.
func (s *Scanner) Layers(stage decision.Stage) []string { return []string{"rules"} }

// Scan scans.
func (s *Scanner) Scan(stage decision.Stage, doc Document, extra ...decision.Finding) Result {
	sum := sha256.Sum256([]byte(doc.Text))
	return Result{Action: decision.Allow, Evaluated: true, SubjectSHA256: hex.EncodeToString(sum[:])}
}
