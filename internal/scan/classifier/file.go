package classifier

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"strings"
	"sync"
)

// A file is its header line, the concepts, the prompt model, the document model and
// a CRC-32 of all that. A model is its parameters as little-endian float64s, then its weights.
const (
	formatName = "vouchgate classifier "
	header     = formatName + "1\n"

	parameterCount = 3 + len(WindowSizes)
	modelSize      = 8*parameterCount + Features
	// FileSize is the length of every classifier file.
	FileSize = len(header) + tableSize + 2*modelSize + crc32.Size
)

// Classifier is the two models that are stored together.
type Classifier struct{ Prompts, Documents Model }

//go:embed builtin.bin
var builtin string

// Builtin returns the classifier in the binary. Its weights stay where they are,
// unread until a text needs them.
var Builtin = sync.OnceValues(func() (*Classifier, error) { return parse(builtin) })

var errDamaged = errors.New(`the classifier is cut short or damaged: copy it again, or rebuild it with "vouchgate train"`)

// Parse reads a classifier file.
func Parse(data []byte) (*Classifier, error) {
	c, err := parse(string(data))
	if end := len(data) - crc32.Size; err == nil && crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errDamaged
	}
	return c, err
}

func parse(file string) (*Classifier, error) {
	rest, ok := strings.CutPrefix(file, header)
	switch {
	case !strings.HasPrefix(file, formatName):
		return nil, errors.New(`this is not a classifier: name a file that "vouchgate train" wrote`)
	case !ok:
		return nil, errors.New("the classifier is in a newer format: upgrade Vouchgate, or train it again with this version")
	case len(file) != FileSize:
		return nil, errDamaged
	}
	c := new(Classifier)
	c.Prompts.Concepts, c.Documents.Concepts, rest = Concepts(rest[:tableSize]), Concepts(rest[:tableSize]), rest[tableSize:]
	for _, m := range []*Model{&c.Prompts, &c.Documents} {
		for _, field := range m.fields() {
			*field, rest = math.Float64frombits(binary.LittleEndian.Uint64([]byte(rest[:8]))), rest[8:]
			if math.IsNaN(*field) || math.IsInf(*field, 0) {
				return nil, errDamaged
			}
		}
		if m.Weights, rest = rest[:Features], rest[Features:]; m.Step <= 0 || m.BlockMargin <= m.FlagMargin {
			return nil, errDamaged
		}
	}
	return c, nil
}

func (p *Parameters) fields() [parameterCount]*float64 {
	return [...]*float64{&p.Step, &p.Bias[0], &p.Bias[1], &p.Bias[2], &p.FlagMargin, &p.BlockMargin}
}

// Bytes returns the classifier as a file.
func (c *Classifier) Bytes() []byte {
	file := append(make([]byte, 0, FileSize), header...)
	file = append(file, c.Prompts.Concepts...)
	for _, m := range []*Model{&c.Prompts, &c.Documents} {
		for _, field := range m.fields() {
			file = binary.LittleEndian.AppendUint64(file, math.Float64bits(*field))
		}
		file = append(file, m.Weights...)
	}
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}
