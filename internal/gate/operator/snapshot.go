package operator

import (
	"math/big"

	"github.com/vouchgate/vouchgate/internal/gate/snapshot"
)

// Snapshot lists the state's fields.
func (s *State[Key]) Snapshot(c *snapshot.Codec, key func(*snapshot.Codec, *Key)) {
	snapshot.Map(c, &s.Denied, key, snapshot.Bool)
	snapshot.Map(c, &s.Spent, snapshot.Number, snapshotAmount)
	snapshot.Map(c, &s.Advances, key, func(c *snapshot.Codec, list *[]Advance) { snapshot.List(c, list, snapshotAdvance) })
}

func snapshotAdvance(c *snapshot.Codec, a *Advance) {
	snapshot.String(c, &a.ID)
	snapshot.Bool(c, &a.Claimed)
	snapshot.List(c, &a.Charges, func(c *snapshot.Codec, charge *Charge) {
		snapshot.Number(c, &charge.Budget)
		snapshotAmount(c, &charge.Amount)
	})
}

func snapshotAmount(c *snapshot.Codec, amount **big.Rat) {
	encoded, _ := (*amount).GobEncode() // it never fails, and takes nil
	snapshot.Bytes(c, &encoded)
	if c.Decoding() {
		*amount = new(big.Rat)
		c.Require((*amount).GobDecode(encoded) == nil)
	}
}
