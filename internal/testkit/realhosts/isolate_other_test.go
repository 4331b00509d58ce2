//go:build !linux

package realhosts

import (
	"errors"
	"os/exec"
)

func runAsGroup(*exec.Cmd) error { return errors.ErrUnsupported }
