package transformer

import (
	"encoding/binary"
	"fmt"
	"math"
)

// A packed model is the embeddings' norm, and then each layer's parts in the order of its fields.
// Numbers are little-endian, and nothing needs to be aligned.
//
// A norm is Width gains and then Width biases, as float32.
//
// A matrix is a row of panels, each for 16 outputs. A panel holds:
//
//	16 int32    the sum of each output's weights
//	16 float32  what a weight of 1 stands for, for each output
//	16 float32  the biases
//	int8        the weights, from -127 to 127: the first output's for inputs 0 to 3, the second's
//	            for the same, and so on for all 16, and then likewise for inputs 4 to 7, and so on
//
// Processors multiply and add bytes in fours, which is why four inputs lie together.
const (
	panelOutputs = 16
	panelSums    = 0
	panelSteps   = 4 * panelOutputs
	panelBiases  = 8 * panelOutputs
	panelWeights = 12 * panelOutputs

	normSize = 8 * Width
)

func matrixSize(inputs, outputs int) int {
	return outputs / panelOutputs * (panelWeights + panelOutputs*inputs)
}

func layerSize() int {
	return matrixSize(Width, 4*Width+innerWidth) + matrixSize(innerWidth, Width) + 2*normSize
}

// Open takes what [Pack] returned. It checks only the size, and uses the bytes where they are.
func Open(packed string) (*Model, error) {
	if len(packed) < normSize+layerSize() || (len(packed)-normSize)%layerSize() != 0 {
		return nil, fmt.Errorf("%d bytes are not the size of a packed model: pack it again", len(packed))
	}
	next := func(size int) (part string) {
		part, packed = packed[:size], packed[size:]
		return part
	}
	m := &Model{embeddingNorm: next(normSize), kernels: available()[0]}
	for packed != "" {
		m.layers = append(m.layers, layer{
			project:    next(matrixSize(Width, 3*Width)),
			merge:      next(matrixSize(Width, Width)),
			mergeNorm:  next(normSize),
			expand:     next(matrixSize(Width, innerWidth)),
			shrink:     next(matrixSize(innerWidth, Width)),
			shrinkNorm: next(normSize),
		})
	}
	return m, nil
}

// Pack rounds the layers to 8 bits, in the layout that [Model.Run] reads. read returns the values
// of a tensor by its name in Hugging Face's BertModel, such as "embeddings.LayerNorm.weight" or
// "encoder.layer.0.attention.self.query.weight".
func Pack(layers int, read func(name string, count int) ([]float32, error)) ([]byte, error) {
	if layers < 1 {
		return nil, fmt.Errorf("a model needs at least one layer, not %d", layers)
	}
	p := &packer{read: read, packed: make([]byte, 0, normSize+layers*layerSize())}
	p.norm("embeddings.LayerNorm")
	for i := 0; i < layers && p.err == nil; i++ {
		name := fmt.Sprintf("encoder.layer.%d.", i)
		// Attention divides its scores by this root. Dividing the queries does that for free.
		p.matrix(name+"attention.self.query", Width, Width, float32(1/math.Sqrt(headWidth)))
		p.matrix(name+"attention.self.key", Width, Width, 1)
		p.matrix(name+"attention.self.value", Width, Width, 1)
		p.matrix(name+"attention.output.dense", Width, Width, 1)
		p.norm(name + "attention.output.LayerNorm")
		p.matrix(name+"intermediate.dense", Width, innerWidth, 1)
		p.matrix(name+"output.dense", innerWidth, Width, 1)
		p.norm(name + "output.LayerNorm")
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.packed, nil
}

// packer appends the parts of a model, and keeps the first error.
type packer struct {
	read   func(name string, count int) ([]float32, error)
	packed []byte
	err    error
}

// tensor returns nil after an error.
func (p *packer) tensor(name string, count int) []float32 {
	if p.err != nil {
		return nil
	}
	values, err := p.read(name, count)
	if err == nil {
		err = checkTensor(values, count)
	}
	if err != nil {
		p.err = fmt.Errorf("%s: %w", name, err)
		return nil
	}
	return values
}

func checkTensor(values []float32, count int) error {
	if len(values) != count {
		return fmt.Errorf("it has %d values instead of %d", len(values), count)
	}
	for _, v := range values {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return fmt.Errorf("it holds the value %v", v)
		}
	}
	return nil
}

func (p *packer) norm(name string) {
	for _, part := range []string{".weight", ".bias"} {
		for _, v := range p.tensor(name+part, Width) {
			p.packed = binary.LittleEndian.AppendUint32(p.packed, math.Float32bits(v))
		}
	}
}

// matrix appends a dense layer, whose outputs are multiplied by factor.
func (p *packer) matrix(name string, inputs, outputs int, factor float32) {
	weights, biases := p.tensor(name+".weight", inputs*outputs), p.tensor(name+".bias", outputs)
	if p.err != nil {
		return
	}
	for first := 0; first < outputs; first += panelOutputs {
		panel := make([]byte, matrixSize(inputs, panelOutputs))
		for output := range panelOutputs {
			sum, step := roundWeights(panel[panelWeights+4*output:], weights[(first+output)*inputs:][:inputs])
			binary.LittleEndian.PutUint32(panel[panelSums+4*output:], uint32(sum))
			binary.LittleEndian.PutUint32(panel[panelSteps+4*output:], math.Float32bits(step*factor))
			binary.LittleEndian.PutUint32(panel[panelBiases+4*output:], math.Float32bits(biases[first+output]*factor))
		}
		p.packed = append(p.packed, panel...)
	}
}

// roundWeights writes one output's weights to their places in a panel.
func roundWeights(places []byte, weights []float32) (sum int32, step float32) {
	low, high := boundsPlain(weights)
	step = max(high, -low, 1e-12) / 127
	for i, weight := range weights {
		rounded := int32(math.RoundToEven(float64(weight / step)))
		places[i/4*4*panelOutputs+i%4] = byte(rounded)
		sum += rounded
	}
	return sum, step
}
