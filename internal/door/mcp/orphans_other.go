//go:build unix && !linux

package mcp

import "os/exec"

// orphans cannot be adopted here, so a descendant that leaves the process
// group is out of reach.
type orphans struct{}

func adoptOrphans() *orphans               { return nil }
func (*orphans) start(cmd *exec.Cmd) error { return cmd.Start() }
func (*orphans) kill()                     {}
