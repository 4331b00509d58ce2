// Package safetensors reads tensors of float32 from a file of that format, whose checksum the
// caller has checked.
package safetensors

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/go-json-experiment/json"
)

// File is safe for concurrent use.
type File struct {
	file    io.ReaderAt
	start   int64
	tensors map[string]struct {
		Offsets [2]int64 `json:"data_offsets"`
	}
}

// Open reads the list of tensors.
func Open(file io.ReaderAt) (*File, error) {
	var length int64
	if err := binary.Read(io.NewSectionReader(file, 0, 8), binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	f := &File{file: file, start: 8 + length}
	return f, json.UnmarshalRead(io.NewSectionReader(file, 8, length), &f.tensors)
}

// Read returns the first count values of a tensor.
func (f *File) Read(name string, count int) ([]float32, error) { return f.ReadAt(name, 0, count) }

// ReadAt returns count values of a tensor, from the one at index first.
func (f *File) ReadAt(name string, first, count int) ([]float32, error) {
	offsets := f.tensors[name].Offsets
	from, raw := offsets[0]+4*int64(first), make([]byte, 4*count)
	if from+int64(len(raw)) > offsets[1] {
		return nil, fmt.Errorf("the model lacks part of %s", name)
	}
	if _, err := f.file.ReadAt(raw, f.start+from); err != nil {
		return nil, fmt.Errorf("reading the model: %w", err)
	}
	values := make([]float32, count)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
	}
	return values, nil
}
