package secondstage

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/scan/transformer"
)

// A file is the header, the number of pieces as a little-endian uint32, the pieces, their
// embeddings, the positions, the outputs, and the layers as [transformer.Pack] writes them.
// Only the built-in model has this format, so it may change with any release.
const (
	header = "vouchgate second stage\n"

	positionsSize = 4 * maxTokens * transformer.Width
)

//go:embed builtin.bin
var builtin string

// Builtin returns the model in the binary. Its weights stay where they are, unread until a text needs them.
var Builtin = sync.OnceValues(func() (*Model, error) { return parse(builtin) })

var errDamaged = errors.New("the second stage's model is damaged: install Vouchgate again")

func parse(file string) (*Model, error) {
	rest, ok := strings.CutPrefix(file, header)
	if !ok || len(rest) < 4 {
		return nil, errDamaged
	}
	next := func(size int) (part string) {
		part, rest = rest[:size], rest[size:]
		return part
	}
	m := &Model{numbers: new(numbers)}
	pieces, outputsSize := int(binary.LittleEndian.Uint32([]byte(next(4)))), binary.Size(&m.Outputs)
	if len(rest) < pieces*(pieceSize+embeddingSize)+positionsSize+outputsSize {
		return nil, errDamaged
	}
	m.words = vocabulary{pieces: next(pieces * pieceSize), embeddings: next(pieces * embeddingSize)}
	for place := range m.Positions {
		for i := range m.Positions[place] {
			m.Positions[place][i] = math.Float32frombits(binary.LittleEndian.Uint32([]byte(next(4))))
		}
	}
	_, err := binary.Decode([]byte(next(outputsSize)), binary.LittleEndian, &m.Outputs)
	if err == nil {
		m.encoder, err = transformer.Open(rest)
	}
	if err != nil {
		return nil, errDamaged
	}
	return m, nil
}

// Pack returns the file for a trained model. pieces is its vocabulary, and read returns the values
// of a tensor: those of a BertModel, "positions" and "outputs".
func Pack(pieces []string, layers int, read func(name string, count int) ([]float32, error)) ([]byte, error) {
	embeddings, embeddingsErr := read("embeddings.word_embeddings.weight", len(pieces)*transformer.Width)
	positions, positionsErr := read("positions", positionsSize/4)
	outputs, outputsErr := read("outputs", binary.Size(new(numbers).Outputs)/4)
	encoder, encoderErr := transformer.Pack(layers, read)
	if err := errors.Join(embeddingsErr, positionsErr, outputsErr, encoderErr); err != nil {
		return nil, err
	}
	index := make(map[string]int, len(pieces))
	for i, piece := range pieces {
		if len(piece) > pieceSize {
			return nil, fmt.Errorf("the piece %q is longer than %d bytes", piece, pieceSize)
		}
		index[piece] = i
	}
	for _, piece := range []string{startPiece, endPiece, unknownPiece} {
		if _, ok := index[piece]; !ok {
			return nil, fmt.Errorf("the vocabulary lacks %s", piece)
		}
	}
	sorted := slices.Sorted(slices.Values(pieces))
	file := binary.LittleEndian.AppendUint32([]byte(header), uint32(len(sorted)))
	for _, piece := range sorted {
		file = append(append(file, piece...), make([]byte, pieceSize-len(piece))...)
	}
	for _, piece := range sorted {
		file = appendEmbedding(file, embeddings[index[piece]*transformer.Width:][:transformer.Width])
	}
	file, err := binary.Append(file, binary.LittleEndian, slices.Concat(positions, outputs))
	return append(file, encoder...), err
}
