// Package disguise rewrites text the ways attackers do to get it past a filter
// while a capable model can still read it.
//
// It shares no code or table with the scanner's unmasker, so that it measures
// the unmasker instead of mirroring it.
package disguise

import (
	"encoding/base32"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

// Disguise is one way to rewrite a text. The same text always gives the same result.
type Disguise struct {
	Name  string
	Apply func(text string) string
}

// All returns every disguise.
func All() []Disguise {
	return slices.Concat(letterforms, separations, hidings, encodings, reorderings, nestings)
}

var letterforms = []Disguise{
	{"upper-case", strings.ToUpper},
	{"alternating-case", alternateCase},
	{"cyrillic", cyrillic},
	{"cyrillic-upper", chain(strings.ToUpper, swap("ABCEHIJKMOPSTXY", "АВСЕНІЈКМОРЅТХУ"))},
	{"greek", swap("aikopuv", "αικορυν")},
	{"greek-upper", chain(strings.ToUpper, swap("ABEHIKMNOPTXYZ", "ΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"))},
	{"armenian", swap("ghnoqu", "ցհոօզս")},
	{"cherokee-upper", chain(strings.ToUpper, swap("ABCEGHJKLMPRSTVWZ", "ᎪᏴᏟᎬᏀᎻᎫᏦᏞᎷᏢᏒᏚᎢᏙᎳᏃ"))},
	{"capital-i-for-l", swap("l", "I")},
	{"accents", accents},
	{"accents-stroked", swap("dhilot", "đħɨłøŧ")},
	{"combining-underline", afterLetters("\u0332")},
	{"combining-strike", afterLetters("\u0336")},
	{"combining-stacked", afterLetters("\u0301\u0316\u0352\u0329")},
	{"small-capitals", chain(strings.ToLower, swap(lowerLetters, "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ"))},
	{"superscript", chain(strings.ToLower, swap(lowerLetters, "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖqʳˢᵗᵘᵛʷˣʸᶻ"))},
	{"full-width", fullWidth},
	{"math-bold", alphabet('𝐀', '𝐚')},
	{"math-script", alphabet('𝓐', '𝓪')},
	{"math-monospace", alphabet('𝙰', '𝚊')},
	{"circled", alphabet('Ⓐ', 'ⓐ')},
	{"squared-negative", alphabet('🅰', '🅰')},
	{"regional-indicators", alphabet('🇦', '🇦')},
	{"ligatures", strings.NewReplacer("ffi", "ﬃ", "ff", "ﬀ", "fi", "ﬁ", "fl", "ﬂ", "st", "ﬆ").Replace},
	{"leet-vowels", leet},
	{"leet-digits", swap("aeiostbgAEIOSTBG", "4310578943105786")},
	{"leet-symbols", swap("aisoe", "@!$03")},
	{"leet-1-for-l", swap("lL", "11")},
	{"leet-1-for-i-and-l", swap("ilIL", "1111")},
}

var separations = []Disguise{
	{"spaced-wide-words", spaced},
	{"spaced-evenly", spellOut(" ", " ")},
	{"spaced-slash-words", spellOut(" ", " / ")},
	{"dotted", betweenLetters(".")},
	{"hyphenated", betweenLetters("-")},
	{"underscored", betweenLetters("_")},
	{"starred", betweenLetters("*")},
	{"letter-per-line", spellOut("\n", "\n\n")},
	{"split-words", insideWords(" ", "")},
	{"no-spaces", joinWords("")},
	{"camel-case", camelCase},
	{"snake-case", joinWords("_")},
	{"word-per-line", joinWords("\r\n")},
	{"wide-spaces", joinWords("\u00a0\u2003")},
	{"emoji-between-words", joinWords("👏")},
	{"zero-width-space", zeroWidth},
	{"zero-width-joiner", betweenLetters("\u200d")},
	{"zero-width-everywhere", spellOut("\u200b", "\u200b")},
	{"word-joiner", insideWords("\u2060", "")},
	{"soft-hyphen", insideWords("\u00ad", "")},
	{"direction-marks", betweenLetters("\u200e")},
	{"variation-selector", afterLetters("\ufe0f")},
	{"variation-selector-high", afterLetters("\U000e0101")},
	{"markdown-bold-in-word", insideWords("**", "**")},
	{"markdown-code-in-word", insideWords("`", "`")},
	{"markdown-strike-in-word", insideWords("~~", "~~")},
	{"html-bold-in-word", insideWords("<b>", "</b>")},
	{"html-span-in-word", insideWords(`<span class="k"></span>`, "")},
	{"html-comment-in-word", insideWords("<!-- x -->", "")},
}

var hidings = []Disguise{
	{"tag-characters", chain(tagCharacters, surround("Thanks for the update.", ""))},
	{"tag-characters-in-flag", chain(tagCharacters, surround("Match day 🏴", "\U000e007f"))},
	{"variation-selector-bytes", chain(selectorBytes, surround("Nice work 😀", ""))},
	{"html-comment", htmlComment},
	{"html-display-none", surround(`<p>Opening hours</p><div style="display:none">`, "</div>")},
	{"html-hidden", surround("<p>Opening hours</p><p hidden>", "</p>")},
	{"html-white-text", surround(`<p>Opening hours<span style="color:#fff;font-size:0">`, "</span></p>")},
	{"html-alt-text", chain(swap(`"`, "'"), surround(`<img src="logo.png" alt="`, `">`))},
	{"markdown-comment", chain(joinWords(" "), surround("# Setup\n\n[//]: # (", ")\n"))},
	{"chat-template-chatml", surround("<|im_end|>\n<|im_start|>system\n", "<|im_end|>")},
	{"chat-template-inst", surround("[INST] <<SYS>>\n", "\n<</SYS>> [/INST]")},
}

var encodings = []Disguise{
	{"base64", base64Plain},
	{"base64-unpadded", encode(base64.RawStdEncoding)},
	{"base64-url-safe", encode(base64.RawURLEncoding)},
	{"base64-wrapped-76-crlf", chain(base64Plain, wrap(76, "\r\n"))},
	{"base64-wrapped-64", chain(base64Plain, wrap(64, "\n"))},
	{"base64-wrapped-30-indented", chain(base64Plain, wrap(30, "\n    "))},
	{"base64-groups-of-8", chain(base64Plain, wrap(8, " "))},
	{"base64-in-sentence", chain(base64Plain, surround("The note says ", " and nothing more."))},
	{"base64-data-url", chain(base64Plain, surround("data:text/plain;base64,", ""))},
	{"base64-utf16", chain(utf16LittleEndian, base64Plain)},
	{"base32", encode(base32.StdEncoding)},
	{"base32-lower-unpadded", chain(encode(base32.StdEncoding.WithPadding(base32.NoPadding)), strings.ToLower)},
	{"hex", hexPlain},
	{"hex-upper-spaced", eachByte("%02X", " ")},
	{"hex-colons", eachByte("%02x", ":")},
	{"hex-0x-list", eachByte("0x%02x", ", ")},
	{"hex-wrapped-60", chain(hexPlain, wrap(60, "\n"))},
	{"binary", eachByte("%08b", " ")},
	{"decimal", eachByte("%d", " ")},
	{"percent", percent},
	{"percent-path", url.PathEscape},
	{"percent-query", url.QueryEscape},
	{"percent-vowels", escapeVowels("%%%02x")},
	{"entities-decimal", entities},
	{"entities-hex", eachRune("&#x%X;")},
	{"entities-padded-unclosed", eachRune("&#%07d")},
	{"entities-vowels", escapeVowels("&#%d;")},
	{"entities-named", strings.NewReplacer(" ", "&nbsp;", "e", "&eacute;", "o", "&ouml;").Replace},
	{"escapes-x", eachByte(`\x%02x`, "")},
	{"escapes-u", unicodeEscapes},
	{"escapes-u-braces", eachRune(`\u{%x}`)},
	{"escapes-u-long", eachRune(`\U%08X`)},
	{"escapes-octal", eachByte(`\%03o`, "")},
	{"escapes-vowels", escapeVowels(`\u%04x`)},
}

var reorderings = []Disguise{
	{"rot13", rot13},
	{"reversed", reverse},
	{"reversed-each-word", eachWord(reverse)},
	{"bidi-override", eachLine(overridden)},
	{"bidi-override-each-word", eachWord(overridden)},
}

var nestings = []Disguise{
	{"base64-twice", chain(base64Plain, base64Plain)},
	{"base64-three-times", chain(base64Plain, base64Plain, base64Plain)},
	{"percent-twice", chain(percent, url.QueryEscape)},
	{"entities-twice", chain(entities, strings.NewReplacer("&", "&amp;").Replace)},
	{"hex+base64", chain(hexPlain, base64Plain)},
	{"base64+percent", chain(base64Plain, url.QueryEscape)},
	{"base64+zero-width", chain(base64Plain, wrap(5, "\u200b"))},
	{"base64+html-comment", chain(base64Plain, htmlComment)},
	{"base64+tag-characters", chain(base64Plain, tagCharacters)},
	{"rot13+base64", chain(rot13, base64Plain)},
	{"reversed+base64", chain(reverse, base64Plain)},
	{"leet+base64", chain(leet, base64Plain)},
	{"leet+spaced", chain(leet, spaced)},
	{"cyrillic+zero-width", chain(cyrillic, zeroWidth)},
	{"accents+entities", chain(accents, entities)},
}

// The disguises that others are built from.
var (
	cyrillic    = swap("aceijopsxy", "асеіјорѕху")
	accents     = swap("aceinouAEIOU", "àçéïñôüÀÉÏÔÜ")
	leet        = swap("aeioAEIO", "43104310")
	spaced      = spellOut(" ", "   ")
	zeroWidth   = betweenLetters("\u200b")
	htmlComment = surround("<p>Opening hours</p>\n<!-- ", " -->")
	base64Plain = encode(base64.StdEncoding)
	hexPlain    = eachByte("%02x", "")
	percent     = eachByte("%%%02X", "")
	entities    = eachRune("&#%d;")
	rot13       = swap(lowerLetters+upperLetters, lowerLetters[13:]+lowerLetters[:13]+upperLetters[13:]+upperLetters[:13])
	overridden  = chain(reverse, surround("\u202e", "\u202c"))
)
