package ledger

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
)

const (
	proofType    = "inclusion_proof"
	proofVersion = "1.0"
	// maxProved bounds the line in a proof, which has to be held in memory.
	maxProved = 32 << 20
)

// ErrNoRecord says that a record was never written, or has been pruned.
var ErrNoRecord = errors.New("there is no record")

// Proof shows that one record is in a ledger, and reveals no other record.
type Proof struct {
	Type          string `json:"type"`
	SchemaVersion string `json:"schema_version"`
	Seq           int64  `json:"seq"`
	// Record is the line, byte for byte and without its line feed.
	Record string `json:"record"`
	// Hashes is the RFC 6962 audit path in hex, from the leaf upwards.
	Hashes     []string `json:"hashes"`
	Checkpoint string   `json:"checkpoint"`
}

// Prove verifies a ledger and returns the proof for one record. A ledger that
// was tampered with gives a [*TamperError].
func Prove(ctx context.Context, source Source, publicKey string, seq int64) (*Proof, error) {
	proof := &Proof{Type: proofType, SchemaVersion: proofVersion, Seq: seq, Hashes: []string{}}
	v, err := newVerification(ctx, source, publicKey, VerifyOptions{Visit: func(line Line) (err error) {
		if at, _, ok := parseLink(line.Text); ok && at == seq {
			proof.Record, err = wholeText(line)
		}
		return err
	}})
	if err != nil {
		return nil, err
	}
	defer v.snapshot.Close()
	v.tree.want(func(r tlog.HashReader) { _, _ = tlog.ProveRecord(v.signed.size, seq, r) })
	report, err := v.run()
	switch {
	case err != nil:
		return nil, err
	case report.Fault != nil:
		return nil, report.Fault
	case proof.Record == "":
		return nil, fmt.Errorf("%w %d: the ledger holds %d, from record %d on", ErrNoRecord, seq, report.Records, report.Pruned)
	case seq >= v.signed.size:
		return nil, fmt.Errorf("no checkpoint covers record %d yet: a running writer signs within a second, and the next one when it closes", seq)
	}
	hashes, err := tlog.ProveRecord(v.signed.size, seq, &v.tree)
	for _, hash := range hashes {
		proof.Hashes = append(proof.Hashes, hex.EncodeToString(hash[:]))
	}
	proof.Checkpoint = report.Checkpoint
	return proof, err
}

func wholeText(line Line) (string, error) {
	if line.Long == nil {
		return string(line.Text), nil
	}
	if line.length() > maxProved {
		return "", fmt.Errorf("the record has %d bytes, and a proof holds at most %d MiB: hand over the ledger itself", line.length(), maxProved>>20)
	}
	var text strings.Builder
	text.Grow(int(line.length()))
	err := line.copyTo(&text, line.length())
	return text.String(), err
}

// Check verifies the proof with the public key alone. A proof that does not hold
// gives a [*TamperError].
func (p *Proof) Check(publicKey string) error {
	verifier, err := parsePublicKey(publicKey)
	if err != nil {
		return err
	}
	if p.Type != proofType || p.SchemaVersion != proofVersion {
		return errors.New(`that is not a proof of version ` + proofVersion + `, as "vouchgate audit prove" writes one`)
	}
	signed, err := openCheckpoint([]byte(p.Checkpoint), verifier)
	if errors.Is(err, errOtherFormat) {
		return err
	} else if err != nil {
		return &TamperError{Seq: -1, Problem: err.Error()}
	}
	if err := checkInclusion(p.Hashes, signed.size, signed.root(), p.Seq, tlog.RecordHash([]byte(p.Record))); err != nil {
		return &TamperError{Seq: p.Seq, Problem: "is not in the checkpoint's tree: the record or its proof was altered"}
	}
	if len(p.Record) > maxLine {
		return nil // as in a ledger, only its hash is checked
	}
	if err := checkRecord([]byte(p.Record)); err != nil {
		return &TamperError{Seq: p.Seq, Problem: "is not sound: " + err.Error()}
	}
	return nil
}

func checkInclusion(path []string, size int64, root tlog.Hash, seq int64, leaf tlog.Hash) (err error) {
	hashes := make(tlog.RecordProof, len(path))
	for i := range path {
		if hashes[i], err = parseHash(path[i]); err != nil {
			return err
		}
	}
	return tlog.CheckRecord(hashes, size, root, seq, leaf)
}
