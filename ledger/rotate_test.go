package ledger

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/note"
)

func TestAWriterThatSatOutManyRotationsCarriesOn(t *testing.T) {
	f := newFixture(t)
	f.config.MaxBytes = leastMaxBytes
	idle := f.open()
	f.check(idle.Record(t.Context(), refusal("first")))
	before := f.write(70).sound()
	f.check(errors.Join(idle.Record(t.Context(), refusal("last")), idle.Close()))
	if after := f.sound(); before.Pruned == 0 || after.Uncovered != 0 || !strings.Contains(string(f.read("")), `"last"`) {
		t.Errorf("%+v, then %+v", before, after)
	}
}

func TestARunningWriterDoesNotSignALoss(t *testing.T) {
	for name, torn := range map[string]string{"at a line's end": "", "within a line": `{"seq":2,`} {
		f := newFixture(t).write(2)
		log, signed := f.read(""), f.read(checkpointSuffix)
		l := f.open()
		f.check(errors.Join(l.Record(t.Context(), refusal("1")), l.Checkpoint()))
		f.replace("", append(log, torn...))
		f.replace(checkpointSuffix, signed)
		f.check(errors.Join(l.Record(t.Context(), refusal("2")), l.Close()))
		restart := f.awaitsOperator(RestartDamaged)
		if !strings.Contains(restart.Problem, "had 3 records and now has 2") || f.files(restart.SetAside)[""] != string(log)+torn {
			t.Errorf("%s: %+v", name, restart)
		}
	}
}

func TestADatedBackupIsNeitherPrunedNorCounted(t *testing.T) {
	const backup = ".203005101200"
	f := newFixture(t).write(1)
	f.config.MaxBytes = leastMaxBytes
	f.replace(backup, make([]byte, leastMaxBytes))
	f.write(10)
	f.check(os.Remove(f.path + backup))
	if report := f.sound(); report.Pruned != 0 {
		t.Errorf("%+v", report)
	}
}

func TestALaterFormatIsNoTampering(t *testing.T) {
	f := newFixture(t).write(1)
	text, _, _ := strings.Cut(strings.Replace(string(f.read(checkpointSuffix)), stateLine, "vouchgate-ledger/2", 1), "\n\n")
	f.replace(checkpointSuffix, must(note.Sign(&note.Note{Text: text + "\n"}, must(f.key.signer()))))
	if report, err := Verify(f.t.Context(), File(f.path), f.key.Public(), VerifyOptions{}); !errors.Is(err, errOtherFormat) {
		t.Errorf("%+v, %v", report, err)
	}
}
