package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"

	"github.com/vouchgate/vouchgate/internal/state/filelock"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

func (f *fixture) removeAll() {
	for _, name := range must(filepath.Glob(f.path + "*")) {
		f.check(os.Remove(name))
	}
}

// files returns the log and checkpoint of the ledger with that name, by their suffixes.
func (f *fixture) files(name string) map[string]string {
	path, files := filepath.Join(filepath.Dir(f.path), name), map[string]string{}
	names := []string{path, path + checkpointSuffix}
	for _, file := range must(rotatedFiles(path)) {
		names = append(names, file.name)
	}
	for _, name := range names {
		if data, err := os.ReadFile(name); err == nil {
			files[strings.TrimPrefix(name, path)] = string(data)
		}
	}
	return files
}

func (f *fixture) present() map[string]string { return f.files(filepath.Base(f.path)) }

func (f *fixture) put(files map[string]string) {
	for suffix, content := range files {
		f.replace(suffix, []byte(content))
	}
}

// awaitsOperator checks with the public key alone that a restart is all that is wrong.
func (f *fixture) awaitsOperator(cause RestartCause) Restart {
	f.t.Helper()
	report := f.verify(VerifyOptions{})
	if report.Fault == nil || !report.Fault.Replaced || !strings.Contains(report.Fault.Problem, "vouchgate audit restart ") {
		f.t.Fatalf("the fault is %v", report.Fault)
	}
	if report.Restart.Cause != cause || report.Restart.Acknowledged {
		f.t.Fatalf("%+v", report.Restart)
	}
	return *report.Restart
}

func (f *fixture) acknowledge() Report {
	f.t.Helper()
	_, err := RecordRestart(f.t.Context(), File(f.path), f.key, "as planned")
	f.check(err)
	report := f.sound()
	if report.Restart == nil || !report.Restart.Acknowledged || report.Restart.Reason != "as planned" {
		f.t.Fatalf("%+v", report.Restart)
	}
	return report
}

// hook adds a record as a hook does, which ends without signing.
func (f *fixture) hook() (notice string) {
	f.t.Helper()
	l := f.open()
	f.check(l.Record(f.t.Context(), refusal("hook")))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	f.check(l.closeFile())
	return l.Notice()
}

// asRelease01 writes a ledger as release 0.1 did, with a checkpoint over some of its records.
func (f *fixture) asRelease01(covered int, records ...string) {
	h := head{origin: originPrefix + "OLD"}
	signed, log := must(h.sign(f.key)), []byte{}
	for i, record := range records {
		line := f.key.appendLine(nil, h.size, h.last, []byte(record))
		h.add(line[:len(line)-1])
		if log, h.restart = append(log, line...), (Restart{}); i < covered {
			signed = must(h.sign(f.key))
		}
	}
	f.replace("", log)
	f.replace(checkpointSuffix, signed)
}

var erasures = map[string]func(*fixture){
	"emptied":      func(f *fixture) { f.replace("", nil) },
	"deleted":      func(f *fixture) { f.check(os.Remove(f.path)) },
	"moved":        func(f *fixture) { f.check(os.Rename(f.path, filepath.Join(f.t.TempDir(), "moved"))) },
	"all deleted":  (*fixture).removeAll,
	"emptied bare": func(f *fixture) { f.removeAll(); f.replace("", nil) },
}

func TestAnErasedLedgerFailsUntilAnOperatorSaysSo(t *testing.T) {
	for name, erase := range erasures {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if notice := f.hook(); notice != "" || f.sound().Restart != nil {
				t.Fatalf("a first ledger: %q", notice)
			}
			for range 2 {
				for range 2 {
					erase(f)
					if f.verify(VerifyOptions{Key: f.key}).Fault == nil {
						t.Error("it verifies before the next record")
					}
					if first, second := f.hook(), f.hook(); first == "" || second != "" {
						t.Errorf("told %q, then %q", first, second)
					}
					f.awaitsOperator(RestartRemoved)
				}
				if report := f.acknowledge(); report.Records != 4 {
					t.Errorf("the records did not stay: %+v", report)
				}
				f.write(1).sound()
			}
		})
	}
}

