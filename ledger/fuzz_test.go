package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"math/bits"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"
)

func fixedPrivateKey() string {
	private, _, _ := note.GenerateKey(bytes.NewReader(make([]byte, 32)), keyName)
	return private
}

// fixedLedger is the same in every process, as the fuzzer's workers need it to be.
func fixedLedger(f *testing.F) (*fixture, *head) {
	ledger, h := newFixture(f), &head{origin: originPrefix + "fixed"}
	ledger.key = must(parseKey(fixedPrivateKey()))
	d := refusal("1")
	d.Timestamp = time.Unix(1_600_000_000, 0)
	var log []byte
	for seq, record := range [][]byte{[]byte(`{"type":"a"}`), must(d.MarshalJSON()), []byte(`{"type":"b"}`)} {
		line := ledger.key.appendLine(nil, int64(seq), h.last, record)
		h.add(line[:len(line)-1])
		log = append(log, line...)
	}
	ledger.replace("", log)
	ledger.replace(checkpointSuffix, must(h.sign(ledger.key)))
	if report := ledger.verify(VerifyOptions{}); report.Fault != nil {
		f.Fatal(report.Fault)
	}
	return ledger, h
}

// treeHash follows RFC 6962, section 2.1.
func treeHash(lines [][]byte) [sha256.Size]byte {
	switch len(lines) {
	case 0:
		return sha256.Sum256(nil)
	case 1:
		return sha256.Sum256(slices.Concat([]byte{0}, lines[0]))
	}
	half := 1 << (bits.Len(uint(len(lines)-1)) - 1)
	left, right := treeHash(lines[:half]), treeHash(lines[half:])
	return sha256.Sum256(slices.Concat([]byte{1}, left[:], right[:]))
}

func FuzzVerify(f *testing.F) {
	ledger, h := fixedLedger(f)
	genuine, checkpoint := ledger.read(""), ledger.read(checkpointSuffix)
	f.Add(genuine, checkpoint, false)
	f.Add(ledger.key.appendLine(nil, 1, h.last, []byte(`{"type":"segment","frontier":[]}`)), checkpoint, false)
	f.Add(slices.Concat(genuine, ledger.key.appendLine(nil, 3, h.last, []byte(`{"type":"c"}`))), checkpoint, false)
	f.Add(genuine, []byte(h.text()), true)
	f.Fuzz(func(t *testing.T, log, signed []byte, hasKey bool) {
		if hasKey {
			signed, _ = note.Sign(&note.Note{Text: string(signed)}, must(ledger.key.signer())) // or there is no checkpoint
		}
		ledger.t = t
		ledger.replace("", log)
		ledger.replace(checkpointSuffix, signed)
		report, err := Verify(t.Context(), File(ledger.path), ledger.key.Public(), VerifyOptions{})
		if err != nil || report.Fault != nil {
			if bytes.Equal(log, genuine) && bytes.Equal(signed, checkpoint) {
				t.Errorf("the genuine ledger fails: %v, %v", report.Fault, err)
			}
			return
		}
		if !hasKey && (!bytes.HasPrefix(log, genuine) || !bytes.HasPrefix(signed, []byte(h.text()))) {
			t.Errorf("%q verified under %q", log, signed)
		}
		root := treeHash(bytes.Split(log, []byte("\n"))[:report.Records-report.Uncovered])
		if want := strings.Split(string(signed), "\n")[2]; report.Pruned == 0 && string(must(json.Marshal(root[:]))) != `"`+want+`"` {
			t.Errorf("%q verified under the root %s", log, want)
		}
	})
}

func FuzzProof(f *testing.F) {
	ledger, h := fixedLedger(f)
	lines := strings.Split(string(ledger.read("")), "\n")
	for seq := range h.size {
		f.Add(must(json.Marshal(must(Prove(f.Context(), File(ledger.path), ledger.key.Public(), seq)))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var p Proof
		if json.Unmarshal(data, &p) != nil || p.Check(ledger.key.Public()) != nil {
			return
		}
		if p.Seq < 0 || p.Seq >= h.size || p.Record != lines[p.Seq] || !strings.HasPrefix(p.Checkpoint, h.text()) {
			t.Errorf("%+v holds", p)
		}
	})
}

func FuzzKey(f *testing.F) {
	genuine := must(parseKey(fixedPrivateKey()))
	signed := must((&head{origin: originPrefix + "fixed"}).sign(genuine))
	f.Add(fixedPrivateKey())
	f.Add(genuine.Public())
	f.Fuzz(func(t *testing.T, text string) {
		if key, err := parseKey(text); err == nil && key.Public() != genuine.Public() {
			t.Errorf("a damaged key reads as %s", key)
		}
		if verifier, err := parsePublicKey(text); err == nil {
			if _, err := openCheckpoint(signed, verifier); err != nil {
				t.Errorf("a damaged public key is accepted, and blames the ledger: %v", err)
			}
		}
	})
}
