package encoder

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// The shape of the encoder, which is a BERT.
const (
	// Width is the length of a vector.
	Width      = 384
	innerWidth = 1536
	// layers is two thirds of the model. The last ones keep a sentence's topic and drop
	// its mood, and heads on them did worse in cross-validation.
	layers = 8
	heads  = 12

	inputName  = "embeddings"
	outputName = "states"
	microsoft  = "com.microsoft"
)

// message is a protocol buffer of onnx.proto. The numbers are its fields.
type message []byte

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}

func (m message) number(field protowire.Number, value uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), value)
}

// Types of tensors, and of attributes.
const (
	floatTensor, int8Tensor      = 1, 3
	floatAttribute, intAttribute = 1, 2
)

// graph builds the encoder for ONNX Runtime from the published weights, in 8 bits.
// The publisher's own 8-bit exports are each tuned to one kind of processor.
type graph struct {
	weights *weights
	body    message
	nodes   int
	err     error
}

// buildGraph returns a model that maps the embeddings of a sequence to its last states.
func buildGraph(w *weights) ([]byte, error) {
	g := &graph{weights: w}
	x := g.normalize(inputName, "embeddings.LayerNorm")
	for layer := range layers {
		name := fmt.Sprintf("encoder.layer.%d.", layer)
		project := func(part string) string { return g.dense(x, name+"attention.self."+part, Width, Width) }
		headCount := message(nil).text(1, "num_heads").number(3, heads).number(20, intAttribute)
		attended := g.node(microsoft, "MultiHeadAttention", headCount, project("query"), project("key"), project("value"))
		x = g.normalize(g.node("", "Add", nil, x, g.dense(attended, name+"attention.output.dense", Width, Width)), name+"attention.output.LayerNorm")
		inner := g.node(microsoft, "Gelu", nil, g.dense(x, name+"intermediate.dense", Width, innerWidth))
		x = g.normalize(g.node("", "Add", nil, x, g.dense(inner, name+"output.dense", innerWidth, Width)), name+"output.LayerNorm")
	}
	g.body = g.body.bytes(1, message(nil).text(1, x).text(2, outputName).text(4, "Identity"))
	g.body = g.body.text(2, Name).bytes(11, sequenceValue(inputName)).bytes(12, sequenceValue(outputName))
	const format, operators = 8, 17
	return message(nil).number(1, format).bytes(7, g.body).
		bytes(8, message(nil).number(2, operators)).
		bytes(8, message(nil).text(1, microsoft).number(2, 1)), g.err
}

// sequenceValue declares a tensor of one sequence of vectors.
func sequenceValue(name string) message {
	shape := message(nil).bytes(1, message(nil).number(1, 1)).bytes(1, message(nil).text(2, "tokens")).bytes(1, message(nil).number(1, Width))
	return message(nil).text(1, name).bytes(2, message(nil).bytes(1, message(nil).number(1, floatTensor).bytes(2, shape)))
}

// node adds an operator and returns the name of its result.
func (g *graph) node(domain, operator string, attribute message, inputs ...string) string {
	g.nodes++
	var node message
	for _, input := range inputs {
		node = node.text(1, input)
	}
	result := fmt.Sprint(operator, g.nodes)
	if node = node.text(2, result).text(4, operator).text(7, domain); attribute != nil {
		node = node.bytes(5, attribute)
	}
	g.body = g.body.bytes(1, node)
	return result
}

func (g *graph) constant(name string, kind uint64, data []byte, shape ...int) string {
	var tensor message
	for _, size := range shape {
		tensor = tensor.number(1, uint64(size))
	}
	g.body = g.body.bytes(5, tensor.number(2, kind).text(8, name).bytes(9, data))
	return name
}

func (g *graph) floats(name string, values []float32) string {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	g.err = cmp.Or(g.err, err)
	return g.constant(name, floatTensor, data, len(values))
}

func (g *graph) read(name string, count int) []float32 {
	values, err := g.weights.read(name, 0, count)
	if g.err = cmp.Or(g.err, err); err != nil {
		return make([]float32, count)
	}
	return values
}

func (g *graph) normalize(x, name string) string {
	epsilon := message(protowire.AppendFixed32(protowire.AppendTag(nil, 2, protowire.Fixed32Type), math.Float32bits(1e-12)))
	return g.node("", "LayerNormalization", epsilon.text(1, "epsilon").number(20, floatAttribute),
		x, g.floats(name+".weight", g.read(name+".weight", Width)), g.floats(name+".bias", g.read(name+".bias", Width)))
}

func (g *graph) dense(x, name string, in, out int) string {
	// Larger weights overflow the 16-bit sums of processors without VNNI.
	const largest = 63
	matrix, scales, rounded := g.read(name+".weight", in*out), make([]float32, out), make([]byte, in*out)
	for column := range out {
		values, peak := matrix[column*in:][:in], float32(1e-12)
		for _, v := range values {
			peak = max(peak, v, -v)
		}
		scales[column] = peak / largest
		for row, v := range values {
			rounded[row*out+column] = byte(int8(math.RoundToEven(float64(v / scales[column]))))
		}
	}
	return g.node(microsoft, "DynamicQuantizeMatMul", nil, x, g.constant(name+".weight", int8Tensor, rounded, in, out),
		g.floats(name+".scale", scales), "", g.floats(name+".bias", g.read(name+".bias", out)))
}
