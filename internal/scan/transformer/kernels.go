package transformer

import "math"

const (
	// tileTokens are multiplied together, so that a weight is loaded once for all of them.
	tileTokens = 4
	// mixRows are mixed together, for the same reason.
	mixRows = 2
	// lanes is the number of floats in the widest vector that softmax uses.
	lanes = 8
)

// These never change. They are variables so that the assembly can load them.
var (
	// lowestExponent keeps softmax away from numbers so small that processors slow down on them.
	lowestExponent float32 = -50
	// geluLimit is where the share of a normal distribution above it is too small to matter.
	geluLimit float32 = 8
	// epsilon is added to a variance, so that it is never zero.
	epsilon float32 = 1e-12
)

// kernels are the inner loops for one kind of processor. The plain ones below say what each does.
// The others give the same integers, and the same floats but for rounding. They check no bounds.
type kernels struct {
	name string
	// tileOutputs is how many outputs one call of multiply gives for each token.
	tileOutputs int

	multiply  func(out []float32, stride int, in []uint8, scales []scale, panels string, ahead int)
	bounds    func(values []float32) (low, high float32)
	round     func(out []uint8, values []float32, factor float32, zero int32)
	mix       func(out []float32, outStride int, shares []float32, shareStride int, parts []float32, partStride, rows, count int)
	softmax   func(values []float32)
	gelu      func(values []float32)
	normalize func(state, change *[Width]float32, norm string)
}

var plain = kernels{
	name:        "plain",
	tileOutputs: panelOutputs,
	multiply:    multiplyPlain,
	bounds:      boundsPlain,
	round:       roundPlain,
	mix:         mixPlain,
	softmax:     softmaxPlain,
	gelu:        geluPlain,
	normalize:   normalizePlain,
}

// multiplyPlain multiplies the rounded inputs of four tokens by a panel. Each token's outputs
// begin stride after those of the one before. Only the tokens in scales are needed, but all four
// may be worked on, so scales must have room for four. The last argument is a hint: the bytes that
// far from the start of the panel will be needed soon.
func multiplyPlain(out []float32, stride int, in []uint8, scales []scale, panel string, _ int) {
	inputs := len(in) / tileTokens
	scales = scales[:roundUp(len(scales), 2)]
	// One 64-bit product serves two tokens: one in its lower half, and one in its upper.
	for token := 0; token < len(scales); token += 2 {
		lower, upper := in[token*inputs:][:inputs], in[(token+1)*inputs:][:inputs]
		pair := func(i int) int64 { return int64(lower[i]) | int64(upper[i])<<32 }
		var sums [panelOutputs]int64
		for i := 0; i < inputs; i += 4 {
			a, b, c, d := pair(i), pair(i+1), pair(i+2), pair(i+3)
			weights := panel[panelWeights+i*panelOutputs:][:4*panelOutputs]
			for output := range sums {
				w := weights[4*output : 4*output+4]
				sums[output] += a*int64(int8(w[0])) + b*int64(int8(w[1])) + c*int64(int8(w[2])) + d*int64(int8(w[3]))
			}
		}
		for output, both := range sums {
			first := int32(both)
			second := int32((both - int64(first)) >> 32)
			out[token*stride+output] = scaleBack(first, scales[token], panel[4*output:])
			out[(token+1)*stride+output] = scaleBack(second, scales[token+1], panel[4*output:])
		}
	}
}

// scaleBack turns a sum of products of bytes into the first output of a panel.
func scaleBack(sum int32, s scale, panel string) float32 {
	sum -= s.zero * int32(uint32At(panel, panelSums))
	return float32(sum)*floatAt(panel, panelSteps)*s.step + floatAt(panel, panelBiases)
}

