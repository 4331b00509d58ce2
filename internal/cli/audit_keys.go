package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/ledger"
)

func (a *auditCommand) withKey(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Func("key", "the public `KEY`, or a file that holds it (default: keys/ledger.key.pub under VOUCHGATE_HOME)", nonEmpty(&a.key, "key"))
	return cmd
}

// keysOfLedger is keys, unless the want of a ledger is the better thing to report.
func (a *auditCommand) keysOfLedger(ctx context.Context) (public string, private *ledger.Key, err error) {
	// A ledger in use must have the writers' present key, or the next one sets it aside.
	if kept := audit.KeptKeyOf(a.source); kept != "" && a.key == "" && audit.IsSetAside(a.source) {
		public, err = audit.ReadSmallText(kept)
		return public, nil, err
	}
	if public, private, err = a.keys(); !errors.Is(err, errNoKey) {
		return public, private, err
	}
	snapshot, err := a.source.Snapshot(ctx)
	if err != nil {
		return "", nil, err
	}
	snapshot.Close()
	return "", nil, errNoKey
}

var errNoKey = errors.New("there is no key to verify with: pass --key with the keys/ledger.key.pub of the machine that wrote the ledger")

// keys returns the public key, never from the ledger, and the private one if this
// is the writers' machine.
func (a *auditCommand) keys() (public string, private *ledger.Key, err error) {
	if strings.Count(a.key, "+") >= 2 && strings.HasPrefix(a.key, "vouchgate+") {
		return a.key, nil, nil
	}
	if a.key != "" {
		text, err := audit.ReadSmallText(a.key)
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
