package transformer

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// reference is BERT as its paper gives it, in float64. Its matrices have a row for each token.
type reference struct {
	t    *testing.T
	read reader
}

func (r reference) tensor(name string, count int) []float32 {
	values, err := r.read(name, count)
	if err != nil {
		r.t.Fatal(err)
	}
	return values
}

func (r reference) run(layers int, embeddings []float32) [][]float64 {
	x := zeros(len(embeddings)/Width, Width)
	for i, v := range embeddings {
		x[i/Width][i%Width] = float64(v)
	}
	r.normalize(x, zeros(len(x), Width), "embeddings.LayerNorm")
	for layer := range layers {
		name := fmt.Sprintf("encoder.layer.%d.", layer)
		project := func(part string) [][]float64 { return r.dense(x, name+"attention.self."+part, Width) }
		attended := attention(project("query"), project("key"), project("value"))
		r.normalize(x, r.dense(attended, name+"attention.output.dense", Width), name+"attention.output.LayerNorm")
		inner := r.dense(x, name+"intermediate.dense", innerWidth)
		for _, row := range inner {
			for i, v := range row {
				row[i] = exactGELU(v)
			}
		}
		r.normalize(x, r.dense(inner, name+"output.dense", Width), name+"output.LayerNorm")
	}
	return x
}

func exactGELU(x float64) float64 { return x * (1 + math.Erf(x/math.Sqrt2)) / 2 }

func zeros(rows, columns int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rows*columns), columns))
}

func (r reference) dense(x [][]float64, name string, outputs int) [][]float64 {
	inputs, out := len(x[0]), zeros(len(x), outputs)
	weights, biases := r.tensor(name+".weight", inputs*outputs), r.tensor(name+".bias", outputs)
	for token, row := range x {
		for output, bias := range biases {
			sum := float64(bias)
			for i, weight := range weights[output*inputs:][:inputs] {
				sum += row[i] * float64(weight)
			}
			out[token][output] = sum
		}
	}
	return out
}

func (r reference) normalize(x, changes [][]float64, name string) {
	gains, biases := r.tensor(name+".weight", Width), r.tensor(name+".bias", Width)
	for token, row := range x {
		var mean, variance float64
		for i := range row {
			row[i] += changes[token][i]
			mean += row[i] / Width
		}
		for _, v := range row {
			variance += (v - mean) * (v - mean) / Width
		}
		for i, v := range row {
			row[i] = (v-mean)/math.Sqrt(variance+1e-12)*float64(gains[i]) + float64(biases[i])
		}
	}
}

func attention(queries, keys, values [][]float64) [][]float64 {
	out := zeros(len(queries), Width)
	for token, query := range queries {
		for head := 0; head < Width; head += headWidth {
			shares, total := make([]float64, len(keys)), 0.0
			for other, key := range keys {
				var score float64
				for i := head; i < head+headWidth; i++ {
					score += query[i] * key[i]
				}
				shares[other] = math.Exp(score / math.Sqrt(headWidth))
				total += shares[other]
			}
			for other, share := range shares {
				for i := head; i < head+headWidth; i++ {
					out[token][i] += share / total * values[other][i]
				}
			}
		}
	}
	return out
}
