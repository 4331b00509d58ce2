package classifier

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"testing"
)

// FuzzParse patches the built-in file, which is too long to be an input itself.
func FuzzParse(f *testing.F) {
	f.Add(uint32(0), []byte(formatName+"2"), true)
	f.Add(uint32(len(header)), []byte{0xff, 0xff}, true)
	f.Add(uint32(len(header)+tableSize), bytes.Repeat([]byte{0x7f}, 16), true)
	f.Add(uint32(FileSize-1), []byte{1}, false)
	f.Fuzz(func(t *testing.T, at uint32, patch []byte, summed bool) {
		file, end := []byte(builtin), FileSize-crc32.Size
		if copy(file[at%uint32(FileSize):], patch); summed {
			binary.LittleEndian.PutUint32(file[end:], crc32.ChecksumIEEE(file[:end]))
		}
		c, err := Parse(file)
		if err != nil {
			return
		}
		if !bytes.Equal(c.Bytes(), file) || !summed && string(file) != builtin {
			t.Fatal("a damaged file was read")
		}
		for _, w := range find(&c.Prompts, order, 1e-9) {
			if w.Start < 0 || w.End > len(order) {
				t.Errorf("%+v", w)
			}
		}
	})
}
