//go:build !purego

package transformer

import "golang.org/x/sys/cpu"

// available lists the kernels that this processor can run, the fastest first.
func available() []*kernels {
	neon := kernels{
		name:        "NEON",
		tileOutputs: panelOutputs,
		multiply:    multiplyNEON,
		bounds:      boundsNEON,
		round:       roundNEON,
		mix:         mixNEON,
		softmax:     softmaxNEON,
		gelu:        geluNEON,
		normalize:   normalizeNEON,
	}
	if !cpu.ARM64.HasASIMDDP {
		return []*kernels{&neon, &plain}
	}
	sdot := neon
	sdot.name, sdot.multiply = "SDOT", multiplySDOT
	return []*kernels{&sdot, &neon, &plain}
}

//go:noescape
func multiplySDOT(out []float32, stride int, in []uint8, scales []scale, panels string, ahead int)

//go:noescape
func multiplyNEON(out []float32, stride int, in []uint8, scales []scale, panels string, ahead int)

//go:noescape
func boundsNEON(values []float32) (low, high float32)

//go:noescape
func roundNEON(out []uint8, values []float32, factor float32, zero int32)

//go:noescape
func mixNEON(out []float32, outStride int, shares []float32, shareStride int, parts []float32, partStride, rows, count int)

//go:noescape
func softmaxNEON(values []float32)

//go:noescape
func geluNEON(values []float32)

//go:noescape
func normalizeNEON(state, change *[Width]float32, norm string)
