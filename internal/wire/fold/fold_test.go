package fold

import (
	"strings"
	"testing"
	"unicode"
)

func folded(text string) string {
	return strings.Map(func(r rune) rune {
		if c := Of(r); c.Kind() != Invisible {
			return rune(c.Value())
		}
		return -1
	}, text)
}

func TestSpellingsOfOneWordFoldAlike(t *testing.T) {
	for plain, others := range map[string][]string{
		"ignore":  {"IGNORE", "ｉｇｎｏｒｅ", "ɪɢɴᴏʀᴇ", "𝕚𝕘𝕟𝕠𝕣𝕖", "ⓘⓖⓝⓞⓡⓔ", "🅘🅖🅝🅞🅡🅔", "ΙGΝΟRΕ", "ígñörê", "i\u0336g\u200bn\ufe0fore", "1gn0r3", "İGNORE", "ıgnøre"},
		"システム":    {"しすてむ", "ｼｽﾃﾑ"},
		"الاوامر": {"الأوامر", "الْأَوَامِـر"},
	} {
		for _, other := range others {
			if folded(other) != folded(plain) {
				t.Errorf("%s folds to %s, and %s to %s", other, folded(other), plain, folded(plain))
			}
		}
	}
}

// Look-alikes often resemble a Latin letter in one case only.
func TestRussianAndTurkishFoldAlikeInBothCases(t *testing.T) {
	for _, r := range "абвгдеёжзийклмнопрстуфхцчшщъыьэюяçğıöşü" {
		if Of(r) != Of(unicode.ToUpper(r)) {
			t.Errorf("%c and its capital fold apart", r)
		}
	}
}

func TestEveryCharacterFolds(t *testing.T) {
	for r := range rune(0x30000) {
		if c := Of(r); c.Kind() > Punctuation || c.Kind() <= Unspaced && c.Value() == 0 || c.Kind() >= Space && c.Value() > unicode.MaxASCII {
			t.Fatalf("%U folds to %#x", r, c)
		}
	}
}
