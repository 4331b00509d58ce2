package api_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// The samples' keys are spelled out here byte by byte, since no key is committed.
var seed01 = sha256.Sum256([]byte("the samples of release 0.1"))

func (u user) writeKeys01() {
	const name, algorithm = "vouchgate", "\x01"
	public := ed25519.NewKeyFromSeed(seed01[:]).Public().(ed25519.PublicKey)
	id := sha256.Sum256([]byte(name + "\n" + algorithm + string(public)))
	data := base64.StdEncoding.EncodeToString(append([]byte(algorithm), seed01[:]...))
	u.write("keys/ledger.key", []byte(strings.Join([]string{"PRIVATE", "KEY", name, fmt.Sprintf("%.4x", id), data}, "+")+"\n"))
	u.write("keys/sessions.key", []byte("vouchgate-session-key/1 "+base32.StdEncoding.EncodeToString(seed01[:])[:52]+"\n"))
}

// writeSessionHead01 writes the key and the length of a session that outlasts its processes.
func (u user) writeSessionHead01(name string) {
	const version, untilExpiry = 1, 1
	content, path := u.read(name), filepath.Join(u.home, name)
	u.write(name, content) // for its permissions
	size := binary.BigEndian.AppendUint64(nil, uint64(len(content)))
	u.write(fmt.Sprintf("session-keys/%.16x/head", sha256.Sum256([]byte(path))), slices.Concat([]byte{version, untilExpiry, 7: 0}, size, seed01[:], []byte(path)))
}
