package transformer

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func eachKernels(t *testing.T, test func(t *testing.T, k *kernels)) {
	t.Helper()
	for _, k := range available() {
		t.Run(k.name, func(t *testing.T) { test(t, k) })
	}
}

func wantClose(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("value %d of %d is %v, want %v", i, len(want), got[i], want[i])
		}
	}
}

// packMatrix packs a row of weights for each output, at an odd address.
func packMatrix(weights, biases []float32) string {
	p := &packer{packed: []byte{0}, read: func(name string, _ int) ([]float32, error) {
		return map[string][]float32{".weight": weights, ".bias": biases}[name], nil
	}}
	p.matrix("", len(weights)/len(biases), len(biases), 1)
	return string(p.packed)[1:]
}

// With steps of 1, a kernel's outputs are its integer sums. The extremes would overflow 16 bits.
func TestMultiplyGivesExactIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draws := []func() (input uint8, weight int){
		func() (uint8, int) { return uint8(random.UintN(256)), random.IntN(255) - 127 },
		func() (uint8, int) { return 255 * uint8(random.UintN(2)), 254*random.IntN(2) - 127 },
		func() (uint8, int) { return 255, 127 },
		func() (uint8, int) { return 0, -127 },
	}
	scales := []scale{{1, 0}, {1, 255}, {1, 128}, {1, 7}}
	eachKernels(t, func(t *testing.T, k *kernels) {
		for _, inputs := range []int{Width, innerWidth} {
			for _, draw := range draws {
				in, weights := make([]uint8, tileTokens*inputs), make([]float32, k.tileOutputs*inputs)
				for i := range weights {
					input, weight := draw()
					in[i%len(in)], weights[i] = input, float32(weight)
				}
				stride := k.tileOutputs + 3
				want := make([]float32, tileTokens*stride)
				for output, row := range slices.Collect(slices.Chunk(weights, inputs)) {
					row[output] = 127 // makes the step 1
					for token, s := range scales {
						var sum int32
						for i, weight := range row {
							sum += (int32(in[token*inputs+i]) - s.zero) * int32(weight)
						}
						want[token*stride+output] = float32(sum)
					}
				}
				panels := packMatrix(weights, make([]float32, k.tileOutputs))
				for tokens := 1; tokens <= tileTokens; tokens++ {
					got := make([]float32, len(want))
					k.multiply(got, stride, in, scales[:tokens], panels, len(panels))
					wantClose(t, got, want[:tokens*stride], 0)
				}
			}
		}
	})
}

func TestDenseScalesItsSumsBack(t *testing.T) {
	const tokens, outputs = 7, 128
	matrix, in := packMatrix(randomFloats(1, outputs*Width, 0.05), randomFloats(2, outputs, 1)), randomFloats(3, tokens*Width, 1)
	clear(in[:Width]) // a token without any range
	dense := func(k *kernels) []float32 {
		w := &workspace{kernels: k, tokens: tokens}
		w.dense(w.wide[:], outputs, in, Width, matrix)
		return w.wide[:tokens*outputs]
	}
	eachKernels(t, func(t *testing.T, k *kernels) {
		got := dense(k)
		wantClose(t, got, dense(&plain), 1e-5)
		wantClose(t, got[:outputs], randomFloats(2, outputs, 1), 0)
	})
}

func TestBounds(t *testing.T) {
	eachKernels(t, func(t *testing.T, k *kernels) {
		for place := range 64 {
			for _, sign := range []float32{1, -1} {
				values := slices.Repeat([]float32{sign}, 64)
				values[place] *= 3
				if low, high := k.bounds(values); low != min(3*sign, 0) || high != max(3*sign, 0) {
					t.Fatalf("%v and %v for %v", low, high, values)
				}
			}
		}
	})
}

func TestRound(t *testing.T) {
	values := randomFloats(1, Width, 40)
	copy(values, []float32{0.25, 0.75, -0.25, -0.75, 1e5, -1e5})
	want := make([]uint8, Width+1)
	roundPlain(want, values, 2, 100)
	if ties := []uint8{100, 102, 100, 98, 255, 0}; !slices.Equal(want[:len(ties)], ties) {
		t.Errorf("got %v, want %v", want[:len(ties)], ties)
	}
	eachKernels(t, func(t *testing.T, k *kernels) {
		got := make([]uint8, Width+1)
		if k.round(got, values, 2, 100); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestMix(t *testing.T) {
	const rows, outStride, shareStride, partStride = 6, 35, 131, 41
	shares, parts := randomFloats(1, rows*shareStride, 1), randomFloats(2, MaxTokens*partStride, 1)
	eachKernels(t, func(t *testing.T, k *kernels) {
		for _, count := range []int{1, 2, headWidth, MaxTokens} {
			got, want := randomFloats(3, (rows+2)*outStride, 1), randomFloats(3, (rows+2)*outStride, 1)
			k.mix(got, outStride, shares, shareStride, parts, partStride, rows, count)
			mixPlain(want, outStride, shares, shareStride, parts, partStride, rows, count)
			wantClose(t, got, want, 1e-4)
		}
	})
}

func TestSoftmax(t *testing.T) {
	eachKernels(t, func(t *testing.T, k *kernels) {
		for _, spread := range []float64{0, 1, 5, 100} {
			for count := lanes; count <= maxColumns; count += lanes {
				got := randomFloats(uint64(count), count+1, spread)
				got[1] = -math.MaxFloat32
				want, sum := slices.Clone(got), 0.0
				for _, v := range got[:count] {
					sum += math.Exp(float64(v))
				}
				for i, v := range got[:count] {
					want[i] = float32(math.Exp(float64(v)) / sum)
				}
				k.softmax(got[:count])
				wantClose(t, got, want, 1e-5)
			}
		}
	})
}

func TestGELU(t *testing.T) {
	values := randomFloats(1, innerWidth+1, 3)
	copy(values, []float32{0, 1e-20, 30, -30, 1e30, -1e30})
	want := slices.Clone(values)
	for i, v := range values[:innerWidth] {
		want[i] = float32(exactGELU(float64(v)))
	}
	eachKernels(t, func(t *testing.T, k *kernels) {
		got := slices.Clone(values)
		k.gelu(got[:innerWidth])
		wantClose(t, got, want, 1e-5)
	})
}

func TestNormalize(t *testing.T) {
	norm, err := binary.Append([]byte{0}, binary.LittleEndian, randomFloats(1, 2*Width, 1))
	if err != nil {
		t.Fatal(err)
	}
	eachKernels(t, func(t *testing.T, k *kernels) {
		for _, spread := range []float64{0, 1e-6, 1, 100} {
			got, change := randomFloats(2, Width+1, spread), (*[Width]float32)(randomFloats(3, Width, spread))
			want := slices.Clone(got)
			k.normalize((*[Width]float32)(got), change, string(norm)[1:])
			normalizePlain((*[Width]float32)(want), change, string(norm)[1:])
			wantClose(t, got, want, 1e-5)
		}
	})
}
