//go:build !linux

package realhosts

import (
	"errors"
	"os/exec"
)

var errNoNamespaces = errors.New("only Linux has network namespaces")

func isolate(cmd *exec.Cmd) *exec.Cmd {
	cmd.Err = errNoNamespaces
	return cmd
}

func startLoopback() error { return errNoNamespaces }

func runAsGroup(*exec.Cmd) error { return errNoNamespaces }
