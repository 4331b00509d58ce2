package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

func newSessionCommand(std streams) *cobra.Command {
	return group(&cobra.Command{Use: "session", Short: "Reset a session that gateways share"}, &cobra.Command{
		Use:   "reset [FILE]",
		Short: "Forget what a session has read, approved and spent",
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) > 1 {
				return usageError(cmd, errors.New("name one file"))
			}
			return resetSession(std, files)
		},
	})
}

func resetSession(std streams, files []string) error {
	if len(files) == 0 {
		endDesertedSessions()
		files = slices.DeleteFunc(session.Known(), isOpenedByID)
	}
	switch {
	case len(files) == 0:
		return errors.New("no shared session is running; a gateway that shares none starts afresh when its host restarts it")
	case len(files) > 1:
		return fmt.Errorf("there are %d sessions; name the one to reset: %s", len(files), strings.Join(files, ", "))
	}
	if err := session.Reset(files[0]); err != nil {
		return err
	}
	_, err := fmt.Fprintln(std.out, "Reset", printable.Line(files[0]))
	return err
}

// isOpenedByID reports whether a session is a hook's or a program's, which ends with its conversation.
func isOpenedByID(path string) bool {
	state, err := home.Path()
	if err == nil {
		state, err = filepath.EvalSymlinks(state)
	}
	folder := filepath.Dir(path)
	return err == nil && (folder == filepath.Join(state, "hooks") || folder == filepath.Join(state, "conversations"))
}
