package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/ledger"
)

// keysFor is keys, unless the want of a ledger is the better thing to report.
func (f *ledgerFlags) keysFor(ctx context.Context, source ledger.Source) (public string, private *ledger.Key, err error) {
	// A ledger in use must have the writers' present key, or the next one sets it aside.
	if kept := keptKeyOf(source); kept != "" && f.key == "" && isSetAside(source) {
		public, err = readSmallText(kept)
		return public, nil, err
	}
	if public, private, err = f.keys(); !errors.Is(err, errNoKey) {
		return public, private, err
	}
	snapshot, err := source.Snapshot(ctx)
	if err != nil {
		return "", nil, explainNoLedger(source, err)
	}
	snapshot.Close()
	return "", nil, errNoKey
}

var errNoKey = errors.New("there is no key to verify with: pass --key with the keys/ledger.key.pub of the machine that wrote the ledger")

// keys returns the public key, never from the ledger, and the private one if this
// is the writers' machine.
func (f *ledgerFlags) keys() (public string, private *ledger.Key, err error) {
	if strings.Count(f.key, "+") >= 2 && strings.HasPrefix(f.key, "vouchgate+") {
		return f.key, nil, nil
	}
	if f.key != "" {
		text, err := readSmallText(f.key)
		return text, nil, err
	}
	path, err := home.KeyFile()
	if err != nil {
		return "", nil, err
	}
	if private, err = ledger.LoadKey(path); err == nil {
		return private.Public(), private, nil
	}
	if public, err = readSmallText(path + ".pub"); errors.Is(err, os.ErrNotExist) {
		err = errNoKey
	}
	return public, nil, err
}

// keptKeyOf returns the file in which writers kept the public half of a lost key, if a
// ledger's checkpoint names that key.
func keptKeyOf(source ledger.Source) string {
	path, isFile := source.(ledger.File)
	keyFile, err := home.KeyFile()
	if !isFile || err != nil {
		return ""
	}
	signed, _ := readSmallText(string(path) + ".checkpoint") // verifying reports a failure
	_, err = note.Open([]byte(signed), note.VerifierList())
	unverified, ok := errors.AsType[*note.UnverifiedNoteError](err)
	if !ok {
		return ""
	}
	kept := fmt.Sprintf("%s.pub.%08x", keyFile, unverified.Note.UnverifiedSigs[0].Hash)
	if _, err := os.Stat(kept); err != nil {
		return ""
	}
	return kept
}
