package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func TestAChangedByteAnywhereIsCaughtAndPlaced(t *testing.T) {
	f := newFixture(t).write(3)
	for _, suffix := range []string{"", checkpointSuffix} {
		data := f.read(suffix)
		file := must(os.OpenFile(f.path+suffix, os.O_WRONLY, 0))
		for i, c := range data {
			for _, other := range []byte{c ^ 1, c ^ 0x20} {
				must(file.WriteAt([]byte{other}, int64(i)))
				fault := f.verify(VerifyOptions{}).Fault
				if seq := int64(bytes.Count(data[:i], []byte("\n"))); fault == nil || suffix == "" && fault.Seq != seq {
					t.Fatalf("byte %d of log%s, in line %d: %v", i, suffix, seq+1, fault)
				}
			}
			must(file.WriteAt([]byte{c}, int64(i)))
		}
		f.check(file.Close())
	}
	f.sound()
}

// forge rewrites a record with a fresh id and rebuilds the chain after it, as
// someone who knows the format would.
func forge(key *Key, lines [][]byte, seq int, change func(*decision.Decision)) [][]byte {
	var d decision.Decision
	if err := json.Unmarshal(lines[seq], &d); err != nil {
		panic(err)
	}
	change(&d)
	d.Seal(d.Claims.SubjectSHA256, d.Claims.PolicySHA256)
	for i := seq; i < len(lines); i++ {
		prev := tlog.RecordHash(bytes.TrimSuffix(lines[i-1], []byte("\n")))
		lines[i] = key.appendLine(nil, int64(i), prev, must(json.Marshal(d)))
	}
	return lines
}

func TestTamperingIsCaught(t *testing.T) {
	stranger := newFixture(t).key
	forged := func(change func(*decision.Decision)) func([][]byte) [][]byte {
		return func(lines [][]byte) [][]byte { return forge(stranger, lines, 4, change) }
	}
	for name, c := range map[string]struct {
		edit func([][]byte) [][]byte
		seq  int64
		says string
	}{
		"flipped verdict": {forged(func(d *decision.Decision) { d.Action = decision.Allow }), 4, "altered"},
		"extended expiry": {forged(func(d *decision.Decision) { d.ExpiresAt = d.ExpiresAt.Add(time.Hour) }), 4, "altered"},
		"removed expiry":  {forged(func(d *decision.Decision) { d.ExpiresAt = time.Time{} }), 4, "altered"},
		"deleted":         {func(l [][]byte) [][]byte { return slices.Delete(l, 2, 3) }, 2, "missing"},
		"deleted first":   {func(l [][]byte) [][]byte { return l[1:] }, 0, "missing"},
		"repeated":        {func(l [][]byte) [][]byte { return slices.Insert(l, 3, l[2]) }, 3, "repeated"},
		"repeated last":   {func(l [][]byte) [][]byte { return append(l, l[6]) }, 7, "repeated"},
		"reordered":       {func(l [][]byte) [][]byte { l[2], l[3] = l[3], l[2]; return l }, 2, "out of order"},
		"cut tail":        {func(l [][]byte) [][]byte { return l[:5] }, 5, "log ends"},
		"cut in a line":   {func(l [][]byte) [][]byte { return append(l[:6], l[6][:40]) }, 6, "cut short"},
		"emptied":         {func([][]byte) [][]byte { return nil }, 0, "log ends"},
		"blank line":      {func(l [][]byte) [][]byte { return slices.Insert(l, 1, []byte("\n")) }, 1, "inserted"},
	} {
		f := newFixture(t).write(7)
		f.replace("", bytes.Join(c.edit(slices.Collect(bytes.Lines(f.read("")))), nil))
		for _, key := range []*Key{nil, f.key} {
			if fault := f.verify(VerifyOptions{Key: key}).Fault; fault == nil || fault.Seq != c.seq || !strings.Contains(fault.Error(), c.says) {
				t.Errorf("%s: %v", name, fault)
			}
		}
	}
}

func TestACheckpointMustBeThereAndSignedByTheKey(t *testing.T) {
	f := newFixture(t).write(2)
	if report := must(Verify(f.t.Context(), File(f.path), newFixture(t).key.Public(), VerifyOptions{})); report.Fault == nil || !strings.Contains(report.Fault.Problem, "another key") {
		t.Errorf("another key: %v", report.Fault)
	}
	f.check(os.Remove(f.path + checkpointSuffix))
	if fault := f.verify(VerifyOptions{}).Fault; fault == nil || !strings.Contains(fault.Problem, "missing") {
		t.Errorf("no checkpoint: %v", fault)
	}
}

func TestOnlyAnEarlierCheckpointShowsARollBackOrARewrite(t *testing.T) {
	f := newFixture(t).write(3)
	oldLog, oldCheckpoint := f.read(""), f.read(checkpointSuffix)
	kept := f.write(4).read(checkpointSuffix)
	mailed := []byte("\ufeff" + strings.ReplaceAll(string(kept), "\n", "\r\n") + "\r\n")
	for _, since := range [][]byte{oldCheckpoint, kept, mailed} {
		if fault := f.write(1).verify(VerifyOptions{Since: since}).Fault; fault != nil {
			t.Errorf("an honest ledger: %v", fault)
		}
	}
	f.replace("", oldLog)
	f.replace(checkpointSuffix, oldCheckpoint)
	for _, want := range []string{"rolled back", "rewritten"} {
		f.sound()
		if fault := f.verify(VerifyOptions{Since: kept}).Fault; fault == nil || !strings.Contains(fault.Problem, want) {
			t.Errorf("%s: %v", want, fault)
		}
		f.write(6)
	}
}

