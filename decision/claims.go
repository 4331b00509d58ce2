package decision

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"time"
)

const claimsVersion = 1

// Claims is the part of a decision that its id covers, with the expiry.
type Claims struct {
	V         int      `json:"v"`
	Stage     Stage    `json:"stage"`
	Action    Action   `json:"action"`
	Mode      string   `json:"mode"`
	Evaluated bool     `json:"evaluated"`
	Enforced  bool     `json:"enforced"`
	Rules     []string `json:"rules"` // those that fired, sorted
	AgentID   string   `json:"agent_id"`
	ToolName  string   `json:"tool_name"`
	// SubjectSHA256 is the digest of the text or the arguments, taken after
	// secrets are masked: a short secret can be guessed from its digest.
	SubjectSHA256 string `json:"subject_sha256"`
	PolicySHA256  string `json:"policy_sha256"`
}

// Errors that [Decision.Verify] wraps.
var (
	ErrTampered = errors.New("the decision was altered")
	ErrExpired  = errors.New("the decision has expired")
)

// Seal sets Claims and ID from the other fields and the two hex digests, and
// Timestamp if it is zero. A later change to those fields fails [Decision.Verify].
func (d *Decision) Seal(subjectSHA256, policySHA256 string) {
	if d.Timestamp.IsZero() {
		d.Timestamp = time.Now().UTC()
	}
	d.Claims = d.claims(subjectSHA256, policySHA256)
	d.ID = d.Claims.id(d.ExpiresAt)
}

// Verify checks that the id is the content address of the claims and expiry,
// that the readable fields agree with the claims, and that the decision has
// not expired at now. It catches a careless edit. Whoever edits a record can
// also recompute its id, so it proves nothing about who wrote it.
func (d Decision) Verify(now time.Time) error {
	if d.Claims.id(d.ExpiresAt) != d.ID {
		return fmt.Errorf("%w: decision_id is not the digest of its claims and expiry", ErrTampered)
	}
	if readable := d.claims(d.Claims.SubjectSHA256, d.Claims.PolicySHA256); readable.id(d.ExpiresAt) != d.ID {
		return fmt.Errorf("%w: its readable fields disagree with its claims", ErrTampered)
	}
	if !d.ExpiresAt.IsZero() && now.Unix() >= d.ExpiresAt.Unix() {
		return fmt.Errorf("%w: it held until %s", ErrExpired, d.ExpiresAt.UTC().Format(time.RFC3339))
	}
	return nil
}

func (d *Decision) claims(subjectSHA256, policySHA256 string) Claims {
	return Claims{
		V:             claimsVersion,
		Stage:         d.Stage,
		Action:        d.Action,
		Mode:          d.Mode,
		Evaluated:     d.Evaluated,
		Enforced:      !d.Observed,
		Rules:         distinct(d.Detections, func(f *Detection) string { return f.Rule }),
		AgentID:       d.AgentID,
		ToolName:      d.ToolName,
		SubjectSHA256: subjectSHA256,
		PolicySHA256:  policySHA256,
	}
}

// id equals [ID] of the claims' JSON. It writes the canonical form directly,
// keys in order, because every check pays for it.
func (c *Claims) id(expiresAt time.Time) string {
	b := append(make([]byte, 0, 512), '{')
	if !expiresAt.IsZero() {
		b = append(strconv.AppendInt(append(b, `"_expires_at":`...), expiresAt.Unix(), 10), ',')
	}
	b = appendString(append(b, `"action":`...), string(c.Action))
	b = appendString(append(b, `,"agent_id":`...), c.AgentID)
	b = strconv.AppendBool(append(b, `,"enforced":`...), c.Enforced)
	b = strconv.AppendBool(append(b, `,"evaluated":`...), c.Evaluated)
	b = appendString(append(b, `,"mode":`...), c.Mode)
	b = appendString(append(b, `,"policy_sha256":`...), c.PolicySHA256)
	b = append(b, `,"rules":[`...)
	for i, rule := range c.Rules {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendString(b, rule)
	}
	b = appendString(append(b, `],"stage":`...), string(c.Stage))
	b = appendString(append(b, `,"subject_sha256":`...), c.SubjectSHA256)
	b = appendString(append(b, `,"tool_name":`...), c.ToolName)
	b = strconv.AppendInt(append(b, `,"v":`...), int64(c.V), 10)
	return hexDigest(append(b, '}'))
}

func hexDigest(b []byte) string {
	sum := sha256.Sum256(b)
	var text [2 * sha256.Size]byte
	hex.Encode(text[:], sum[:])
	return string(text[:])
}
