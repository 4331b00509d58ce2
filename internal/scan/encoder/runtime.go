//go:build cgo

package encoder

import (
	"errors"
	"fmt"
	"sync"

	onnx "github.com/yalue/onnxruntime_go"
)

// loading guards the runtime, which a process loads once and keeps.
var loading sync.Mutex

func loadRuntime(library string) error {
	loading.Lock()
	defer loading.Unlock()
	if onnx.IsInitialized() {
		return nil
	}
	onnx.SetSharedLibraryPath(library)
	if err := onnx.InitializeEnvironment(); err != nil {
		return fmt.Errorf("cannot load ONNX Runtime 1.24 or later: install it and set %s to its library file (%w)", RuntimeVariable, err)
	}
	return onnx.DisableTelemetry()
}

// session runs a graph, each call on the caller's thread alone.
type session struct{ graph *onnx.DynamicAdvancedSession }

func newSession(model []byte) (*session, error) {
	options, err := onnx.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }() // only frees memory
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1)); err != nil {
		return nil, err
	}
	graph, err := onnx.NewDynamicAdvancedSessionWithONNXData(model, []string{inputName}, []string{outputName}, options)
	return &session{graph}, err
}

func (s *session) run(embeddings []float32) ([]float32, error) {
	states := make([]float32, len(embeddings))
	var tensors []onnx.Value
	for _, data := range [][]float32{embeddings, states} {
		tensor, err := onnx.NewTensor(onnx.NewShape(1, int64(len(data)/Width), Width), data)
		if err != nil {
			return nil, err
		}
		defer func() { _ = tensor.Destroy() }() // only frees memory
		tensors = append(tensors, tensor)
	}
	return states, s.graph.Run(tensors[:1], tensors[1:])
}

func (s *session) close() error { return s.graph.Destroy() }
