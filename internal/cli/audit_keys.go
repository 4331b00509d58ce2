package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/ledger"
)

// keysFor is keys, unless the want of a ledger is the better thing to report.
func (f *ledgerFlags) keysFor(ctx context.Context, source ledger.Source) (public string, private *ledger.Key, err error) {
	// A ledger in use must have the writers' present key, or the next one sets it aside.
	if kept := audit.KeptKeyOf(source); kept != "" && f.key == "" && audit.IsSetAside(source) {
		public, err = audit.ReadSmallText(kept)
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
		text, err := audit.ReadSmallText(f.key)
		return text, nil, err
	}
	path, err := home.KeyFile()
	if err != nil {
		return "", nil, err
	}
	if private, err = ledger.LoadKey(path); err == nil {
		return private.Public(), private, nil
	}
	if public, err = audit.ReadSmallText(path + ".pub"); errors.Is(err, os.ErrNotExist) {
		err = errNoKey
	}
	return public, nil, err
}