func TestARunningWriterNoticesAnErasure(t *testing.T) {
	all := maps.Clone(erasures)
	all["the folder and the memory deleted"] = func(f *fixture) {
		f.check(errors.Join(os.RemoveAll(filepath.Dir(f.path)), os.RemoveAll(f.key.path+memorySuffix)))
	}
	for name, erase := range all {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			l := f.open()
			f.check(errors.Join(l.Record(t.Context(), refusal("1")), l.Record(t.Context(), refusal("2"))))
			erase(f)
			f.check(l.Record(t.Context(), refusal("3")))
			if f.awaitsOperator(RestartRemoved); l.Notice() == "" || !bytes.Contains(f.read(""), []byte(`"replaced_records":2,`)) {
				t.Errorf("%s", f.read(""))
			}
			f.acknowledge()
			f.check(errors.Join(l.Record(t.Context(), refusal("4")), l.Close()))
			if report := f.sound(); report.Records != 4 || l.Notice() != "" {
				t.Errorf("%+v", report)
			}
		})
	}
}

func TestARestartOutlastsItsRecord(t *testing.T) {
	f := newFixture(t).write(1)
	f.config.MaxBytes = leastMaxBytes
	f.removeAll()
	f.hook()
	f.replace("", nil)
	if f.verify(VerifyOptions{}).Fault == nil {
		t.Error("it verifies with the record cut off")
	}
	f.write(100).awaitsOperator(RestartRemoved)
	f.acknowledge()
	if report := f.write(100).sound(); report.Pruned < 100 || report.Restart == nil || report.Restart.Cause != RestartRemoved {
		t.Errorf("%+v", report)
	}
}

func TestOnlyTheKeyAcknowledges(t *testing.T) {
	for name, forge := range map[string]func(f *fixture, h head) []byte{
		"without the key": func(_ *fixture, h head) []byte {
			return newFixture(t).key.appendLine(nil, h.size, h.last, newAcknowledgement(h.origin, h.restart, ""))
		},
		"of another ledger": func(f *fixture, h head) []byte {
			return f.key.appendLine(nil, h.size, h.last, newAcknowledgement(originPrefix+"OTHER", h.restart, ""))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t).write(1)
			f.removeAll()
			h := must(openCheckpoint(f.write(1).read(checkpointSuffix), f.key.verifier))
			f.replace("", append(f.read(""), forge(f, h)...))
			f.awaitsOperator(RestartRemoved)
			if report := f.write(1).verify(VerifyOptions{}); report.Fault == nil || report.Restart.Acknowledged {
				t.Errorf("after the next writer: %+v", report)
			}
		})
	}
}

func TestALedgerMayMoveButNotTakeAnothersPlace(t *testing.T) {
	f := newFixture(t).write(2)
	f.removeAll()
	f.write(1).acknowledge()
	moved, other := &fixture{t: t, path: f.path + "2", key: f.key}, &fixture{t: t, path: f.path + "3", key: f.key}
	other.write(3)
	moved.put(f.present())
	if notice := moved.hook(); notice != "" || moved.sound().Records != 4 {
		t.Errorf("a moved ledger: %q", notice)
	}
	other.put(f.present()) // acknowledged, but for another loss
	if fault := other.verify(VerifyOptions{Key: f.key}).Fault; fault == nil || !fault.Replaced {
		t.Errorf("before the next record: %v", fault)
	}
	other.write(1).awaitsOperator(RestartSwapped)
	other.acknowledge()
	other.write(1).sound()
}

