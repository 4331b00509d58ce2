//go:build !linux

package testenv

import (
	"errors"
	"os/exec"
)

var errNoNamespaces = errors.New("only Linux has network namespaces")

// Isolate makes a command fail, since it cannot be given a network namespace.
func Isolate(cmd *exec.Cmd) *exec.Cmd {
	cmd.Err = errNoNamespaces
	return cmd
}

// StartLoopback fails likewise.
func StartLoopback() error { return errNoNamespaces }
