package cli

import (
	"fmt"
	"path/filepath"

	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/pins"
	"github.com/vouchgate/vouchgate/policy"
)

// settleHome moves a gateway whose state folder cannot be written, as in a sandbox, to a spare one.
// It stays where a named session has its key, or the policy requires a ledger that lasts.
func (f *mcpFlags) settleHome(std streams) error {
	cause := home.CheckWritable()
	if cause == nil || f.namedSession() != "" {
		return nil
	}
	if p, err := f.loadPolicy(); err != nil || p.Audit == policy.AuditRequired {
		return err
	}
	usual, _ := home.Path()
	spare, err := home.UseSpare()
	if err != nil {
		return nil //nolint:nilerr // whatever needs the state folder says what is wrong with it
	}
	std.warn("the state folder cannot be written (%v), so the ledger, pins and session are kept in %s, "+
		"and your allowances do not apply; set VOUCHGATE_HOME to a folder that lasts", cause, spare)
	if !filepath.IsAbs(usual) || f.noPins {
		return nil
	}
	if err := pins.Copy(filepath.Join(usual, pinsName), filepath.Join(spare, pinsName)); err != nil {
		return fmt.Errorf("the pins in the state folder cannot be read: %w; set VOUCHGATE_HOME to a folder of your own", err)
	}
	return nil
}