func TestALinkDoesNotHideAnErasure(t *testing.T) {
	for name, erase := range map[string]func(link, target *fixture){
		"the link removed": func(link, _ *fixture) { link.removeAll() },
		"its file removed": func(_, target *fixture) { target.removeAll() },
	} {
		t.Run(name, func(t *testing.T) {
			link, target := newFixture(t), newFixture(t)
			if err := os.Symlink(target.path, link.path); err != nil {
				t.Skip(err)
			}
			erase(link.write(1).write(1), target)
			link.write(1).write(1).awaitsOperator(RestartRemoved)
			link.acknowledge()
		})
	}
}

func TestTheRestartsOfRelease01(t *testing.T) {
	const restart = `{"type":"restart","schema_version":"1.0","timestamp":"2026-01-01T00:00:00Z","replaced_records":3,"replaced_checkpoint":""}`
	for covered := range 3 {
		f := newFixture(t)
		f.asRelease01(covered, restart, `{"type":"a"}`)
		f.awaitsOperator(RestartRemoved)
		files := f.present()
		if report := f.acknowledge(); report.Records != 3 {
			t.Errorf("%+v", report)
		}
		f = &fixture{t: t, path: f.path + "2", key: f.key, config: Config{MaxBytes: leastMaxBytes}}
		f.put(files)
		if f.write(100).awaitsOperator(RestartRemoved); f.verify(VerifyOptions{}).Pruned == 0 {
			t.Error("the record was to be pruned")
		}
	}
	f := newFixture(t)
	f.asRelease01(0, `{"type":"a"}`)
	f.check(os.Remove(f.path))
	f.write(1).awaitsOperator(RestartRemoved)
}

var damages = map[string]func(*fixture){
	"a blank line":        func(f *fixture) { f.replace("", append(f.read(""), '\n')) },
	"a long foreign line": func(f *fixture) { f.replace("", append(f.read(""), strings.Repeat("x", 2*maxLine)+"\n"...)) },
	"an edit after the checkpoint": func(f *fixture) {
		f.config = Config{}
		f.crash(1)
		log := f.read("")
		copy(log[bytes.LastIndex(log, []byte("eve@")):], "bob@")
		f.replace("", log)
	},
	"shorter":              func(f *fixture) { f.replace("", f.read("")[:100]) },
	"the latest file gone": func(f *fixture) { f.check(os.Remove(f.path)) },
	"no checkpoint":        func(f *fixture) { f.check(os.Remove(f.path + checkpointSuffix)) },
	"an empty checkpoint":  func(f *fixture) { f.replace(checkpointSuffix, nil) },
	"a huge checkpoint":    func(f *fixture) { f.replace(checkpointSuffix, make([]byte, 2*maxSmallFile)) },
	"another key":          func(f *fixture) { f.key = newFixture(f.t).key },
	"a lost key": func(f *fixture) {
		f.check(os.Remove(f.key.path))
		f.key = must(CreateKey(f.key.path))
	},
}

// rotating returns a ledger of several files.
func rotating(t *testing.T) *fixture {
	f := newFixture(t)
	f.config.MaxBytes = leastMaxBytes
	return f.write(8)
}

func TestADamagedLedgerIsSetAsideOnceAndUntouched(t *testing.T) {
	const writers = 4
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			f := rotating(t)
			damage(f)
			before := f.present()
			var running sync.WaitGroup
			var told atomic.Int64
			for range writers {
				running.Go(func() {
					if f.hook() != "" {
						told.Add(1)
					}
				})
			}
			running.Wait()
			restart := f.awaitsOperator(RestartDamaged)
			if !maps.Equal(f.files(restart.SetAside), before) || restart.Problem == "" {
				t.Errorf("%+v does not hold the old files", restart)
			}
			if told.Load() != 1 || f.callIDs()["hook"] != writers {
				t.Errorf("%d were told, and the records are %v", told.Load(), f.callIDs())
			}
			old, err := Verify(t.Context(), File(filepath.Join(filepath.Dir(f.path), restart.SetAside)), f.key.Public(), VerifyOptions{Key: f.key})
			if err != nil || old.Fault == nil {
				t.Errorf("the old ledger: %+v, %v", old, err)
			}
			f.acknowledge()
		})
	}
}