func uint32At(packed string, at int) uint32 {
	b := packed[at : at+4]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

func floatAt(packed string, at int) float32 { return math.Float32frombits(uint32At(packed, at)) }

// boundsPlain returns the least and the greatest of zero and the values, a multiple of 32 in number.
func boundsPlain(values []float32) (low, high float32) {
	for _, v := range values {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}

// roundPlain turns each value, of a multiple of 32, into the byte nearest to value*factor+zero.
func roundPlain(out []uint8, values []float32, factor float32, zero int32) {
	for i, v := range values {
		out[i] = uint8(min(max(int32(math.RoundToEven(float64(v*factor)))+zero, 0), 255))
	}
}

// mixPlain multiplies matrices of floats. Each of an even number of rows of out becomes a mix of
// count rows of parts, by its own row of shares. Rows of out and of parts are 32 long.
func mixPlain(out []float32, outStride int, shares []float32, shareStride int, parts []float32, partStride, rows, count int) {
	for row := range rows {
		for column := 0; column < headWidth; column += 4 {
			var a, b, c, d float32 // apart, so that the additions overlap
			for i, share := range shares[row*shareStride:][:count] {
				part := (*[4]float32)(parts[i*partStride+column:])
				a, b, c, d = a+share*part[0], b+share*part[1], c+share*part[2], d+share*part[3]
			}
			*(*[4]float32)(out[row*outStride+column:]) = [4]float32{a, b, c, d}
		}
	}
}

// powerTerms give 2 to the f, for f within ±1/2, to within 4e-6. They are those of Taylor's series.
var (
	powerTerms         = [6]float32{1, 0.6931471806, 0.2402265070, 0.0555041087, 0.0096181291, 0.0013333558}
	log2E      float32 = math.Log2E
)

// exp is e to the x, which is 2 to the n+f for a whole n. It adds n to the exponent bits of 2 to the f.
func exp(x float32) float32 {
	n := float32(math.RoundToEven(float64(x * log2E)))
	f, t := x*log2E-n, &powerTerms
	power := t[0] + f*(t[1]+f*(t[2]+f*(t[3]+f*(t[4]+f*t[5]))))
	return math.Float32frombits(math.Float32bits(power) + uint32(int32(n))<<23)
}

// softmaxPlain turns scores, a multiple of 8 in number, into shares that add up to 1.
func softmaxPlain(values []float32) {
	highest := values[0]
	for _, v := range values {
		highest = max(highest, v)
	}
	var sum float32
	for i, v := range values {
		values[i] = exp(max(v-highest, lowestExponent))
		sum += values[i]
	}
	for i := range values {
		values[i] /= sum
	}
}

// geluTerms give the share of a normal distribution that lies above x, to within 2e-7, as
// 1/(t0 + t1*x + ... + t6*x⁶)¹⁶. This is formula 26.2.19 of Abramowitz and Stegun, with its
// factor of one half worked into the terms.
var geluTerms = [7]float32{
	root * 1, root * 0.0498673470, root * 0.0211410061, root * 0.0032776263,
	root * 0.0000380036, root * 0.0000488906, root * 0.0000053830,
}

const root = 1.0442737824274138 // the 16th root of 2

// geluPlain multiplies each value, of a multiple of 48, by the share of a normal distribution below it.
func geluPlain(values []float32) {
	t := geluTerms
	for i, v := range values {
		x := min(float32(math.Abs(float64(v))), geluLimit)
		p := t[0] + x*(t[1]+x*(t[2]+x*(t[3]+x*(t[4]+x*(t[5]+x*t[6])))))
		p *= p
		p *= p
		p *= p
		p *= p
		values[i] = max(v, 0) - x/p
	}
}

// normalizePlain adds a change to a state, brings the result to a mean of 0 and a variance of 1,
// and applies the norm's gains and biases.
func normalizePlain(state, change *[Width]float32, norm string) {
	var sum, squares float32
	for i := range state {
		state[i] += change[i]
		sum += state[i]
	}
	mean := sum / Width
	for i := range state {
		state[i] -= mean
		squares += state[i] * state[i]
	}
	factor := float32(1 / math.Sqrt(float64(squares/Width+epsilon)))
	for i := range state {
		state[i] = state[i]*factor*floatAt(norm, 4*i) + floatAt(norm, 4*(Width+i))
	}
}
