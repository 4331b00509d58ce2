package hook

import (
	"bytes"
	"os"
)

// maxTailBytes is how much of the end of a host's transcript is read.
const maxTailBytes = 1 << 20

// lastLines returns the whole lines at the end of a transcript, or none if it cannot be read.
func lastLines(path string) [][]byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // nothing was written
	tail := make([]byte, min(info.Size(), maxTailBytes))
	if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return nil
	}
	if info.Size() > maxTailBytes {
		_, tail, _ = bytes.Cut(tail, []byte("\n"))
	}
	return bytes.FieldsFunc(tail, func(r rune) bool { return r == '\n' })
}