func TestARestartThatWasCutShortIsFinished(t *testing.T) {
	const aside = "audit.jsonl" + asideInfix + "1"
	lost := loss{Cause: RestartDamaged, Problem: "a blank line", SetAside: aside}
	move := func(suffix string) func(*fixture) {
		return func(f *fixture) { f.check(os.Rename(f.path+suffix, filepath.Join(filepath.Dir(f.path), aside+suffix))) }
	}
	steps := []func(*fixture){
		func(f *fixture) { f.replace(planSuffix, jsonx.Encode(restartPlan{lost, false})) },
		move(""), move(checkpointSuffix), move(".000000000000"),
		func(f *fixture) {
			for _, file := range must(rotatedFiles(f.path)) {
				move(strings.TrimPrefix(file.name, f.path))(f)
			}
			f.replace(planSuffix, jsonx.Encode(restartPlan{lost, true}))
		},
		func(f *fixture) { f.replace("", nil) },
		func(f *fixture) { f.check((&Ledger{path: f.path, signingKey: f.key}).start(&restartPlan{lost, true})) },
		func(f *fixture) { f.replace("", []byte(`{"seq":0,"pr`)) },
	}
	for done := range steps {
		f := rotating(t)
		damages["a blank line"](f)
		before := f.present()
		for _, step := range steps[:done+1] {
			step(f)
		}
		if report, err := Verify(t.Context(), File(f.path), f.key.Public(), VerifyOptions{}); err == nil && report.Fault == nil {
			t.Errorf("it verifies after step %d", done)
		}
		notice := f.hook()
		if f.awaitsOperator(RestartDamaged).SetAside != aside || !maps.Equal(f.files(aside), before) || notice == "" || exists(f.path+planSuffix) {
			t.Errorf("after step %d: %v", done, must(filepath.Glob(f.path+"*")))
		}
	}
}

func TestAPlantedPlanMovesNothingElsewhere(t *testing.T) {
	f := newFixture(t).write(1)
	f.replace(planSuffix, jsonx.Encode(restartPlan{loss: loss{Cause: RestartDamaged, SetAside: "../elsewhere"}}))
	if name := f.write(1).awaitsOperator(RestartDamaged).SetAside; !strings.HasPrefix(name, "audit.jsonl"+asideInfix) {
		t.Error(name)
	}
}

func TestWhatIsNoDamageIsLeftAlone(t *testing.T) {
	for want, prepare := range map[string]func(*fixture){
		"is not a ledger": func(f *fixture) {
			f.path += ".txt"
			f.put(map[string]string{"": "Dear diary\n", checkpointSuffix: "page 7\n"})
		},
		"only a part of a ledger": func(f *fixture) { f.path = rotatedName(f.path, 0) },
		"a later release": func(f *fixture) {
			text, _, _ := strings.Cut(strings.Replace(string(f.read(checkpointSuffix)), stateLine, "vouchgate-ledger/2", 1), "\n\n")
			f.replace(checkpointSuffix, must(note.Sign(&note.Note{Text: text + "\n"}, must(f.key.signer()))))
		},
		checkpointSuffix: func(f *fixture) { // which cannot be read
			f.check(errors.Join(os.Remove(f.path+checkpointSuffix), os.Mkdir(f.path+checkpointSuffix, 0o700)))
		},
	} {
		f := rotating(t)
		prepare(f)
		before := f.present()
		_, opening := Open(f.path, f.key, Config{})
		_, restarting := RecordRestart(t.Context(), File(f.path), f.key, "")
		if !strings.Contains(fmt.Sprint(opening), want) || restarting == nil || !maps.Equal(f.present(), before) {
			t.Errorf("%s: %v, and %v", want, opening, restarting)
		}
	}
}

