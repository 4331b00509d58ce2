package audit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/ledger"
)

// LedgerFile returns the ledger that a command's arguments name, or the default one.
func LedgerFile(args []string) (ledger.File, error) {
	if len(args) > 0 {
		whole := regexp.MustCompile(`\.(checkpoint|lock|\d{12})$`).ReplaceAllString(args[0], "")
		if !HasCheckpoint(args[0]) && HasCheckpoint(whole) {
			return "", fmt.Errorf("%s is only a part of a ledger: name %s, and its other files are found by themselves", args[0], whole)
		}
		return ledger.File(args[0]), nil
	}
	dir, err := home.Path()
	return ledger.File(filepath.Join(dir, home.AuditName)), err
}

// HasCheckpoint reports whether a log has a checkpoint beside it.
func HasCheckpoint(path string) bool {
	_, err := os.Stat(path + ".checkpoint")
	return err == nil
}

const maxSmallText = 64 << 20

// ReadSmallText reads a key, a checkpoint or a proof, however it was saved.
func ReadSmallText(path string) (string, error) {
	data, err := textfile.ReadFile(path, maxSmallText)
	if err != nil {
		return "", err
	}
	return textfile.Decode(data)
}

// KeptKeyOf returns the file in which writers kept the public half of a lost key, if a
// ledger's checkpoint names that key.
func KeptKeyOf(source ledger.Source) string {
	path, isFile := source.(ledger.File)
	keyFile, err := home.KeyFile()
	if !isFile || err != nil {
		return ""
	}
	signed, _ := ReadSmallText(string(path) + ".checkpoint") // verifying reports a failure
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

// IsSetAside reports whether a restart has put another ledger in this one's place.
func IsSetAside(source ledger.Source) bool {
	path, _ := source.(ledger.File)
	return strings.HasPrefix(filepath.Ext(string(path)), ".aside-")
}

// AsideArgument names a ledger that was set aside, as the commands take it.
func AsideArgument(source ledger.Source, name string) string {
	if path, isFile := source.(ledger.File); isFile {
		if target, err := filepath.EvalSymlinks(string(path)); err == nil {
			path = ledger.File(target)
		}
		return filepath.Join(filepath.Dir(string(path)), name)
	}
	return fmt.Sprintf("--database 'URL?search_path=%s'", name)
}
