// Package head holds the small networks that score the encoder's vectors.
package head

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"

	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/internal/scan/encoder"
)

const (
	// Units is the size of the hidden layer.
	Units = 128
	// MaxFamilies is how many families of attack a head can name.
	MaxFamilies = 32

	// A file is this line, a Head in little-endian order and a CRC-32 of both.
	header = "vouchgate embedding head 1 for " + encoder.Name + "\n"
)

// Head is the two networks and the families that are stored together.
type Head struct {
	// Mean and Scale bring each part of a vector to mean 0 and a spread like the others'.
	Mean, Scale        encoder.Vector
	Prompts, Documents Network
	Families           [MaxFamilies]Family
}

// Network has one hidden layer of rectified units.
type Network struct {
	Inputs       [Units]encoder.Vector
	Bias, Output [Units]float32
	OutputBias   float32
	classifier.Calibration
}

// Family is the centre of one kind of attack.
type Family struct {
	Name   [32]byte // padded with zeros, and empty if the place is free
	Centre encoder.Vector
}

// Handicap is taken off every margin in a text of so many bytes. The best of many
// windows is high by chance, and a few sentences already make many.
func Handicap(bytes int) float64 {
	const oneWindow = 150
	return math.Log(float64(max(bytes, oneWindow)) / oneWindow)
}

// Standardize prepares a vector for the networks and for Nearest.
func (h *Head) Standardize(v *encoder.Vector) {
	for i := range v {
		v[i] = (v[i] - h.Mean[i]) * h.Scale[i]
	}
	v.Normalize()
}

// Margin is the higher the more a vector is like an attack.
func (n *Network) Margin(v *encoder.Vector) float64 {
	sum := n.OutputBias
	for unit := range n.Inputs {
		sum += n.Output[unit] * max(0, n.Inputs[unit].Dot(v)+n.Bias[unit])
	}
	return float64(sum)
}

// Nearest names the family whose centre is closest, or returns "".
func (h *Head) Nearest(v *encoder.Vector) string {
	var nearest []byte
	best := float32(math.Inf(-1))
	for i := range h.Families {
		if f := &h.Families[i]; f.Name[0] != 0 && f.Centre.Dot(v) > best {
			nearest, best = f.Name[:], f.Centre.Dot(v)
		}
	}
	return string(bytes.TrimRight(nearest, "\x00"))
}

//go:embed builtin.bin
var builtin []byte

// Builtin returns a copy of the head in the binary.
func Builtin() (*Head, error) { return Parse(builtin) }

// Parse reads a head's file.
func Parse(file []byte) (*Head, error) {
	body, ok := bytes.CutPrefix(file, []byte(header))
	if !ok {
		return nil, errors.New(`this is not an embedding head of this release: write one with "vouchgate train --embedding"`)
	}
	h := new(Head)
	if _, err := binary.Decode(body, binary.LittleEndian, h); err != nil || !bytes.Equal(h.Bytes(), file) || !h.usable(&h.Prompts) || !h.usable(&h.Documents) {
		return nil, errors.New("the embedding head is cut short or damaged: copy it again, or train it again")
	}
	return h, nil
}

// usable is false if any number is not finite: such a score would flag nothing.
func (h *Head) usable(n *Network) bool {
	var probe encoder.Vector
	h.Standardize(&probe)
	score := n.Score(n.Margin(&probe))
	return n.BlockMargin > n.FlagMargin && !math.IsNaN(score) && !math.IsInf(n.Margin(&probe)+n.BlockMargin, 0)
}

// Bytes returns the head as a file.
func (h *Head) Bytes() []byte {
	file, _ := binary.Append([]byte(header), binary.LittleEndian, h) // fails only for a type of no fixed size
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}
