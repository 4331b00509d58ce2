package coding

import "github.com/vouchgate/vouchgate/internal/gate/fields"

// Snapshot lists the project's fields.
func (p *Project) Snapshot(c *fields.Codec) {
	fields.Bool(c, &p.Declared)
	for _, set := range []*map[string]bool{&p.Packages, &p.Programs, &p.Said, &p.Places, &p.Wanted} {
		fields.Set(c, set)
	}
	fields.Map(c, &p.Remotes, fields.String, fields.Strings)
	p.History.Snapshot(c)
}
