package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// The methods in this file run under the lock.

// restartPlan is on disk from before the first file is moved until the new ledger is
// signed, so that the next writer finishes a restart that a crash cut short.
type restartPlan struct {
	loss
	// Moved is set once the ledger's names hold nothing of the old one.
	Moved bool `json:"moved"`
}

// restart sets aside what is left of the ledger, and opens a new one that says so.
func (l *Ledger) restart(lost loss) error {
	plan := &restartPlan{loss: lost, Moved: lost.Cause == RestartRemoved}
	if !plan.Moved {
		if err := l.checkIsALedger(); err != nil {
			return err
		}
		plan.SetAside = filepath.Base(asideName(l.path))
	}
	signed, _ := readCheckpointFile(l.path) // it only adds to what the record tells
	old, err := openCheckpoint(signed, l.signingKey.verifier)
	if err == nil && plan.ReplacedLedger == "" {
		plan.ReplacedLedger, plan.ReplacedRecords, plan.ReplacedCheckpoint = old.origin, old.size, string(signed)
	}
	if err := l.savePlan(plan); err != nil {
		return err
	}
	l.displacedOtherKey = l.displacedOtherKey || errors.Is(err, errOtherKey)
	return l.reopen()
}

// checkBeforeLocking leaves no lock file beside a file that was named by mistake. It alone
// runs without the lock, so it stands back if a writer has come meanwhile.
func (l *Ledger) checkBeforeLocking() error {
	if exists(l.path+lockSuffix) || !exists(l.path) || isEmpty(l.path) {
		return nil
	}
	l.memory.load()
	if err := l.checkIsALedger(); err != nil && !exists(l.path+lockSuffix) {
		return err
	}
	return nil
}

var errNotALedger = errors.New("is not a ledger, and was left as it is")

// checkIsALedger keeps a file that was named by mistake from being moved.
func (l *Ledger) checkIsALedger() error {
	if err := checkNotAPart(l.path); err != nil {
		return err
	}
	rotated, err := rotatedFiles(l.path)
	if err != nil {
		return err
	}
	latest := l.path
	if len(rotated) > 0 && len(firstLine(l.path)) == 0 {
		latest = rotated[len(rotated)-1].name
	}
	_, _, startsWithRecord := parseLink(firstLine(latest))
	hasCheckpoint := bytes.HasPrefix(firstLine(l.path+checkpointSuffix), []byte(originPrefix))
	bothEmptied := isEmpty(l.path) && isEmpty(l.path+checkpointSuffix)
	isDefault := l.path == l.signingKey.file().defaultLedger()
	if startsWithRecord || hasCheckpoint || bothEmptied || isDefault || l.memory.knowsALedger() {
		return nil
	}
	return fmt.Errorf("%s %w: name a file that does not exist yet", l.path, errNotALedger)
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}

// checkNotAPart refuses the name of another ledger's rotated file.
func checkNotAPart(path string) error {
	whole := strings.TrimSuffix(path, filepath.Ext(path))
	if isRotated, _ := regexp.MatchString(`^\.\d{12}$`, filepath.Ext(path)); isRotated && exists(whole+checkpointSuffix) {
		return fmt.Errorf("%s is only a part of a ledger: name %s", path, whole)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// asideName returns an unused name for a ledger or key that is set aside.
func asideName(path string) string {
	first := path + asideInfix + time.Now().UTC().Format("20060102T150405Z")
	name := first
	for n := 2; exists(name) || exists(name+checkpointSuffix); n++ {
		name = fmt.Sprint(first, "-", n)
	}
	return name
}

func (l *Ledger) savePlan(plan *restartPlan) error {
	if err := atomicfile.Replace(l.path+planSuffix, jsonx.Encode(plan)); err != nil {
		return fmt.Errorf("cannot begin a new ledger: %w", err)
	}
	return nil
}

// followPlan returns the restart that is under way, if any, with the old files moved.
func (l *Ledger) followPlan() (*restartPlan, error) {
	data, err := readSmallFile(l.path + planSuffix)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	plan := new(restartPlan)
	if json.Unmarshal(data, plan) != nil || !plan.isSoundFor(l.path) {
		return nil, damaged("a restart was left half done, and its plan could not be read")
	}
	if plan.Moved {
		return plan, nil
	}
	if err := l.moveFiles(filepath.Join(filepath.Dir(l.path), plan.SetAside)); err != nil {
		return nil, fmt.Errorf("cannot set the ledger aside: %w", err)
	}
	plan.Moved = true
	return plan, l.savePlan(plan)
}

// isSoundFor keeps a plan that someone planted from moving files elsewhere, or from
// writing into the checkpoint.
func (p *restartPlan) isSoundFor(path string) bool {
	switch p.Cause {
	case RestartRemoved:
		return p.Moved
	case RestartDamaged, RestartDeliberate:
		return strings.HasPrefix(p.SetAside, filepath.Base(path)+asideInfix) && filepath.Base(p.SetAside) == p.SetAside
	}
	return false
}

// moveFiles renames the ledger's files. The log goes first, which is what running
// writers notice.
func (l *Ledger) moveFiles(aside string) error {
	rotated, err := rotatedFiles(l.path)
	if err != nil {
		return err
	}
	suffixes := []string{"", checkpointSuffix}
	for _, file := range rotated {
		suffixes = append(suffixes, strings.TrimPrefix(file.name, l.path))
	}
	for _, suffix := range suffixes {
		if exists(aside + suffix) {
			continue // moved before a crash
		}
		if err := os.Rename(l.path+suffix, aside+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return atomicfile.SyncFolder(l.path)
}

func (l *Ledger) finishRestart(plan *restartPlan) error {
	if err := l.declare(plan.loss); err != nil {
		return err
	}
	if err := os.Remove(l.path + planSuffix); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return atomicfile.SyncFolder(l.path)
}

// declare records and signs that this ledger stands in the place of another.
func (l *Ledger) declare(lost loss) error {
	if err := l.append(jsonx.Encode(restartRecord{newOwnRecord(typeRestart), lost})); err != nil {
		return err
	}
	l.notify(l.head.restart, File(l.path))
	return l.sign()
}
