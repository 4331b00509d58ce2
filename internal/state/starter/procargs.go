package starter

import (
	"encoding/binary"
	"strings"
)

// wordsOfProcargs reads a command line as macOS gives it: the number of words, the program's
// path, some zero bytes, the words, and then the environment. It is built everywhere, to be tested.
func wordsOfProcargs(data []byte) []string {
	const countBytes = 4
	if len(data) < countBytes {
		return nil
	}
	_, rest, _ := strings.Cut(string(data[countBytes:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.LittleEndian.Uint32(data)))]
}
