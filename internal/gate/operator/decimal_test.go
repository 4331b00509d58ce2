package operator

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestDecimalsCompareAsRationalsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() (decimal, *big.Rat) {
		text := fmt.Sprintf("%d.%02de%d", random.IntN(41)-20, 10*random.IntN(10), random.IntN(5)-2)
		d, _ := parseDecimal(text)
		exact, _ := new(big.Rat).SetString(text)
		return d, exact
	}
	for range 20_000 {
		a, x := number()
		b, y := number()
		if a.compare(b) != x.Cmp(y) || a.rat().Cmp(x) != 0 {
			t.Fatalf("%v against %v", x, y)
		}
	}
}
