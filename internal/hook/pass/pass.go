// Package pass lets a hook tell a gateway what only the hook sees: that the user has been
// asked about a call, or has named its destinations. A pass is a file under
// VOUCHGATE_HOME, named after the tool and its arguments. It works once.
package pass

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/home"
)

// lifetime is how long the user has to answer the host's question.
const lifetime = 5 * time.Minute

// Canonical spells arguments the same however a host ordered, spaced or escaped
// them. What is not valid JSON stays as it is, for the gate to refuse.
func Canonical(args []byte) []byte {
	value := jsontext.Value(slices.Clone(args))
	if len(value) == 0 {
		return []byte("{}")
	}
	if value.Format(jsontext.ReorderRawObjects(true)) != nil {
		return args
	}
	return value
}

func pathOf(state, tool string, args []byte) string {
	tool = strings.Map(func(r rune) rune { // hosts replace the punctuation in a name
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, tool)
	sum := sha256.Sum256(append([]byte(tool+"\x00"), Canonical(args)...))
	return filepath.Join(state, "passes", "v1-"+hex.EncodeToString(sum[:]))
}

// Leave notes that the call will reach a gateway only with the user's consent.
func Leave(tool string, args []byte) error { return leave(tool, args, "", nil) }

// LeaveNamed notes the values of a call that the user wrote, if there are any.
func LeaveNamed(tool string, args []byte, origins []decision.Provenance) error {
	var digests []byte
	for _, value := range origins {
		if value.Origin == decision.OriginUser {
			digests = append(digests, digestOf(value)...)
		}
	}
	if digests == nil {
		return nil
	}
	return leave(tool, args, namedSuffix, digests)
}

const namedSuffix = ".named"

func digestOf(value decision.Provenance) string {
	return fmt.Sprintf("%x\n", sha256.Sum256([]byte(value.Argument+"\x00"+value.Value)))
}

func leave(tool string, args []byte, suffix string, content []byte) error {
	state, err := home.Ensure()
	if err != nil {
		return err
	}
	path := pathOf(state, tool, args)
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	others, _ := os.ReadDir(folder) // what is not cleared away now has expired all the same
	for _, other := range others {
		if old := filepath.Join(folder, other.Name()); !fresh(old) {
			_ = os.Remove(old)
		}
	}
	return os.WriteFile(path+suffix, content, 0o600)
}

// Take uses up the call's pass, and reports whether it had one.
func Take(tool string, args []byte) bool {
	state, err := home.Ensure()
	if err != nil {
		return false
	}
	path := pathOf(state, tool, args)
	return fresh(path) && os.Remove(path) == nil
}

// TakeNamed uses up what [LeaveNamed] left, and reports whether it covers all these values.
func TakeNamed(tool string, args []byte, values []decision.Provenance) bool {
	state, err := home.Ensure()
	if err != nil {
		return false
	}
	path := pathOf(state, tool, args) + namedSuffix
	digests, err := os.ReadFile(path)
	return err == nil && fresh(path) && os.Remove(path) == nil &&
		!slices.ContainsFunc(values, func(value decision.Provenance) bool { return !strings.Contains(string(digests), digestOf(value)) })
}

func fresh(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < lifetime
}
