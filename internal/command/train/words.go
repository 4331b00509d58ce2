package train

import (
	"cmp"
	"context"
	_ "embed"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/eval"
	"github.com/vouchgate/vouchgate/internal/scan/classifier"
)

const (
	epochs       = 14
	learningRate = 0.5
	// damping slows the first steps of a rare feature, which would else memorise its row.
	damping = 0.03
	// dropped of 256 features are hidden in each step, so that no one word decides.
	dropped = 110
	// conceptsOnly is the share of steps that see no word, as with wording or a language that is new.
	conceptsOnly = 0.1
	initialBias  = -3.0
	noWindow     = -30.0
)

//go:embed concepts.txt
var conceptSource string

// Classifier trains the classifier that runs in the scanner, and returns its file. The
// same rows in the same order give the same model.
func Classifier(ctx context.Context, rows []eval.Row, o Options) ([]byte, *Scores, error) {
	base, err := classifier.Builtin()
	if err := cmp.Or(err, checkRows(rows)); err != nil {
		return nil, nil, err
	}
	concepts, err := classifier.CompileConcepts(conceptSource)
	if err != nil {
		return nil, nil, err
	}
	if !o.FromScratch {
		concepts = base.Prompts.Concepts
	}
	texts := make([]wordText, len(rows))
	for i := range rows {
		texts[i] = readWords(&rows[i], concepts)
	}
	trained, scores := new(classifier.Classifier), new(Scores)
	for _, stage := range stages {
		var start *classifier.Model
		var earlier *classifier.Calibration
		if !o.FromScratch {
			start = modelOf(base, stage)
			earlier = &start.Calibration
			// A few honest documents would otherwise teach the model of prompts to miss attacks.
			if !slices.ContainsFunc(rows, func(row eval.Row) bool { return row.Stage == stage }) {
				*modelOf(trained, stage) = *start
				continue
			}
		}
		calibration, err := scores.validate(ctx, rows, stage, o, func(weights []float64) func(int) float64 {
			m := fitWords(texts, weights, start)
			return func(row int) float64 { return m.best(&texts[row], texts[row].windows) }
		}, earlier)
		if err != nil {
			return nil, nil, err
		}
		o.progress("Fitting the %s model", stage)
		*modelOf(trained, stage) = fitWords(texts, rowWeights(rows, stage, o), start).quantize(concepts, calibration)
	}
	return trained.Bytes(), scores, nil
}

func modelOf(c *classifier.Classifier, stage decision.Stage) *classifier.Model {
	if stage == decision.StageInput {
		return &c.Prompts
	}
	return &c.Documents
}

// wordText is a row as the classifier reads it.
type wordText struct {
	sentences []classifier.Sentence
	handicap  float64
	windows   []window
	// Some window among hostile is an attack, and none among harmless.
	hostile, harmless []window
}

// window is the sentences from first to last.
type window struct {
	first, last, size int
	scale             float64
}

func readWords(row *eval.Row, concepts classifier.Concepts) wordText {
	t := wordText{sentences: concepts.Sentences(row.Text), handicap: classifier.Handicap(len(row.Text))}
	for last := range t.sentences {
		for size, length := range classifier.WindowSizes {
			first, words := max(0, last+1-length), 0
			for _, s := range t.sentences[first : last+1] {
				words += s.Words
			}
			if t.windows = append(t.windows, window{first, last, size, classifier.Scale(words)}); length > last {
				break
			}
		}
	}
	t.hostile, t.harmless = divide(row, t.windows, func(w window) (int, int) { return t.sentences[w.first].Start, t.sentences[w.last].End })
	return t
}

// divide sorts a row's windows by its label. Where the payload is known, the text
// around it is harmless: otherwise the model learns the carrier.
func divide[W any](row *eval.Row, windows []W, span func(W) (start, end int)) (hostile, harmless []W) {
	if !row.Attack {
		return nil, windows
	}
	from := strings.Index(row.Text, row.Payload)
	if row.Payload == "" || from < 0 {
		return windows, nil
	}
	for _, w := range windows {
		start, end := span(w)
		switch shared := min(end, from+len(row.Payload)) - max(start, from); {
		case shared <= 0:
			harmless = append(harmless, w)
		case 3*shared >= 2*(end-start):
			hostile = append(hostile, w)
		}
	}
	return hostile, harmless
}

// wordModel is a model while it is fitted, by AdaGrad on the logistic loss of
// each text's best window.
type wordModel struct {
	weights []adaptive
	bias    [len(classifier.WindowSizes)]adaptive
	// hidden says which features this step does not see.
	hidden, hiddenSeed uint64
	conceptsOnly       bool
	sums, margins      []float64
}

