//go:build !purego

package transformer

import "golang.org/x/sys/cpu"

// available lists the kernels that this processor can run, the fastest first.
func available() []*kernels {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return []*kernels{&plain}
	}
	avx2 := kernels{
		name:        "AVX2",
		tileOutputs: panelOutputs,
		multiply:    multiplyAVX2,
		bounds:      boundsAVX2,
		round:       roundAVX2,
		mix:         mixAVX2,
		softmax:     softmaxAVX2,
		gelu:        geluAVX2,
		normalize:   normalizeAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512VNNI {
		return []*kernels{&avx2, &plain}
	}
	vnni := avx2
	vnni.name, vnni.tileOutputs, vnni.multiply = "VNNI", 4*panelOutputs, multiplyVNNI
	return []*kernels{&vnni, &avx2, &plain}
}

//go:noescape
func multiplyVNNI(out []float32, stride int, in []uint8, scales []scale, panels string, ahead int)

//go:noescape
func multiplyAVX2(out []float32, stride int, in []uint8, scales []scale, panels string, ahead int)

//go:noescape
func boundsAVX2(values []float32) (low, high float32)

//go:noescape
func roundAVX2(out []uint8, values []float32, factor float32, zero int32)

//go:noescape
func mixAVX2(out []float32, outStride int, shares []float32, shareStride int, parts []float32, partStride, rows, count int)

//go:noescape
func softmaxAVX2(values []float32)

//go:noescape
func geluAVX2(values []float32)

//go:noescape
func normalizeAVX2(state, change *[Width]float32, norm string)
