//go:build !cgo

package encoder

import "errors"

var errNoCgo = errors.New("this binary was built without cgo, as the released ones are, so it cannot load ONNX Runtime: " +
	`build one with "go install", a C compiler and CGO_ENABLED=1`)

func loadRuntime(string) error { return errNoCgo }

type session struct{}

func newSession([]byte) (*session, error)         { return nil, errNoCgo }
func (*session) run([]float32) ([]float32, error) { return nil, errNoCgo }
func (*session) close() error                     { return nil }
