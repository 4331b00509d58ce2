package remedy

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/allowances"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// Recorder writes a change to a ledger.
type Recorder func(decision.AllowanceChange) error

func changeOf(a *allowances.Allowance, removed bool) decision.AllowanceChange {
	return decision.AllowanceChange{Timestamp: time.Now(), Removed: removed, ID: a.ID, Effect: a.Effect(), Allowance: json.RawMessage(jsonx.Encode(a))}
}

// Allow keeps an allowance, unless it is there already or cannot be recorded.
func Allow(a allowances.Allowance, record Recorder) (kept allowances.Allowance, isNew bool, err error) {
	kept, kept.Added = a.Named(), time.Now().UTC().Truncate(time.Second)
	if err := kept.Validate(); err != nil {
		return kept, false, err
	}
	err = allowances.Edit(func(f *allowances.File) error {
		if isNew = f.Find(kept.ID) == nil; !isNew {
			return nil
		}
		if err := f.Add(kept); err != nil {
			return err
		}
		if err := record(changeOf(&kept, false)); err != nil {
			return fmt.Errorf("nothing was allowed, because %w", err)
		}
		return f.Save()
	})
	return kept, isNew, err
}

// Remove ends the allowances of some ids, or none if one is unknown. They end even if that cannot be recorded.
func Remove(ids []string, record Recorder) (removed []*allowances.Allowance, err error) {
	err = allowances.Edit(func(f *allowances.File) error {
		var found []*allowances.Allowance
		for _, id := range ids {
			a := f.Find(id)
			if a == nil {
				return fmt.Errorf(`no allowance has the id %s, so none was removed: see "vouchgate allow list"`, jsonx.Quote(id))
			}
			found = append(found, a)
			f.Remove(a.ID)
		}
		if err := f.Save(); err != nil {
			return err
		}
		removed = found
		for _, a := range removed {
			if err := record(changeOf(a, true)); err != nil {
				return fmt.Errorf("%s was removed, but %w", a.ID, err)
			}
		}
		return nil
	})
	return removed, err
}
