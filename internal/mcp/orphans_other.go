//go:build unix && !linux

package mcp

// orphans cannot be adopted here, so a descendant that leaves the process
// group is out of reach.
type orphans struct{}

func adoptOrphans() *orphans    { return nil }
func (*orphans) reapAllBut(int) {}
func (*orphans) kill()          {}
