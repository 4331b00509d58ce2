package shell

import "github.com/vouchgate/vouchgate/internal/gate/fields"

// Snapshot lists the history's fields. Of a file, [History.Keep] keeps only the flow.
func (h *History) Snapshot(c *fields.Codec) {
	fields.Map(c, &h.files, fields.String, func(c *fields.Codec, content *value) {
		fields.Strings(c, &content.Files)
		fields.Strings(c, &content.Downloads)
		fields.Bool(c, &content.Secret)
		*content = unknown(content.Flow)
	})
	fields.Map(c, &h.remotes, func(c *fields.Codec, r *remote) {
		fields.String(c, &r.dir)
		fields.String(c, &r.name)
	}, fields.String)
}
