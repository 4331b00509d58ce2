package operator

import (
	"math/big"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
)

// Snapshot lists the state's fields.
func (s *State) Snapshot(c *fields.Codec) {
	fields.Map(c, &s.Denied, fields.Number, fields.Bool)
	fields.Map(c, &s.Spent, fields.Number, snapshotAmount)
	fields.Map(c, &s.Advances, fields.Number, func(c *fields.Codec, list *[]Advance) { fields.List(c, list, snapshotAdvance) })
}

func snapshotAdvance(c *fields.Codec, a *Advance) {
	fields.String(c, &a.ID)
	fields.Bool(c, &a.Claimed)
	fields.List(c, &a.Charges, func(c *fields.Codec, charge *Charge) {
		fields.Number(c, &charge.Budget)
		snapshotAmount(c, &charge.Amount)
	})
}

func snapshotAmount(c *fields.Codec, amount **big.Rat) {
	encoded, _ := (*amount).GobEncode() // it never fails, and takes nil
	fields.Bytes(c, &encoded)
	if c.Decoding() {
		*amount = new(big.Rat)
		c.Require((*amount).GobDecode(encoded) == nil)
	}
}