func TestAnOperatorStartsAfresh(t *testing.T) {
	for name, prepare := range map[string]func(*fixture){
		"sound":  func(*fixture) {},
		"edited": func(f *fixture) { f.replace("", bytes.Replace(f.read(""), []byte("eve@"), []byte("bob@"), 1)) },
		"replaced and edited": func(f *fixture) {
			f.removeAll()
			f.replace("", bytes.Replace(f.write(2).read(""), []byte("eve@"), []byte("bob@"), 1))
		},
	} {
		f := rotating(t)
		prepare(f)
		before, running := f.present(), f.open()
		restart := f.acknowledge().Restart
		if restart.Cause != RestartDeliberate || !maps.Equal(f.files(restart.SetAside), before) || (restart.Problem == "") != (name == "sound") {
			t.Errorf("%s: %+v", name, restart)
		}
		f.check(errors.Join(running.Record(t.Context(), refusal("1")), running.Close()))
		if report := f.sound(); report.Records != 3 {
			t.Errorf("%s: %+v", name, report)
		}
	}
	f := newFixture(t)
	if _, err := RecordRestart(t.Context(), File(f.path), f.key, ""); !errors.Is(err, ErrNoLedger) {
		t.Errorf("with no ledger: %v", err)
	}
	for size, refused := range map[int]bool{maxReason: false, maxReason + 1: true} {
		if _, err := RecordRestart(t.Context(), File(f.write(1).path), f.key, strings.Repeat("x", size)); (err != nil) != refused {
			t.Errorf("a reason of %d bytes: %v", size, err)
		}
	}
}

func TestWritersDoNotTakeTurnsAtSettingAside(t *testing.T) {
	f := newFixture(t).write(1)
	running, former := f.open(), f.key
	damages["a lost key"](f)
	restart := f.write(1).awaitsOperator(RestartDamaged)
	f.check(running.Record(t.Context(), refusal("with the new key")))
	if f.awaitsOperator(RestartDamaged) != restart {
		t.Error("the running writer did not take up the new key")
	}
	for suffix, key := range map[string]*Key{".pub": f.key, fmt.Sprintf(".pub.%08x", former.verifier.KeyHash()): former} {
		if text := string(must(os.ReadFile(f.key.path + suffix))); text != key.Public()+"\n" {
			t.Errorf("%s holds %s", suffix, text)
		}
	}

	stranger := &fixture{t: t, path: f.path, key: newFixture(t).key}
	stranger.write(1)
	f.check(running.Record(t.Context(), refusal("once")))
	stranger.write(1)
	if err := errors.Join(running.Record(t.Context(), refusal("twice")), running.Close()); !strings.Contains(fmt.Sprint(err), "the same key") {
		t.Error(err)
	}
}

func TestAHeldLockIsWaitedForOnce(t *testing.T) {
	f := newFixture(t)
	f.config.LockPatience = 2 * shortPatience
	l, lock := f.open(), must(filelock.Open(f.path+lockSuffix))
	f.check(lock.Acquire(time.Second))
	for _, waited := range []time.Duration{f.config.LockPatience, shortPatience, shortPatience} {
		if err := l.Record(t.Context(), refusal("1")); !strings.Contains(fmt.Sprint(err), " for "+waited.String()) {
			t.Error(err)
		}
	}
	f.check(errors.Join(lock.Release(), l.Record(t.Context(), refusal("2")), l.Close()))
	if report := f.sound(); report.Records != 1 || report.Restart != nil {
		t.Errorf("%+v", report)
	}
}

func TestARunningWriterLetsGoOfARemovedLock(t *testing.T) {
	f := newFixture(t)
	f.config.LockPatience = shortPatience
	l := f.open()
	f.check(errors.Join(os.Remove(f.path+lockSuffix), l.Checkpoint()))
	lock := must(filelock.Open(f.path + lockSuffix))
	f.check(lock.Acquire(time.Second))
	if l.Record(t.Context(), refusal("1")) == nil {
		t.Error("it wrote while another held the lock")
	}
	f.check(errors.Join(lock.Release(), l.Close()))
}
