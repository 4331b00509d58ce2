package coding

import "github.com/vouchgate/vouchgate/internal/gate/snapshot"

// Snapshot lists the project's fields.
func (p *Project) Snapshot(c *snapshot.Codec) {
	snapshot.Bool(c, &p.Declared)
	for _, set := range []*map[string]bool{&p.Packages, &p.Programs, &p.Said, &p.Places, &p.Wanted} {
		snapshot.Set(c, set)
	}
	snapshot.Map(c, &p.Remotes, snapshot.String, snapshot.Strings)
	p.History.Snapshot(c)
}
