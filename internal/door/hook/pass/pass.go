// Package pass lets a hook tell a gateway what only the hook sees: that the user has
// approved a call, or has named its destinations. A pass is a file under VOUCHGATE_HOME,
// named after the tool and its arguments and authenticated under a key. It works once.
package pass

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/atomicfile"
	"github.com/vouchgate/vouchgate/internal/state/home"
)

// lifetime leaves the user time for the host's own question, which comes between hook and gateway.
const lifetime = 5 * time.Minute

const keyBytes = 32

// Pass is what a hook knows of a call that it lets go ahead. The zero value grants nothing.
type Pass struct {
	// Approved is true if a person has said yes to this very call.
	Approved bool `json:"approved,omitempty"`
	// Named holds the digests of the values that the user wrote.
	Named []string  `json:"named,omitempty"`
	Left  time.Time `json:"left"`
}

// Names reports whether the user wrote all these values.
func (p Pass) Names(values []decision.Provenance) bool {
	return !slices.ContainsFunc(values, func(value decision.Provenance) bool { return !slices.Contains(p.Named, digestOf(value)) })
}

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
	return filepath.Join(state, "passes", "v2-"+hex.EncodeToString(sum[:]))
}

func digestOf(value decision.Provenance) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(value.Argument+"\x00"+value.Value)))
}

// Leave writes the pass of a call that goes ahead, unless it would grant nothing.
func Leave(tool string, args []byte, approved bool, origins []decision.Provenance) error {
	p := Pass{Approved: approved, Named: namedIn(origins), Left: time.Now()}
	if !p.Approved && len(p.Named) == 0 {
		return nil
	}
	return p.write(tool, args)
}

// namedIn leaves out a value that looks like one which the user did not write, as two may
// once they are shortened or masked.
func namedIn(origins []decision.Provenance) (named []string) {
	var others []string
	for _, value := range origins {
		if value.Origin == decision.OriginUser {
			named = append(named, digestOf(value))
		} else {
			others = append(others, digestOf(value))
		}
	}
	return slices.DeleteFunc(named, func(digest string) bool { return slices.Contains(others, digest) })
}

// write stores the pass's tag, and then its JSON.
func (p Pass) write(tool string, args []byte) error {
	state, err := home.Ensure()
	if err != nil {
		return err
	}
	key, err := ensureKey(state)
	if err != nil {
		return err
	}
	path := pathOf(state, tool, args)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	removeExpired(filepath.Dir(path))
	body, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(tagOf(key, path, body), body...), 0o600)
}

// removeExpired only frees the room: what stays grants nothing.
func removeExpired(folder string) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > lifetime {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}

// Take uses up the call's pass. Without an authentic and fresh one it returns the zero Pass.
func Take(tool string, args []byte) (p Pass) {
	state, err := home.Ensure()
	if err != nil {
		return Pass{}
	}
	path := pathOf(state, tool, args)
	content, err := os.ReadFile(path)
	if err != nil || os.Remove(path) != nil || len(content) < sha256.Size {
		return Pass{}
	}
	tag, body := content[:sha256.Size], content[sha256.Size:]
	key, err := readKey(state)
	if err != nil || !hmac.Equal(tag, tagOf(key, path, body)) || json.Unmarshal(body, &p) != nil || time.Since(p.Left).Abs() >= lifetime {
		return Pass{}
	}
	return p
}

// Withdraw removes the pass of a call that is over.
func Withdraw(tool string, args []byte) {
	if state, err := home.Path(); err == nil {
		_ = os.Remove(pathOf(state, tool, args)) // most calls have none
	}
}

// tagOf binds a pass to its name, and so to its call.
func tagOf(key []byte, path string, body []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(filepath.Base(path) + "\x00"))
	mac.Write(body)
	return mac.Sum(nil)
}

func keyPath(state string) string { return filepath.Join(state, "keys", "pass.key") }

func readKey(state string) ([]byte, error) {
	key, err := os.ReadFile(keyPath(state))
	if err == nil && len(key) != keyBytes {
		err = fmt.Errorf("%s is damaged: delete it", keyPath(state))
	}
	return key, err
}

func ensureKey(state string) ([]byte, error) {
	if key, err := readKey(state); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // it never fails
	if err := os.MkdirAll(filepath.Dir(keyPath(state)), 0o700); err != nil {
		return nil, err
	}
	if err := atomicfile.Create(keyPath(state), key); err != nil {
		return nil, err
	}
	return readKey(state) // another process may have made one first
}
