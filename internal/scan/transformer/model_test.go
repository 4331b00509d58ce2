package transformer

import (
	"errors"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

type reader = func(name string, count int) ([]float32, error)

func randomFloats(seed uint64, count int, spread float64) []float32 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]float32, count)
	for i := range values {
		values[i] = float32(random.NormFloat64() * spread)
	}
	return values
}

// randomTensor gives the same values for the same name, of about the size of a real model's.
func randomTensor(name string, count int) ([]float32, error) {
	values := randomFloats(uint64(crc32.ChecksumIEEE([]byte(name))), count, 0.06)
	if strings.HasSuffix(name, "LayerNorm.weight") {
		for i := range values {
			values[i]++
		}
	}
	return values, nil
}

// open packs a model, and opens it at an odd address.
func open(t testing.TB, layers int, read reader) *Model {
	t.Helper()
	packed, err := Pack(layers, read)
	if err != nil {
		t.Fatal(err)
	}
	m, err := Open(("x" + string(packed))[1:])
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func cosine(a []float32, b []float64) float64 {
	var ab, aa, bb float64
	for i, v := range a {
		ab, aa, bb = ab+float64(v)*b[i], aa+float64(v*v), bb+b[i]*b[i]
	}
	return ab / math.Sqrt(aa*bb)
}

func TestRunAgreesWithTheReference(t *testing.T) {
	for _, c := range []struct{ layers, tokens int }{{1, MaxTokens}, {2, 1}, {2, 7}, {1, 33}} {
		m, input := open(t, c.layers, randomTensor), randomFloats(1, c.tokens*Width, 1)
		want := slices.Concat(reference{t, randomTensor}.run(c.layers, input)...)
		for _, m.kernels = range available() {
			got := slices.Clone(input)
			m.Run(got)
			for i := range got {
				if !(math.Abs(float64(got[i])-want[i]) < 0.2) {
					t.Fatalf("%s, %+v: value %d is %v, want %v", m.kernels.name, c, i, got[i], want[i])
				}
			}
			if similarity := cosine(got, want); similarity < 0.999 {
				t.Errorf("%s, %+v: the cosine is %v", m.kernels.name, c, similarity)
			}
		}
	}
}

func TestRunsDoNotAffectEachOther(t *testing.T) {
	m, input := open(t, 1, randomTensor), randomFloats(1, 5*Width, 1)
	want := slices.Clone(input)
	m.Run(want)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			m.Run(slices.Repeat([]float32{float32(math.NaN())}, 9*Width))
			m.Run(nil)
			got := slices.Clone(input)
			if m.Run(got); !slices.Equal(got, want) {
				t.Error("the same input gave other states")
			}
		})
	}
	runs.Wait()
}

func TestRunDoesNotAllocate(t *testing.T) {
	m, states := open(t, 1, randomTensor), randomFloats(1, Width, 1)
	if n := testing.AllocsPerRun(20, func() { m.Run(states) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestRunRefusesOtherLengths(t *testing.T) {
	m := open(t, 1, randomTensor)
	for _, length := range []int{Width + 1, (MaxTokens + 1) * Width} {
		func() {
			defer func() {
				if message, _ := recover().(string); !strings.Contains(message, "tokens") {
					t.Errorf("%d values were not refused", length)
				}
			}()
			m.Run(make([]float32, length))
		}()
	}
}

func TestOpenRefusesOtherSizes(t *testing.T) {
	packed, err := Pack(1, randomTensor)
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{0, normSize, len(packed) - 1, len(packed) + 1} {
		if _, err := Open(strings.Repeat("x", size)); err == nil {
			t.Errorf("%d bytes were opened", size)
		}
	}
}

func TestPackNamesABadTensor(t *testing.T) {
	const bad = "encoder.layer.0.attention.self.key.bias"
	for want, fault := range map[string]struct {
		values []float32
		err    error
	}{
		"no such":  {err: errors.New("no such tensor")},
		"3 values": {values: make([]float32, 3)},
		"NaN":      {values: slices.Repeat([]float32{float32(math.NaN())}, Width)},
	} {
		_, err := Pack(1, func(name string, count int) ([]float32, error) {
			if name == bad {
				return fault.values, fault.err
			}
			return randomTensor(name, count)
		})
		if err == nil || !strings.Contains(err.Error(), bad) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
	if _, err := Pack(0, randomTensor); err == nil {
		t.Error("a model without layers was packed")
	}
}

// BenchmarkRun gives the time for six layers and 25 tokens, with each set of kernels.
func BenchmarkRun(b *testing.B) {
	const tokens = 25
	m, input := open(b, 6, randomTensor), randomFloats(1, tokens*Width, 1)
	states := slices.Clone(input)
	for _, m.kernels = range available() {
		b.Run(m.kernels.name, func(b *testing.B) {
			for b.Loop() {
				copy(states, input)
				m.Run(states)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*tokens), "µs/token")
		})
	}
}
