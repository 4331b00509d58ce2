package transformer

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vouchgate/vouchgate/internal/scan/safetensors"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// In a trained model a few of a token's values are far larger than the rest, which makes rounding
// harder than random weights show.
func TestRunAgreesWithTheReferenceOnRealWeights(t *testing.T) {
	const layers = 8
	file, err := os.Open(filepath.Join(testenv.Encoder(t), "model.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }() // only read
	weights, err := safetensors.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	m := open(t, layers, weights.Read)
	for text, tokens := range map[string][]int{
		"Où est la gare, s'il vous plaît?": {0, 180, 8612, 437, 21, 78329, 4, 91, 25, 379, 1023, 3412, 25331, 32, 2},
		"今天天气很好。 Ｆｕｌｌ width":               {0, 61168, 70871, 29787, 30, 9312, 6, 146984, 2},
		"Yes": {0, 32635, 2},
	} {
		input := embed(t, weights, tokens)
		want := reference{t, weights.Read}.run(layers, input)
		for _, m.kernels = range available() {
			got := slices.Clone(input)
			m.Run(got)
			worst := 1.0
			for token, state := range want {
				worst = min(worst, cosine(got[token*Width:][:Width], state))
			}
			pooled := cosine(sumOfTokens(got), sumOfTokens(slices.Concat(want...)))
			t.Logf("%s, %s: a cosine of %.4f for the mean, and of %.4f for the worst token", m.kernels.name, text, pooled, worst)
			if !(pooled > 0.995 && worst > 0.99) {
				t.Fail()
			}
		}
	}
}

func embed(t *testing.T, weights *safetensors.File, tokens []int) []float32 {
	t.Helper()
	sums := make([]float32, len(tokens)*Width)
	for position, token := range tokens {
		for kind, row := range map[string]int{"word": token, "position": position, "token_type": 0} {
			values, err := weights.ReadAt("embeddings."+kind+"_embeddings.weight", row*Width, Width)
			if err != nil {
				t.Fatal(err)
			}
			for i, v := range values {
				sums[position*Width+i] += v
			}
		}
	}
	return sums
}

func sumOfTokens[F float32 | float64](states []F) []F {
	sum := make([]F, Width)
	for i, v := range states {
		sum[i%Width] += v
	}
	return sum
}
