package policy

import (
	_ "embed"
	"hash/crc32"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// parsedProfiles holds the syntax of each built-in profile, under the checksum of its file.
// Parsing the YAML would take a hook longer than deciding its call.
//
//go:generate go test -run ^TestParsedProfiles -update
//go:embed profiles/parsed.snapshot
var parsedProfiles []byte

type parsedProfile struct {
	checksum uint32
	syntax   []byte
}

func parsedProfileFields(c *fields.Codec, p *parsedProfile) {
	fields.Number(c, &p.checksum)
	fields.Bytes(c, &p.syntax)
}

// checksumOf is the same whichever line endings a checkout has.
func checksumOf(file []byte) uint32 { return crc32.ChecksumIEEE([]byte(plainText(file))) }

// profileSyntax parses a profile that was edited since, so a stale snapshot only costs time.
func profileSyntax(file []byte) (*node, error) {
	var all []parsedProfile
	fields.Decode(parsedProfiles, func(c *fields.Codec) { fields.List(c, &all, parsedProfileFields) })
	checksum := checksumOf(file)
	for _, parsed := range all {
		var root *node
		if parsed.checksum == checksum && fields.Decode(parsed.syntax, func(c *fields.Codec) { nodeFields(c, &root) }) {
			return root, nil
		}
	}
	return parseSyntax(plainText(file))
}

// nodeFields leaves out the positions, which only a mistake needs.
func nodeFields(c *fields.Codec, at **node) {
	if c.Decoding() {
		*at = new(node)
	}
	n := *at
	fields.Number(c, &n.kind)
	fields.String(c, &n.key)
	fields.String(c, &n.text)
	fields.Bool(c, &n.quoted)
	fields.List(c, &n.children, nodeFields)
}