func TestPruningIsDeclared(t *testing.T) {
	f := newFixture(t)
	f.config.MaxBytes = leastMaxBytes
	early := f.write(2).read(checkpointSuffix)
	recent := f.write(100).read(checkpointSuffix)
	report := f.write(10).verify(VerifyOptions{Since: recent})
	if report.Fault != nil || report.Pruned == 0 {
		t.Fatalf("%+v", report)
	}
	if _, err := Verify(f.t.Context(), File(f.path), f.key.Public(), VerifyOptions{Since: early}); !errors.Is(err, errPruned) {
		t.Errorf("a checkpoint from before the pruning: %v", err)
	}
	for seq := report.Pruned; seq < report.Pruned+report.Records; seq += 7 {
		f.check(must(Prove(f.t.Context(), File(f.path), f.key.Public(), seq)).Check(f.key.Public()))
	}
	files := must(rotatedFiles(f.path))
	for _, i := range []int{3, 0} {
		f.check(os.Remove(files[i].name))
		if fault := f.verify(VerifyOptions{}).Fault; fault == nil || fault.Seq != files[i].first {
			t.Errorf("file %d deleted: %v", i, fault)
		}
	}
}

func TestProofs(t *testing.T) {
	f := newFixture(t).write(11)
	for seq := range int64(11) {
		f.check(must(Prove(f.t.Context(), File(f.path), f.key.Public(), seq)).Check(f.key.Public()))
	}
	for i, damage := range []func(*Proof){
		func(p *Proof) { p.Seq++ },
		func(p *Proof) { p.Record = strings.Replace(p.Record, "eve@", "bob@", 1) },
		func(p *Proof) { p.Hashes[0], p.Hashes[1] = p.Hashes[1], p.Hashes[0] },
		func(p *Proof) { p.Hashes = p.Hashes[1:] },
		func(p *Proof) { p.Checkpoint = string(newFixture(t).write(11).read(checkpointSuffix)) },
	} {
		proof := must(Prove(f.t.Context(), File(f.path), f.key.Public(), 4))
		damage(proof)
		if _, caught := errors.AsType[*TamperError](proof.Check(f.key.Public())); !caught {
			t.Errorf("damage %d was not caught", i)
		}
	}
	f.crash(1)
	for seq, want := range map[int64]string{11: "no checkpoint covers", 12: "no record", -1: "no record"} {
		if _, err := Prove(f.t.Context(), File(f.path), f.key.Public(), seq); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("record %d: %v", seq, err)
		}
	}
}

type merkleVector struct {
	Name                         string
	LeafIdx, TreeSize            json.Number
	Size1, Size2                 json.Number
	Root, LeafHash, Root1, Root2 []byte
	Proof                        [][]byte
	WantErr                      bool
}

func eachVector(t *testing.T, name string, check func(v merkleVector, proof []string) error) {
	t.Helper()
	count := 0
	for line := range bytes.Lines(must(os.ReadFile(testenv.Data(t, "vectors/merkle/"+name)))) {
		var v merkleVector
		if err := json.Unmarshal(line, &v); err != nil {
			t.Fatal(err)
		}
		var proof []string
		for _, hash := range v.Proof {
			proof = append(proof, hex.EncodeToString(hash))
		}
		if count++; (check(v, proof) != nil) != v.WantErr {
			t.Errorf("%s: %v", v.Name, check(v, proof))
		}
	}
	if count == 0 {
		t.Error("no vectors")
	}
}

func TestRFC6962Vectors(t *testing.T) {
	var bad error
	size := func(n json.Number) int64 {
		value, err := n.Int64()
		bad = errors.Join(bad, err)
		return value
	}
	hash := func(b []byte) tlog.Hash {
		if len(b) == 0 {
			bad = errors.New("no hash")
		} else if len(b) != tlog.HashSize {
			return sha256.Sum256(b) // some vectors have a short label where the value does not matter
		}
		return tlog.Hash(append(b, make([]byte, tlog.HashSize)...))
	}
	eachVector(t, "inclusion.jsonl", func(v merkleVector, proof []string) error {
		bad = nil
		err := checkInclusion(proof, size(v.TreeSize), hash(v.Root), size(v.LeafIdx), hash(v.LeafHash))
		return errors.Join(err, bad)
	})
	eachVector(t, "consistency.jsonl", func(v merkleVector, _ []string) error {
		bad = nil
		var proof tlog.TreeProof
		for _, h := range v.Proof {
			proof = append(proof, hash(h))
		}
		err := tlog.CheckTree(proof, size(v.Size2), hash(v.Root2), size(v.Size1), hash(v.Root1))
		return errors.Join(err, bad)
	})
}
