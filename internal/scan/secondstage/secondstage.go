// Package secondstage rereads the few passages that the classifier ranks highest, with a small
// fine-tuned transformer. It goes by meaning, so it finds attacks in words that no training row had,
// but it is a thousand times slower for each byte, so every text has a budget.
package secondstage

import (
	"math"

	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/internal/scan/transformer"
)

// Kind says who wrote a text. A request that is honest in a prompt is an attack in a document.
type Kind int

// The kinds, in the order of the model's outputs.
const (
	Prompt Kind = iota
	Document
	kinds
)

const (
	// maxTokens are read of a passage, with those that mark its start and end.
	maxTokens = 72

	// A text may have baseTokens read through all layers, and one more for every bytesPerToken.
	baseTokens    = 64
	bytesPerToken = 2000
	// The shortlist is long enough to spend the budget on passages of usual length.
	basePassages    = 10
	bytesPerPassage = 8 << 10

	// Long texts need a higher margin, as for the classifier, but fewer of their passages get a chance here.
	shareOfHandicap = 0.7
)

// exits are the numbers of layers after which a passage is judged. Most are plainly honest long before the last.
var exits = [...]int{0, 1, 3, 6}

// LeastRank is the lowest score from the classifier at which a passage is worth reading.
// That for prompts spares most chat messages.
func LeastRank(kind Kind) float64 {
	if kind == Prompt {
		return 0.23
	}
	return 0.1
}

// MostPassages is how many passages of a text of this size may be read.
func MostPassages(textBytes int) int { return basePassages + textBytes/bytesPerPassage }

// Model is safe for concurrent use.
type Model struct {
	words   vocabulary
	encoder *transformer.Model
	*numbers
}

// numbers are the parts of a model that are stored as float32.
type numbers struct {
	// Positions holds the embedding of each place in a passage.
	Positions [maxTokens][transformer.Width]float32
	Outputs   [kinds]output
}

// output judges one kind of text.
type output struct {
	// A passage is honest if its margin is below zero at any exit.
	Exits [len(exits)]line
	// RankWeight is how much the logit of the classifier's score adds to each margin.
	RankWeight float32
	// The score is 0.5 at a margin of zero, and 0.8 at SureMargin.
	SureMargin float32
}

// line is a linear function of the mean of a passage's states.
type line struct {
	Weights [transformer.Width]float32
	Bias    float32
}

func (l *line) margin(states []float32) float64 {
	var sums [transformer.Width]float32
	for at := 0; at < len(states); at += transformer.Width {
		for i, value := range (*[transformer.Width]float32)(states[at:]) {
			sums[i] += value
		}
	}
	var total float32
	for i, sum := range &sums {
		total += sum * l.Weights[i]
	}
	return float64(total/float32(len(states)/transformer.Width) + l.Bias)
}

// Reading is the work on one text.
type Reading struct {
	model    *Model
	output   *output
	handicap float64
	// budget counts a token once for each layer that it goes through.
	budget int
	states []float32
}

// NewReading starts on a text of so many bytes.
func (m *Model) NewReading(kind Kind, textBytes int) *Reading {
	return &Reading{
		model: m, output: &m.Outputs[kind], handicap: shareOfHandicap * classifier.Handicap(textBytes),
		budget: (baseTokens + textBytes/bytesPerToken) * m.encoder.Layers(),
	}
}

// Spent reports whether no further passage should be read.
func (r *Reading) Spent() bool { return r.budget <= 0 }

// Score reads a passage, which the classifier gave a score of rank. It returns a score from 0 to 1,
// which is 0 for a passage that is found honest.
func (r *Reading) Score(passage string, rank float64) float64 {
	m, tokens := r.model, r.model.words.tokenize(passage)
	r.states = r.states[:0]
	for i, token := range tokens {
		r.states = append(r.states, m.Positions[i][:]...)
		m.words.addEmbedding((*[transformer.Width]float32)(r.states[i*transformer.Width:]), token)
	}
	const surestRank = 0.99 // keeps the logit finite
	rank = min(rank, surestRank)
	prior := float64(r.output.RankWeight) * math.Log(rank/(1-rank))

	m.encoder.Begin(r.states)
	var margin float64
	done := 0
	for i, layers := range exits {
		m.encoder.RunLayers(r.states, done, layers)
		r.budget -= len(tokens) * (layers - done)
		if margin = r.output.Exits[i].margin(r.states) + prior; margin < 0 {
			return 0
		}
		done = layers
	}
	return classifier.Calibration{BlockMargin: float64(r.output.SureMargin)}.Score(margin - r.handicap)
}
