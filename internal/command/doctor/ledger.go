package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/state/filelock"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/ledger"
)

// checkLedger says whether a ledger verifies and whether a writer could add to it.
func (d *Doctor) checkLedger(ctx context.Context, path string) {
	unwritable := checkWritable(path, d.LockPatience)
	if unwritable != nil {
		d.problem("unwritable", "%s: %v. Nothing is recorded until that is mended", path, unwritable)
		if !isRegular(path) {
			return
		}
	}
	keyFile, _ := home.KeyFile() // the state folder is known by now
	key, err := ledger.LoadKey(keyFile)
	switch {
	case errors.Is(err, os.ErrNotExist):
		d.checkKeylessLedger(path, keyFile, "gone")
		return
	case errors.Is(err, home.ErrDamagedKey):
		d.checkKeylessLedger(path, keyFile, "damaged")
		return
	case err != nil:
		d.problem("damaged", "%s: %v. No writer can go on with this ledger", path, err)
		return
	}
	report, err := ledger.Verify(ctx, ledger.File(path), key.Public(), ledger.VerifyOptions{Key: key})
	switch {
	case errors.Is(err, ledger.ErrNoLedger): // it is made at first use
	case err != nil:
		d.problem("unreadable", "%s: %v", path, err)
	case report.Fault != nil && report.Fault.Replaced:
		d.problem("replaced", "%s: %v", path, report.Fault)
	case report.Fault != nil:
		d.problem("damaged", "%s: %v. %s", path, report.Fault, audit.AdviceOnDamage(ledger.File(path)))
	case unwritable == nil:
		d.note("ok", "%s: %s", path, audit.SoundSummary(report))
	}
}

// checkKeylessLedger says what the next writer will find. With no ledger, past or present,
// that only makes a key.
func (d *Doctor) checkKeylessLedger(path, keyFile, keyState string) {
	if log, err := os.Stat(path); err == nil && log.Size() > 0 || audit.HasCheckpoint(path) {
		d.problem("damaged", "%s: its key %s is %s. Put that back, or the next writer makes a new key and sets the ledger aside", path, keyFile, keyState)
	} else if fault := ledger.Missing(ledger.File(path), keyFile); fault != nil {
		d.problem("replaced", "%s: its key %s is %s, and %v", path, keyFile, keyState, fault)
	}
}

// checkWritable tries what a writer needs, short of writing or making a file.
func checkWritable(path string, patience time.Duration) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if isLink(path) && !isRegular(target) {
			return fmt.Errorf("it is a link to %s, which is not a regular file: remove the link", target)
		}
		path = target
	}
	lock := path + ".lock"
	for _, name := range []string{path, lock} {
		if err := checkFileWritable(name); err != nil {
			return err
		}
	}
	if err := home.CheckRoom(filepath.Dir(path)); err != nil {
		return err
	}
	if _, err := os.Stat(lock); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return filelock.With(lock, patience, func() error { return nil })
}

func checkFileWritable(name string) error {
	info, err := os.Stat(name)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file: move it away", filepath.Base(name))
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
