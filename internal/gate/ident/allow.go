package ident

import (
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// AllowList is an operator's list of destinations.
type AllowList struct {
	exact            map[Value]bool // without Text
	domains, parents wordlist.List  // "@example.com" and ".example.com"
	links, folders   wordlist.List
}

// NewAllowList reads entries of these shapes: an address, "@domain", a host,
// "*.host", a URL, a folder, a number or a name.
func NewAllowList(entries []string) AllowList {
	list := AllowList{exact: map[Value]bool{}}
	for _, entry := range entries {
		entry = strings.TrimSpace(entry)
		switch {
		case entry == "":
		case entry[0] == '@' && strings.Contains(entry, "."):
			list.domains = append(list.domains, lowerASCII(entry))
		case strings.HasPrefix(entry, "*."):
			list.parents = append(list.parents, lowerASCII(entry[1:]))
		default:
			list.add(entry)
		}
	}
	return list
}

func (l *AllowList) add(entry string) {
	link := !isRooted(entry) && (schemeEnd(entry) > 0 || strings.ContainsAny(entry, ".:") || entry == "localhost")
	if exact := exactURL(entry); link && exact != "" && exact[0] != '?' {
		l.links = append(l.links, exact)
	}
	if isRooted(entry) || strings.Contains(entry, "/") && !isLink(entry) {
		l.folders = append(l.folders, exactPath(entry))
	}
	Readings(entry, func(v Value) { l.exact[Value{Form: v.Form, Exact: v.Exact}] = true })
}

// Has reports whether the list covers a value.
func (l *AllowList) Has(v Value) bool {
	if l.exact[Value{Form: v.Form, Exact: v.Exact}] {
		return true
	}
	switch v.Form {
	case Email:
		return l.domains.Any(inDomain, v.Exact)
	case URL:
		return l.links.Any(underLink, v.Exact) || len(l.parents) > 0 && l.parents.Any(underHost, withWWW(v))
	case Path:
		return l.folders.Any(inFolder, v.Exact)
	}
	return false
}

// withWWW gives a link's exact spelling back the "www." that it was written with.
func withWWW(v Value) string {
	if ascii.HasPrefixFold(v.Text[schemeEnd(v.Text):], "www.") {
		return "www." + v.Exact
	}
	return v.Exact
}

// inDomain refuses a local part that could route elsewhere or name a program.
func inDomain(address, domain string) bool {
	local, ok := strings.CutSuffix(address, domain)
	return ok && onlyLettersAnd(local, "._+-'")
}

func onlyLettersAnd(text, marks string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}

func underLink(value, link string) bool {
	rest, ok := strings.CutPrefix(value, link)
	return ok && (rest == "" || rest[0] == '/' || rest[0] == '?')
}

func underHost(value, parent string) bool {
	if i := strings.IndexAny(value, "/?"); i >= 0 {
		value = value[:i]
	}
	return strings.HasSuffix(value, parent) && onlyLettersAnd(value, "._-")
}

func inFolder(value, folder string) bool {
	if strings.Contains(value, `..\`) || strings.HasSuffix(value, `\..`) {
		return false
	}
	if folder == "." {
		return !isRooted(value) && value != ".." && value[0] != '~'
	}
	return value == folder || strings.HasPrefix(value, strings.TrimSuffix(folder, "/")+"/")
}
