// Package home finds the folder in which Vouchgate keeps its state, and keeps
// that folder private to the user.
package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/vouchgate/vouchgate/internal/state/fileowner"
)

const variable = "VOUCHGATE_HOME"

// AuditName is the name of the default audit file in the state folder.
const AuditName = "audit.jsonl"

// Path returns the state folder, which may not exist yet: VOUCHGATE_HOME, or
// else "vouchgate" in the user's state directory.
func Path() (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(dir)
	}
	base, err := userStateDir()
	if err != nil {
		return "", fmt.Errorf("no folder for Vouchgate's state: %w; set %s", err, variable)
	}
	return filepath.Join(base, "vouchgate"), nil
}

// named is the state folder if a flag gave it.
var named string

// Use makes a folder that a flag names the state folder. It must come before any other use.
func Use(folder string) (err error) {
	if named, err = filepath.Abs(folder); err != nil {
		return err
	}
	return os.Setenv(variable, folder)
}

// Arguments returns what a command needs to find the same state folder, if a flag named that.
func Arguments() []string {
	if named == "" {
		return nil
	}
	return []string{"--home", named}
}

// ArgumentsForTerminal is [Arguments] for a terminal that may lack this process's VOUCHGATE_HOME.
func ArgumentsForTerminal() []string {
	dir, err := Path()
	if err != nil || os.Getenv(variable) == "" {
		return nil
	}
	return []string{"--home", dir}
}

// Ensure returns the state folder, created if need be and closed to other
// users. It refuses a folder whose contents somebody else may have chosen.
func Ensure() (string, error) {
	dir, err := Path()
	if err != nil {
		return "", err
	}
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = makePrivate(dir)
	}
	if err != nil {
		return "", fmt.Errorf("cannot use the state folder: %w; set %s to a folder of your own", err, variable)
	}
	return dir, nil
}

func makePrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	switch user, _, known := fileowner.Of(info); {
	case !known: // the access list that it inherits under the user's profile admits no other user
	case user != os.Geteuid():
		return fmt.Errorf("%s belongs to another user", dir)
	case info.Mode()&0o002 != 0:
		return fmt.Errorf("anyone can write to %s", dir)
	case info.Mode()&0o077 != 0:
		return os.Chmod(dir, info.Mode()&^0o077)
	}
	return nil
}

// AuditFile returns the path of the default audit file, in a folder that exists.
func AuditFile() (string, error) {
	dir, err := Ensure()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, AuditName), nil
}

// ErrDamagedKey says that a key's file holds no key. The next writer replaces the default one.
var ErrDamagedKey = errors.New("is not a ledger's private key: restore it from a backup")

// KeyFile returns the path of the ledger's default key, which may not exist yet.
func KeyFile() (string, error) {
	dir, err := Path()
	return filepath.Join(dir, "keys", "ledger.key"), err
}

func userStateDir() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, ".local", "state"), err
}
