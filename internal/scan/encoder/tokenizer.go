package encoder

import (
	"io"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/unicode/norm"
)

const (
	startToken   = 0
	endToken     = 2
	unknownToken = 3

	longestPiece = 48 // bytes
	unknownScore = -100
)

// tokenizer splits words into the pieces that a unigram model finds most likely.
type tokenizer map[string]piece

type piece struct {
	id    int32
	score float32
}

func readTokenizer(file io.Reader) (tokenizer, error) {
	var stored struct {
		Model struct {
			Vocab [][2]any `json:"vocab"`
		} `json:"model"`
	}
	if err := json.UnmarshalRead(file, &stored); err != nil {
		return nil, err
	}
	t := make(tokenizer, len(stored.Model.Vocab))
	for id, entry := range stored.Model.Vocab {
		text, _ := entry[0].(string)
		score, _ := entry[1].(float64)
		if id > unknownToken { // no text can spell a control token
			t[text] = piece{int32(id), float32(score)}
		}
	}
	return t, nil
}

func (t tokenizer) appendTokens(tokens []int32, text string) []int32 {
	visible := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Cc) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
	for word := range strings.FieldsSeq(visible) {
		tokens = t.appendWord(tokens, "▁"+word)
	}
	return tokens
}

func (t tokenizer) appendWord(tokens []int32, word string) []int32 {
	// best[n] is the last piece of the best split of word[:n].
	type split struct {
		score float64
		start int
		id    int32
	}
	best := make([]split, len(word)+1)
	for i := range best[1:] {
		best[i+1].score = math.Inf(-1)
	}
	for start, r := range word {
		offer := func(end int, p piece) {
			if score := best[start].score + float64(p.score); score > best[end].score {
				best[end] = split{score, start, p.id}
			}
		}
		offer(start+utf8.RuneLen(r), piece{unknownToken, unknownScore})
		for end := start + 1; end <= min(len(word), start+longestPiece); end++ {
			if p, ok := t[word[start:end]]; ok {
				offer(end, p)
			}
		}
	}
	first := len(tokens)
	for end := len(word); end > 0; end = best[end].start {
		if id := best[end].id; id != unknownToken || len(tokens) == first || tokens[len(tokens)-1] != id {
			tokens = append(tokens, id)
		}
	}
	slices.Reverse(tokens[first:])
	return tokens
}
