package ledger

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/mod/sumdb/note"

	"github.com/vouchgate/vouchgate/internal/state/home"
)

func newDefaultFixture(t *testing.T) *fixture {
	t.Setenv("VOUCHGATE_HOME", filepath.Join(t.TempDir(), "state"))
	return &fixture{t: t, key: must(DefaultKey()), path: must(home.AuditFile())}
}

func TestARunningWriterPutsItsKeyBack(t *testing.T) {
	for name, lose := range map[string]func(*fixture) error{
		"emptied":          func(f *fixture) error { return os.Truncate(f.key.path, 0) },
		"its folder":       func(f *fixture) error { return os.RemoveAll(filepath.Dir(f.key.path)) },
		"the state folder": func(f *fixture) error { return os.RemoveAll(filepath.Dir(f.path)) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newDefaultFixture(t)
			l := f.open()
			f.check(errors.Join(l.Record(t.Context(), refusal("1")), lose(f), l.Record(t.Context(), refusal("2")), l.Close()))
			if must(LoadKey(f.key.path)).Public() != f.key.Public() || string(must(os.ReadFile(f.key.path+".pub"))) != f.key.Public()+"\n" {
				t.Error("another key is stored")
			}
			if name == "the state folder" {
				f.awaitsOperator(RestartRemoved)
			} else {
				f.sound()
			}
			if f.removeAll(); Missing(File(f.path), f.key.path) == nil {
				t.Error("the note was not put back")
			}
		})
	}
}

func TestARunningWriterTakesUpANewKey(t *testing.T) {
	f := newDefaultFixture(t)
	l := f.open()
	f.check(errors.Join(l.Record(t.Context(), refusal("1")), os.Remove(f.key.path)))
	f.key = must(DefaultKey())
	f.check(l.Close())
	f.awaitsOperator(RestartDamaged)
}

func TestAProgramsOwnKeyIsNotPutBack(t *testing.T) {
	f := newFixture(t)
	f.check(os.Remove(f.key.path))
	if f.write(1).sound(); exists(f.key.path) {
		t.Error("the private key was written to disk")
	}
}

func TestAKeyIsReadAsPackageNoteReadsIt(t *testing.T) {
	for range 20 {
		private, public, err := note.GenerateKey(rand.Reader, keyName)
		if err != nil || must(parseKey(private)).Public() != public {
			t.Fatalf("the public key is not %s: %v", public, err)
		}
	}
	private := must(generateKey())
	for i := range len(private) {
		for _, changed := range []string{private[:i], private[:i] + "B" + private[i+1:]} {
			_, want := note.NewSigner(changed)
			if _, err := parseKey(changed); (err == nil) != (want == nil) {
				t.Errorf("with a change at byte %d: %v, want %v", i, err, want)
			}
		}
	}
}
