package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

// fixture is a ledger in a scratch folder.
type fixture struct {
	t      testing.TB
	path   string
	key    *Key
	config Config
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	return &fixture{t: t, path: filepath.Join(t.TempDir(), "audit.jsonl"), key: must(CreateKey(filepath.Join(t.TempDir(), "key")))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) open() *Ledger {
	f.t.Helper()
	l, err := Open(f.path, f.key, f.config)
	f.check(err)
	return l
}

func refusal(callID string) decision.Decision {
	d := decision.Decision{
		Stage: decision.StageTool, Action: decision.Block, Evaluated: true, Mode: "vouch", Layers: []string{"gate"},
		SessionID: "JQ3ZK7W2M5XNA4RTB6CDEFGHIV", CallID: callID, ToolName: "send_email", ExpiresAt: time.Unix(1_700_000_000, 0),
		Detections: []decision.Detection{{Detector: "gate", Rule: "destination.prose", Score: 1, Reason: "chosen by untrusted text"}},
		Provenance: []decision.Provenance{{Argument: "to", Value: "eve@example.com", Origin: decision.OriginProse, Source: "tool:read"}},
		Arguments:  json.RawMessage("{\n\"to\": \"eve@example.com\"}"), UnmaskedSHA256: sha256.Sum256([]byte(callID)),
	}
	d.Seal(strings.Repeat("a", 64), strings.Repeat("b", 64))
	return d
}

// write adds records in one run that ends cleanly.
func (f *fixture) write(count int) *fixture {
	f.t.Helper()
	l := f.open()
	for i := range count {
		f.check(l.Record(f.t.Context(), refusal(fmt.Sprint(i))))
	}
	f.check(l.Close())
	return f
}

// crash adds records in a run that ends before their checkpoint.
func (f *fixture) crash(count int) {
	f.t.Helper()
	signed := f.read(checkpointSuffix)
	f.write(count).replace(checkpointSuffix, signed)
}

func (f *fixture) read(suffix string) []byte { return must(os.ReadFile(f.path + suffix)) }

func (f *fixture) replace(suffix string, data []byte) {
	f.t.Helper()
	f.check(os.WriteFile(f.path+suffix, data, 0o600))
}

func (f *fixture) verify(options VerifyOptions) Report {
	f.t.Helper()
	report, err := Verify(f.t.Context(), File(f.path), f.key.Public(), options)
	f.check(err)
	return report
}

func (f *fixture) sound() Report {
	f.t.Helper()
	report := f.verify(VerifyOptions{Key: f.key})
	if report.Fault != nil {
		f.t.Fatalf("false alarm: %v", report.Fault)
	}
	return report
}

func TestLinesArePlainRecordsInPrivateFiles(t *testing.T) {
	f := newFixture(t)
	f.replace("", nil)
	f.check(os.Chmod(f.path, 0o644))
	if report := f.write(2).write(1).sound(); report.Records != 3 || report.Uncovered != 0 {
		t.Errorf("%+v", report)
	}
	for line := range bytes.Lines(f.read("")) {
		var d decision.Decision
		if err := json.Unmarshal(line, &d); err != nil || d.ID != refusal("").ID || !bytes.Contains(line, []byte(`"arguments_hmac":"`)) {
			t.Errorf("%s: %v", line, err)
		}
	}
	for _, name := range must(filepath.Glob(f.path + "*")) {
		if mode := must(os.Stat(name)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", name, mode)
		}
	}
}

func TestDigestsOnlyKeepsNoValue(t *testing.T) {
	f := newFixture(t)
	f.config.DigestsOnly = true
	if log := f.write(1).read(""); bytes.Contains(log, []byte("eve@")) || f.sound().Records != 1 {
		t.Errorf("%s", log)
	}
}

func TestACheckpointFollowsWithoutClosing(t *testing.T) {
	f := newFixture(t)
	l := f.open()
	defer func() { f.check(l.Close()) }()
	f.check(l.RecordOutcome(t.Context(), decision.Outcome{Answer: decision.AnswerApproved}))
	for deadline := time.Now().Add(time.Minute); f.sound().Uncovered != 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no checkpoint was written")
		}
	}
}

