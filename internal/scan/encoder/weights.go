package encoder

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/go-json-experiment/json"
)

// weights reads tensors of float32 from a safetensors file.
type weights struct {
	file    io.ReaderAt
	start   int64
	tensors map[string]struct {
		Offsets [2]int64 `json:"data_offsets"`
	}
}

func openWeights(file io.ReaderAt) (*weights, error) {
	var length int64
	if err := binary.Read(io.NewSectionReader(file, 0, 8), binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	w := &weights{file: file, start: 8 + length}
	return w, json.UnmarshalRead(io.NewSectionReader(file, 8, length), &w.tensors)
}

// read returns count values of a tensor, from the one at index first.
func (w *weights) read(name string, first, count int) ([]float32, error) {
	offsets := w.tensors[name].Offsets
	from, raw := offsets[0]+4*int64(first), make([]byte, 4*count)
	if from+int64(len(raw)) > offsets[1] {
		return nil, fmt.Errorf("the model lacks part of %s", name)
	}
	if _, err := w.file.ReadAt(raw, w.start+from); err != nil {
		return nil, fmt.Errorf("reading the model: %w", err)
	}
	values := make([]float32, count)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
	}
	return values, nil
}
