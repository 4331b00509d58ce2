// Package encoder runs a pretrained multilingual sentence encoder, and returns a vector for each
// window of a text.
package encoder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/internal/scan/safetensors"
	"github.com/vouchgate/vouchgate/internal/scan/transformer"
)

const (
	// Width is the length of a vector.
	Width = transformer.Width
	// layers is two thirds of the model. The last ones keep a sentence's topic and drop
	// its mood, and heads on them did worse in cross-validation.
	layers = 8
	// passageTokens are encoded together. The encoder was trained on at most 128.
	passageTokens = 64
)

// Encoder is safe for concurrent use.
type Encoder struct {
	tokenizer tokenizer
	file      *os.File
	weights   *safetensors.File
	// positions holds the embedding of each place in a sequence.
	positions []float32

	open  sync.RWMutex
	model *transformer.Model // nil once closed
}

// Open checks and loads the model in a folder. An empty folder means the usual one.
func Open(folder string) (_ *Encoder, err error) {
	if folder == "" {
		if folder, err = DefaultFolder(); err != nil {
			return nil, err
		}
	}
	e := new(Encoder)
	var loads errgroup.Group
	loads.Go(func() error { return e.loadTokenizer(folder) })
	loads.Go(func() error { return e.loadWeights(folder) })
	if err := loads.Wait(); err != nil {
		_ = e.Close() // the first error says more
		return nil, fmt.Errorf(`%w: get the model with "vouchgate model"`, err)
	}
	return e, nil
}

func (e *Encoder) loadTokenizer(folder string) error {
	file, err := tokenizerFile.Open(folder)
	if err != nil {
		return err
	}
	e.tokenizer, err = readTokenizer(io.NewSectionReader(file, 0, tokenizerFile.Size))
	return errors.Join(err, file.Close())
}

func (e *Encoder) loadWeights(folder string) (err error) {
	if e.file, err = weightsFile.Open(folder); err != nil {
		return err
	}
	if e.weights, err = safetensors.Open(e.file); err != nil {
		return err
	}
	if e.positions, err = e.weights.Read("embeddings.position_embeddings.weight", (passageTokens+2)*Width); err != nil {
		return err
	}
	segment, err := e.weights.Read("embeddings.token_type_embeddings.weight", Width)
	if err != nil {
		return err
	}
	for i := range e.positions {
		e.positions[i] += segment[i%Width]
	}
	packed, err := transformer.Pack(layers, e.weights.Read)
	if err != nil {
		return err
	}
	e.model, err = transformer.Open(string(packed))
	return err
}

// Close frees the model, once the passages that are being encoded are done.
func (e *Encoder) Close() (err error) {
	e.open.Lock()
	defer e.open.Unlock()
	if e.file != nil {
		err = e.file.Close()
	}
	e.model, e.file = nil, nil
	return err
}

// Vector is a window's meaning. Its length is 1.
type Vector [Width]float32

// Window is a sentence, or a passage of several.
type Window struct {
	classifier.Span
	Vector Vector
}

// passage is sentences that are encoded together, so that each is read in its setting.
type passage struct {
	tokens []int32
	parts  []part
}

type part struct {
	classifier.Span
	first, end int // tokens
}

// Encode reports the windows of a text in order. Every byte is in one.
func (e *Encoder) Encode(ctx context.Context, text string, report func(*Window)) error {
	var p passage
	for sentence := range classifier.Split(text) {
		for tokens := e.tokenizer.appendTokens(nil, text[sentence.Start:sentence.End]); len(tokens) > 0; {
			n := min(len(tokens), passageTokens)
			if len(p.tokens)+n > passageTokens {
				if err := e.encode(ctx, &p, report); err != nil {
					return err
				}
				p = passage{}
			}
			p.parts = append(p.parts, part{sentence, len(p.tokens), len(p.tokens) + n})
			p.tokens, tokens = append(p.tokens, tokens[:n]...), tokens[n:]
		}
	}
	return e.encode(ctx, &p, report)
}

func (e *Encoder) encode(ctx context.Context, p *passage, report func(*Window)) error {
	if err := ctx.Err(); err != nil || len(p.parts) == 0 {
		return err
	}
	states, err := e.states(append(append([]int32{startToken}, p.tokens...), endToken))
	if err != nil {
		return err
	}
	if len(p.parts) > 1 {
		for _, part := range p.parts {
			report(&Window{part.Span, pool(states[(1+part.first)*Width : (1+part.end)*Width])})
		}
	}
	report(&Window{classifier.Span{Start: p.parts[0].Start, End: p.parts[len(p.parts)-1].End}, pool(states)})
	return nil
}

func (e *Encoder) states(tokens []int32) ([]float32, error) {
	e.open.RLock()
	defer e.open.RUnlock()
	if e.model == nil {
		return nil, errors.New("the model was closed")
	}
	embeddings := make([]float32, 0, len(tokens)*Width)
	for _, token := range tokens {
		// Four fifths of the file are these, so they are read as they are needed.
		embedding, err := e.weights.ReadAt("embeddings.word_embeddings.weight", int(token)*Width, Width)
		if err != nil {
			return nil, err
		}
		embeddings = append(embeddings, embedding...)
	}
	for i := range embeddings {
		embeddings[i] += e.positions[i]
	}
	e.model.Run(embeddings)
	return embeddings, nil
}

// pool returns the direction of the mean of several states.
func pool(states []float32) (v Vector) {
	for i, value := range states {
		v[i%Width] += value
	}
	v.Normalize()
	return v
}

// Normalize scales a vector to length 1, unless it is zero.
func (v *Vector) Normalize() {
	if length := float32(math.Sqrt(float64(v.Dot(v)))); length > 0 {
		for i := range v {
			v[i] /= length
		}
	}
}

// Dot is the cosine of the angle between two vectors of length 1.
func (v *Vector) Dot(w *Vector) float32 {
	var a, b, c, d float32 // apart, so that the additions overlap
	for i := 0; i < Width; i += 4 {
		a, b, c, d = a+v[i]*w[i], b+v[i+1]*w[i+1], c+v[i+2]*w[i+2], d+v[i+3]*w[i+3]
	}
	return a + b + c + d
}