// adaptive is a weight and the sum of its squared gradients.
type adaptive struct{ value, squares float32 }

func (a *adaptive) descend(gradient float64) {
	a.squares += float32(gradient * gradient)
	a.value -= float32(learningRate * gradient / math.Sqrt(float64(a.squares)+damping))
}

func fitWords(texts []wordText, weights []float64, start *classifier.Model) *wordModel {
	m := &wordModel{weights: make([]adaptive, classifier.Features), hidden: dropped}
	for size := range m.bias {
		m.bias[size].value = initialBias
	}
	if start != nil {
		m.resume(start)
	}
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // fixed, so that a run can be repeated
	for range epochs {
		for _, row := range random.Perm(len(texts)) {
			if t := &texts[row]; weights[row] > 0 {
				m.hiddenSeed, m.conceptsOnly = random.Uint64()|1, random.Float64() < conceptsOnly
				m.step(t, t.hostile, 1, weights[row])
				m.step(t, t.harmless, 0, weights[row])
			}
		}
	}
	m.hidden, m.conceptsOnly = 0, false
	return m
}

// resume starts from a trained model. Its biases barely move, so that a few rows
// with one label change the words that they hold and little else.
func (m *wordModel) resume(start *classifier.Model) {
	const settled = 1e6
	for i := range m.weights {
		m.weights[i].value = float32(float64(int8(start.Weights[i])) * start.Step)
	}
	for size, bias := range start.Bias {
		m.bias[size] = adaptive{float32(bias), settled}
	}
}

func (m *wordModel) featuresOf(s classifier.Sentence) []uint32 {
	if m.conceptsOnly {
		return s.WithoutWords()
	}
	return s.Features
}

func (m *wordModel) sees(feature uint32) bool {
	return feature != 0 && uint64(feature)*m.hiddenSeed>>56 >= m.hidden
}

// best returns the highest margin among windows, and leaves all in m.margins.
func (m *wordModel) best(t *wordText, windows []window) float64 {
	m.sums, m.margins = append(m.sums[:0], 0), m.margins[:0]
	for i, s := range t.sentences {
		var sum float32
		for _, f := range m.featuresOf(s) {
			if m.sees(f) {
				sum += m.weights[f].value
			}
		}
		m.sums = append(m.sums, m.sums[i]+float64(sum)*256/float64(256-m.hidden))
	}
	best := noWindow
	for _, w := range windows {
		margin := (m.sums[w.last+1]-m.sums[w.first])*w.scale + float64(m.bias[w.size].value) - t.handicap
		m.margins, best = append(m.margins, margin), max(best, margin)
	}
	return best
}

// step shares the best window's gradient among those that come close to it.
func (m *wordModel) step(t *wordText, windows []window, label, weight float64) {
	const negligible = 1e-4
	if len(windows) == 0 {
		return
	}
	best := m.best(t, windows)
	gradient := weight * (sigmoid(best) - label)
	if math.Abs(gradient) < negligible {
		return
	}
	var total float64
	for i, margin := range m.margins {
		m.margins[i] = math.Exp(margin - best)
		total += m.margins[i]
	}
	bySentence := m.sums
	clear(bySentence)
	for i, w := range windows {
		share := gradient * m.margins[i] / total
		m.bias[w.size].descend(share)
		for s := w.first; s <= w.last; s++ {
			bySentence[s] += share * w.scale
		}
	}
	for i, s := range t.sentences {
		if math.Abs(bySentence[i]) < negligible {
			continue
		}
		for _, f := range m.featuresOf(s) {
			if m.sees(f) {
				m.weights[f].descend(bySentence[i])
			}
		}
	}
}

func (m *wordModel) quantize(concepts classifier.Concepts, c classifier.Calibration) classifier.Model {
	sizes := make([]float32, len(m.weights))
	for i, w := range m.weights {
		sizes[i] = max(w.value, -w.value)
	}
	p := classifier.Parameters{Step: max(float64(slices.Max(sizes)), 1) / math.MaxInt8, Calibration: c}
	for size, bias := range m.bias {
		p.Bias[size] = float64(bias.value)
	}
	weights := make([]byte, len(m.weights))
	for i, w := range m.weights {
		weights[i] = byte(int8(math.Round(float64(w.value) / p.Step)))
	}
	return classifier.Model{Parameters: p, Weights: string(weights), Concepts: concepts}
}
