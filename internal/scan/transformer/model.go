// Package transformer runs the layers of a BERT encoder of MiniLM's shape, in 8 bits and without cgo.
//
// [Pack] rounds the published weights, [Open] takes the result as it is, and [Model.Run] encodes
// one sequence. Nearly all the time goes into the few small functions of kernels.go, which have
// versions in assembly for amd64 and arm64. The build tag purego leaves the assembly out.
//
// No library does this fast enough in plain Go: gonum multiplies only floats, and Go's own simd
// package needs a GOEXPERIMENT that "go install" does not set.
package transformer

import (
	"fmt"
	"math"
	"sync"
)

const (
	// Width is the number of values that stand for one token.
	Width = 384
	// MaxTokens is the length of the longest sequence.
	MaxTokens = 130

	headWidth  = 32
	innerWidth = 1536
)

// Model is an encoder. It is safe for concurrent use.
type Model struct {
	embeddingNorm string
	layers        []layer
	kernels       *kernels
}

// layer holds parts of the packed model, whose layout pack.go describes.
type layer struct {
	// project gives a token's query, key and value, one after another.
	project, merge, mergeNorm  string
	expand, shrink, shrinkNorm string
}

// The kernels work on whole tiles, so the workspace has room beyond the last token.
// What they compute there is never used.
const (
	maxRows    = (MaxTokens + tileTokens - 1) / tileTokens * tileTokens
	maxColumns = (MaxTokens + headWidth - 1) / headWidth * headWidth
)

// workspace is the memory of one run. Each matrix has a row for each token, except keys.
type workspace struct {
	*kernels
	tokens int

	wide    [maxRows * innerWidth]float32
	narrow  [maxRows * Width]float32
	keys    [headWidth * maxColumns]float32
	scores  [maxRows * maxColumns]float32
	rounded [maxRows * innerWidth]uint8
	scales  [maxRows]scale
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Run takes the sums of word, position and segment embeddings, [Width] values for each token, and
// replaces them with the states after the last layer. It panics unless it is given whole tokens,
// and at most [MaxTokens].
func (m *Model) Run(states []float32) {
	m.Begin(states)
	m.RunLayers(states, 0, len(m.layers))
}

// Layers is the number of layers.
func (m *Model) Layers() int { return len(m.layers) }

// Begin is the part of [Model.Run] before the first layer.
func (m *Model) Begin(states []float32) {
	w := m.workspaceFor(states)
	defer workspaces.Put(w)
	clear(w.narrow[:len(states)])
	w.addAndNormalize(states, w.narrow[:], m.embeddingNorm)
}

func (m *Model) workspaceFor(states []float32) *workspace {
	if len(states)%Width != 0 || len(states) > MaxTokens*Width {
		panic(fmt.Sprintf("transformer: %d values are not up to %d tokens of %d", len(states), MaxTokens, Width))
	}
	w := workspaces.Get().(*workspace)
	w.kernels, w.tokens = m.kernels, len(states)/Width
	return w
}

// RunLayers is the part of [Model.Run] that starts with layer first and stops before layer end.
func (m *Model) RunLayers(states []float32, first, end int) {
	w := m.workspaceFor(states)
	defer workspaces.Put(w)
	wide, narrow := w.wide[:], w.narrow[:]
	for _, l := range m.layers[first:end] {
		w.dense(wide, 3*Width, states, Width, l.project)
		w.attend(narrow, wide)
		w.dense(wide, Width, narrow, Width, l.merge)
		w.addAndNormalize(states, wide, l.mergeNorm)

		w.dense(wide, innerWidth, states, Width, l.expand)
		w.gelu(wide[:w.tokens*innerWidth])
		w.dense(narrow, Width, wide, innerWidth, l.shrink)
		w.addAndNormalize(states, narrow, l.shrinkNorm)
	}
}

func (w *workspace) addAndNormalize(states, changes []float32, norm string) {
	for at := 0; at < len(states); at += Width {
		w.normalize((*[Width]float32)(states[at:]), (*[Width]float32)(changes[at:]), norm)
	}
}

// dense rounds each token's inputs to 8 bits, multiplies them by a matrix and adds its biases.
func (w *workspace) dense(out []float32, outputs int, in []float32, inputs int, matrix string) {
	for token := range w.tokens {
		w.scales[token] = scaleFor(w.bounds(in[token*inputs:][:inputs]))
	}
	for token, s := range w.scales[:w.tokens] {
		w.round(w.rounded[token*inputs:][:inputs], in[token*inputs:][:inputs], 1/s.step, s.zero)
	}
	// The weights are the outer loop, so that each is fetched from memory once.
	size := matrixSize(inputs, w.tileOutputs)
	for output := 0; output < outputs; output += w.tileOutputs {
		panels := matrix[matrixSize(inputs, output):][:size]
		for token := 0; token < w.tokens; token += tileTokens {
			tile := out[token*outputs+output:][:(tileTokens-1)*outputs+w.tileOutputs]
			// Each of the first four tiles has a quarter of the next weights fetched meanwhile.
			ahead := size + min(token/tileTokens, 3)*size/4
			scales := w.scales[token:min(token+tileTokens, w.tokens)]
			w.multiply(tile, outputs, w.rounded[token*inputs:][:tileTokens*inputs], scales, panels, ahead)
		}
	}
}

// scale says what a token's bytes stand for: the byte b is (b-zero)*step.
type scale struct {
	step float32
	zero int32
}

// scaleFor spreads the 256 bytes from low to high. Zero is always among them, exactly.
func scaleFor(low, high float32) scale {
	step := max((high-low)/255, 1e-20)
	return scale{step, int32(0.5 - low/step)}
}

// attend gives each token, in each head, a mean of all tokens' values, weighted by how well
// their keys match its query.
func (w *workspace) attend(out, projected []float32) {
	const stride = 3 * Width
	rows, columns := roundUp(w.tokens, mixRows), roundUp(w.tokens, headWidth)
	for head := 0; head < Width; head += headWidth {
		queries, keys, values := projected[head:], projected[Width+head:], projected[2*Width+head:]
		for token := range w.tokens {
			for i, key := range (*[headWidth]float32)(keys[token*stride:]) {
				w.keys[i*maxColumns+token] = key
			}
		}
		for column := 0; column < columns; column += headWidth {
			w.mix(w.scores[column:], columns, queries, stride, w.keys[column:], maxColumns, rows, headWidth)
		}
		// Softmax takes whole vectors, so the scores beyond the last token must get no share.
		padded := roundUp(w.tokens, lanes)
		for column := w.tokens; column < padded; column++ {
			for token := range w.tokens {
				w.scores[token*columns+column] = -math.MaxFloat32
			}
		}
		for token := range w.tokens {
			w.softmax(w.scores[token*columns:][:padded])
		}
		w.mix(out[head:], Width, w.scores[:], columns, values, stride, rows, w.tokens)
	}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
