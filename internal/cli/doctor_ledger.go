package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vouchgate/vouchgate/internal/filelock"
	"github.com/vouchgate/vouchgate/internal/home"
	"github.com/vouchgate/vouchgate/ledger"
)

// checkLedger says whether a ledger verifies and whether a writer could add to it.
func (d *doctor) checkLedger(ctx context.Context, path string) {
	unwritable := checkWritable(path)
	if unwritable != nil {
		d.problem("unwritable", "%s: %v. Nothing is recorded until that is mended", path, unwritable)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return
		}
	}
	keyFile, _ := home.KeyFile() // the state folder is known by now
	key, err := ledger.LoadKey(keyFile)
	if errors.Is(err, os.ErrNotExist) {
		if sizeOf(path) > 0 || hasCheckpoint(path) {
			d.problem("damaged", "%s: its key %s is gone. Put that back, or the next writer sets the ledger aside", path, keyFile)
		}
		return
	} else if err != nil {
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
		d.problem("damaged", "%s: %v. %s", path, report.Fault, adviceOnDamage(ledger.File(path)))
	case unwritable == nil:
		d.note("ok", "%s: %s", path, soundSummary(report))
	}
}

// checkWritable tries what a writer needs, short of writing or making a file.
func checkWritable(path string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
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
	held, err := filelock.Open(lock)
	if err != nil {
		return err
	}
	return cmp.Or(held.Acquire(hookLockPatience), held.Close())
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
