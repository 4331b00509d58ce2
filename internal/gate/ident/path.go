package ident

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// Anchor says what a path is relative to.
type Anchor uint8

// The anchors.
const (
	Working Anchor = iota // the folder that the tool works in
	Root                  // nothing: the path is absolute
	Above                 // the home folder, or a folder above the working one
)

// Segments appends to buffer the loose steps of a path. Whatever would end a path
// in running text, such as a space, also ends a step, so that a name with spaces
// matches the pieces in which [Scan] finds it.
func Segments(buffer []string, value string) ([]string, Anchor) {
	value = strings.Trim(strings.TrimSpace(value), `"'`)
	if len(value) > len("file:") && strings.EqualFold(value[:len("file:")], "file:") {
		value = Unescape(value[len("file:"):])
		value = strings.TrimPrefix(value, "//localhost")
	}
	buffer, anchor := FoldedSegments(buffer, fold(value))
	// To a file system, "file:/../a" and " /../a" are relative.
	if anchor == Root && strings.Contains(value, "..") {
		anchor = Above
	}
	return buffer, anchor
}

// FoldedSegments is [Segments] for a path that [Scan] reported.
func FoldedSegments(buffer []string, value string) ([]string, Anchor) {
	value = strings.ReplaceAll(strings.TrimPrefix(value, "file:"), `\`, "/")
	if len(value) > 2 && value[1] == ':' && value[2] == '/' {
		value = value[2:]
	}
	anchor := Working
	if first, rest, _ := strings.Cut(value, "/"); first == "" {
		anchor = Root
	} else if first[0] == '~' && rest != "" || first == "$home" {
		anchor, value = Above, strings.TrimLeft(rest, "/")
	}
	value = path.Clean(value)
	const stepBytes = anyClass &^ (classSlash | classQuery | classColon)
	for i := 0; i < len(value); i++ {
		start := i
		i = stepBytes.skip(value, i)
		if step := value[start:i]; step == ".." {
			anchor = Above
		} else if step = trimSentence(step); step != "" {
			buffer = append(buffer, step)
		}
	}
	return buffer, anchor
}

// IsOneStep reports whether [FoldedSegments] would return a path as it is, as its
// only step from the working folder.
func IsOneStep(value string) bool {
	const plainBytes = classLetter | classDigit | classDot | classDash | classAt
	return value != "" && plainBytes.skip(value, 0) == len(value) && wordBytes.has(value[len(value)-1])
}

// exactPath resolves dots and nothing else. A backslash separates only where the
// path starts with a drive letter.
func exactPath(value string) string {
	if strings.HasPrefix(value, "file:") {
		if u, err := url.Parse(value); err == nil && u.Host == "" && u.Path != "" {
			value = u.Path
		}
	}
	if hasDrive(value) {
		value = strings.ReplaceAll(value, `\`, "/")
	}
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return strings.TrimSuffix("~/"+path.Clean(rest), "/.")
	}
	return path.Clean(value)
}

func hasDrive(s string) bool {
	return len(s) > 2 && ascii.IsLetter(s[0]) && s[1] == ':' && (s[2] == '/' || s[2] == '\\')
}

// isRooted reports whether a text can only be a path.
func isRooted(s string) bool {
	if s == "" || ascii.IsAlphanumeric(s[0]) && s[0] != 'f' {
		return hasDrive(s)
	}
	return hasDrive(s) || rootedStarts.Any(strings.HasPrefix, s)
}

var rootedStarts = wordlist.List{"/", "./", "../", "~/", "file:/", `\\`}

// isPath reports whether a word has a slash or ends in an extension.
func isPath(word string) bool {
	extension := path.Ext(word)
	return indexAny(word, '/', '\\', '/') >= 0 || len(extension) > 1 && ascii.IsLetter(extension[1])
}

// IsRelative reports whether an exact path starts in the working folder.
func IsRelative(exact string) bool {
	return !strings.HasPrefix(exact, "/") && !strings.HasPrefix(exact, "~") && !hasDrive(exact)
}

// IsPlainPath reports whether an exact path stays below its start, however a tool
// reads backslashes, quotes, escapes and variables.
func IsPlainPath(exact string) bool {
	if exact == "" || strings.ContainsAny(exact[:1], `$%"'\`) || IsRelative(exact) && strings.Contains(exact, ":") {
		return false
	}
	for step := range strings.FieldsFuncSeq(Unescape(exact), func(r rune) bool { return r == '/' || r == '\\' }) {
		if strings.Trim(step, `"' `) == ".." {
			return false
		}
	}
	return true
}

// IsAmbiguousPath reports whether a ".." undoes different steps for a file system
// than for [Segments], which drops invisible characters and folds look-alikes.
func IsAmbiguousPath(value string) bool {
	if !strings.Contains(value, "/") || !strings.Contains(fold(value), "..") {
		return false
	}
	loose, _ := Segments(nil, value)
	steps := strings.Split(exactPath(value), "/")
	if start := steps[0]; start == "~" || hasDrive(start+"/") || strings.EqualFold(start, "$home") {
		steps = steps[1:]
	}
	var literal []string
	for _, step := range steps {
		literal, _ = Segments(literal, step)
	}
	return !slices.Equal(loose, literal)
}
