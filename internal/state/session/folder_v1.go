package session

import (
	"bytes"
	"encoding/binary"
	"os"
)

// The service of release 0.1 wrote this line, the length of what counts, and then each entry
// after its own length, sealed as in a database. Lengths are big-endian.
const v1Start, v1LengthBytes = "vouchgate-session/1\n", 8

// migrate turns such a file into that of a [Log]. Any other is damaged, and stays as it is.
func (f *folderStore) migrate(id ID, l *Log) error {
	content, err := os.ReadFile(l.path)
	if err != nil {
		return err
	}
	rest, isV1 := bytes.CutPrefix(content, []byte(v1Start))
	end, rest, ok := cutLength(rest)
	if !isV1 || !ok || end > uint64(len(content)) {
		return ErrDamaged
	}
	key, err := LoadKey(f.home)
	if err != nil {
		return err
	}
	var kept []keptEntry
	for cipher := key.Cipher(id, ""); uint64(len(content)-len(rest)) != end; {
		size, after, ok := cutLength(rest)
		if !ok || size > uint64(len(after)) {
			return ErrDamaged
		}
		entry, authentic := cipher.Open(uint64(len(kept))+1, after[:size])
		if !authentic {
			return ErrDamaged
		}
		kept, rest = append(kept, keptEntry{entry: entry}), after[size:]
	}
	if err := l.startDurably(kept); err != nil {
		return err
	}
	return l.refresh()
}

func cutLength(data []byte) (length uint64, rest []byte, ok bool) {
	if len(data) < v1LengthBytes {
		return 0, nil, false
	}
	return binary.BigEndian.Uint64(data), data[v1LengthBytes:], true
}
