package phrase

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/fold"
)

// extent is a distance as the reader counts it, and as walk does.
type extent struct{ read, walked int }

func (e extent) plus(o extent) extent { return extent{e.read + o.read, e.walked + o.walked} }

func (e extent) atLeast(o extent) extent { return extent{max(e.read, o.read), max(e.walked, o.walked)} }

// common is the frequency of a word that is worth leaving out of an outline.
const common = 1000.0

// estimate guesses how often a word occurs, on a scale where a long word is 1,
// and says how much it can span. A wrong guess at the first only costs time.
func estimate(word string) (frequency float64, width extent) {
	// The reader counts each part of a word that markup has cut in three.
	const splitWordWidth = 3 * wordWidth
	byLength := [...]float64{common, common, 40, 15, 8, 3, 1.5, 1}
	length := utf8.RuneCountInString(word)
	if last, _ := utf8.DecodeLastRuneInString(word); fold.Of(last).Kind() == fold.Unspaced {
		return byLength[min(3*length-1, len(byLength)-1)], extent{unspacedWidth * length, unspacedWidth * length}
	}
	frequency = byLength[min(length, len(byLength)-1)]
	if length <= 5 && commonWords()[word] {
		frequency = common
	}
	if word[max(0, len(word)-1):] == "*" {
		length += maxEnding / 2
	}
	return frequency, extent{max(splitWordWidth, length), max(wordWidth, length)}
}

var commonWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		the of and in to is was as for by on with that at from it an are or be this which were his has had have not but its
		their they also been more than other into only when there these such some would first about after will most what
		all can one no so if he we do may new use used time code type must
		de la le el en es et un une una que se du des les los las del al il di da em os um no por con per che non
		der die das den dem und ist zu im von mit ein eine nicht het een van te op bir ve bu
		не на по что как это из от то за`) {
		words[word] = true
	}
	return words
})
