//go:build purego || !(amd64 || arm64)

package transformer

// available lists the kernels that this processor can run, the fastest first.
func available() []*kernels { return []*kernels{&plain} }