func TestWritersShareALedgerThatRotatesWhileItIsVerified(t *testing.T) {
	f := newFixture(t)
	f.config = Config{MaxBytes: 256 << 10, Sync: true}
	var writers sync.WaitGroup
	for range 3 {
		l := f.open()
		defer func() { f.check(l.Close()) }()
		for range 2 {
			writers.Go(func() {
				for i := range 100 {
					if err := l.Record(t.Context(), refusal(fmt.Sprint(i))); err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
	done := make(chan struct{})
	go func() { writers.Wait(); close(done) }()
	for running := true; running; f.sound() {
		select {
		case <-done:
			running = false
		default:
		}
	}
	var size int64
	for _, name := range must(filepath.Glob(f.path + "*")) {
		size += must(os.Stat(name)).Size()
	}
	if report := f.sound(); report.Pruned == 0 || report.Pruned+report.Records < 600 || size > f.config.MaxBytes+4<<10 {
		t.Errorf("%d bytes, %+v", size, report)
	}
}

func TestATornLineIsNoTamperingAndIsRecovered(t *testing.T) {
	for _, torn := range []string{`{"seq":4,"prev":"ab`, "\x00\x00\x00\x00\":1}\n{\"seq\":6}\n"} {
		f := newFixture(t).write(2)
		f.crash(2)
		f.replace("", append(f.read(""), torn...))
		if report := f.sound(); report.TornBytes == 0 || report.Uncovered != 2 {
			t.Errorf("before: %+v", report)
		}
		if report := f.write(1).sound(); report.TornBytes != 0 || report.Records != 6 || !bytes.Contains(f.read(""), []byte(`"type":"recovery"`)) {
			t.Errorf("after: %+v", report)
		}
	}
}

func TestARotationThatWasCutShortIsFinished(t *testing.T) {
	for name, current := range map[string][]byte{"renamed": nil, "created": {}, "torn": []byte(`{"seq":3,"pr`)} {
		f := newFixture(t).write(3)
		f.check(os.Rename(f.path, rotatedName(f.path, 0)))
		if current != nil {
			f.replace("", current)
		}
		if before, after := f.sound(), f.write(1).sound(); before.Records != 3 || after.Records < 5 {
			t.Errorf("%s: %+v, then %+v", name, before, after)
		}
	}
}

func TestARestartRecordKeepsTheOldCheckpoint(t *testing.T) {
	f := newFixture(t).write(3)
	earlier := f.read(checkpointSuffix)
	f.check(os.Remove(f.path))
	f.write(1).acknowledge()
	if fault := f.verify(VerifyOptions{Since: earlier}).Fault; fault == nil || !strings.Contains(fault.Problem, "replaced") {
		t.Errorf("%v", fault)
	}
	var first restartRecord
	f.check(json.NewDecoder(bytes.NewReader(f.read(""))).Decode(&first))
	if first.ReplacedRecords != 3 || first.ReplacedCheckpoint != string(earlier) {
		t.Errorf("the first record is %+v", first)
	}
}

func TestTheDefaultKeyIsMadeOnce(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	keys := make([]*Key, 8)
	var makers sync.WaitGroup
	for i := range keys {
		makers.Go(func() { keys[i] = must(DefaultKey()) })
	}
	makers.Wait()
	public := string(must(os.ReadFile(must(home.KeyFile()) + ".pub")))
	for _, key := range keys {
		if fmt.Sprintln(key) != public {
			t.Errorf("%v is not %s", key, public)
		}
	}
}

func TestADamagedDefaultKeyIsSetAsideOnce(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	path := must(DefaultKey()).path
	half := must(os.ReadFile(path))[:50]
	must(0, os.WriteFile(path, half, 0o600))
	keys := make([]*Key, 4)
	var makers sync.WaitGroup
	for i := range keys {
		makers.Go(func() { keys[i] = must(DefaultKey()) })
	}
	makers.Wait()
	for _, key := range keys {
		if key.Public() != must(LoadKey(path)).Public() {
			t.Errorf("%v is not the stored key", key)
		}
	}
	if kept := must(filepath.Glob(path + asideInfix + "*")); len(kept) != 1 || !bytes.Equal(must(os.ReadFile(kept[0])), half) {
		t.Errorf("kept %v", kept)
	}

	later := strings.Join([]string{"PRIVATE", "KEY", keyName, "00000000", "AgAA"}, "+")
	must(0, os.WriteFile(path, []byte(later), 0o600))
	if _, err := DefaultKey(); !strings.Contains(fmt.Sprint(err), "upgrade Vouchgate") {
		t.Error(err)
	}
}
