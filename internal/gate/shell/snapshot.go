package shell

import "github.com/vouchgate/vouchgate/internal/gate/snapshot"

// Snapshot lists the history's fields. Of a file, [History.Keep] keeps only the flow.
func (h *History) Snapshot(c *snapshot.Codec) {
	snapshot.Map(c, &h.files, snapshot.String, func(c *snapshot.Codec, content *value) {
		snapshot.Strings(c, &content.Files)
		snapshot.Strings(c, &content.Downloads)
		snapshot.Bool(c, &content.Secret)
		*content = unknown(content.Flow)
	})
	snapshot.Map(c, &h.remotes, func(c *snapshot.Codec, r *remote) {
		snapshot.String(c, &r.dir)
		snapshot.String(c, &r.name)
	}, snapshot.String)
}
