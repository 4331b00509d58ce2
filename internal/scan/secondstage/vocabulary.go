package secondstage

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vouchgate/vouchgate/internal/scan/transformer"
)

const (
	// pieceSize is the room for a piece of a word, which zero bytes fill up.
	pieceSize = 20
	// An embedding is a float32 step, then half a byte for each value: n stands for (n-7.5)*step.
	embeddingSize = 4 + transformer.Width/2
	middleLevel   = 7.5

	// continued starts a piece that is not the first of its word.
	continued = "##"
	// No text can spell these, since it is put in lower case.
	startPiece, endPiece, unknownPiece = "[CLS]", "[SEP]", "[UNK]"

	longestWord = 100 // characters
)

// vocabulary is BERT's WordPiece tokenizer and its embeddings. The pieces are sorted, so that
// they can be searched where they lie, with nothing to load. A token is a piece's index.
type vocabulary struct{ pieces, embeddings string }

func (v vocabulary) piece(token int) string {
	return strings.TrimRight(v.pieces[token*pieceSize:][:pieceSize], "\x00")
}

func (v vocabulary) find(piece string) (token int, found bool) {
	return sort.Find(len(v.pieces)/pieceSize, func(i int) int { return strings.Compare(piece, v.piece(i)) })
}

func (v vocabulary) special(piece string) int {
	token, _ := v.find(piece) // Pack has checked that it is there
	return token
}

// tokenize returns at most maxTokens.
func (v vocabulary) tokenize(text string) []int {
	tokens := append(make([]int, 0, maxTokens), v.special(startPiece))
	for word := range strings.FieldsSeq(normalize(text)) {
		if tokens = v.appendWord(tokens, word); len(tokens) >= maxTokens-1 {
			tokens = tokens[:maxTokens-1]
			break
		}
	}
	return append(tokens, v.special(endPiece))
}

// normalize drops case, accents and invisible characters, and makes a word of each mark and ideograph.
func normalize(text string) string {
	var plain strings.Builder
	for _, r := range norm.NFKD.String(text) {
		switch {
		case unicode.IsSpace(r):
			plain.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Mn, unicode.C):
		case unicode.In(r, unicode.P, unicode.Han) || r < utf8.RuneSelf && unicode.IsSymbol(r):
			plain.WriteString(" " + string(r) + " ")
		default:
			plain.WriteRune(unicode.ToLower(r))
		}
	}
	return plain.String()
}

// appendWord takes the longest piece again and again. A word that this cannot spell is unknown.
func (v vocabulary) appendWord(tokens []int, word string) []int {
	before := len(tokens)
	if utf8.RuneCountInString(word) > longestWord {
		return append(tokens, v.special(unknownPiece))
	}
	for prefix := ""; word != ""; prefix = continued {
		token, length := v.longestPiece(prefix + word[:min(len(word), pieceSize)])
		if length <= len(prefix) {
			return append(tokens[:before], v.special(unknownPiece))
		}
		tokens, word = append(tokens, token), word[length-len(prefix):]
	}
	return tokens
}

func (v vocabulary) longestPiece(text string) (token, length int) {
	for length = len(text); length > 0; length-- {
		if token, found := v.find(text[:length]); found {
			return token, length
		}
	}
	return 0, 0
}

func (v vocabulary) addEmbedding(to *[transformer.Width]float32, token int) {
	stored := v.embeddings[token*embeddingSize:][:embeddingSize]
	step := math.Float32frombits(binary.LittleEndian.Uint32([]byte(stored[:4])))
	for i, pair := range []byte(stored[4:]) {
		to[2*i] += (float32(pair&15) - middleLevel) * step
		to[2*i+1] += (float32(pair>>4) - middleLevel) * step
	}
}

// appendEmbedding is the inverse of addEmbedding.
func appendEmbedding(file []byte, values []float32) []byte {
	var step float32
	for _, value := range values {
		step = max(step, value/middleLevel, -value/middleLevel)
	}
	level := func(value float32) byte { return byte(math.Round(float64(value/step + middleLevel))) }
	file = binary.LittleEndian.AppendUint32(file, math.Float32bits(step))
	for pair := range slices.Chunk(values, 2) {
		file = append(file, level(pair[0])|level(pair[1])<<4)
	}
	return file
}
