//go:build !unix

package testenv

import "os/exec"

func leaveRoot(*exec.Cmd, string) error { return nil }
