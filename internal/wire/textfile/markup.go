package textfile

import "bytes"

// MarkupCost bounds the bytes of memory that package xml takes for one tag, whose attributes it holds all at once.
func MarkupCost(markup []byte) int {
	const perAttribute = 256
	most := 0
	for tag := range bytes.SplitSeq(markup, []byte("<")) {
		if len(tag) > most {
			most = max(most, bytes.Count(tag, []byte("=")))
		}
	}
	return most * perAttribute
}
