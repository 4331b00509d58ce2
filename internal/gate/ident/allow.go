package ident

import (
	"strings"
	"unicode"
)

// AllowList is an operator's list of destinations.
type AllowList struct {
	exact            map[Value]bool // without Text
	domains, parents []string       // "@example.com" and ".example.com"
	links, folders   []string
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
		return covers(l.domains, v.Exact, inDomain)
	case URL:
		return covers(l.links, v.Exact, underLink) || len(l.parents) > 0 && covers(l.parents, withWWW(v), underHost)
	case Path:
		return covers(l.folders, v.Exact, inFolder)
	}
	return false
}

// withWWW gives a link's exact spelling back the "www." that it was written with.
func withWWW(v Value) string {
	if strings.HasPrefix(lowerASCII(v.Text[schemeEnd(v.Text):]), "www.") {
		return "www." + v.Exact
	}
	return v.Exact
}

func covers(entries []string, value string, test func(entry, value string) bool) bool {
	for _, entry := range entries {
		if test(entry, value) {
			return true
		}
	}
	return false
}

// inDomain refuses a local part that could route elsewhere or name a program.
func inDomain(domain, address string) bool {
	local, ok := strings.CutSuffix(address, domain)
	return ok && onlyLettersAnd(local, "._+-'")
}

func onlyLettersAnd(text, marks string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}

func underLink(link, value string) bool {
	rest, ok := strings.CutPrefix(value, link)
	return ok && (rest == "" || rest[0] == '/' || rest[0] == '?')
}

func underHost(parent, value string) bool {
	if i := strings.IndexAny(value, "/?"); i >= 0 {
		value = value[:i]
	}
	return strings.HasSuffix(value, parent) && onlyLettersAnd(value, "._-")
}

func inFolder(folder, value string) bool {
	if strings.Contains(value, `..\`) || strings.HasSuffix(value, `\..`) {
		return false
	}
	if folder == "." {
		return !isRooted(value) && value != ".." && value[0] != '~'
	}
	return value == folder || strings.HasPrefix(value, strings.TrimSuffix(folder, "/")+"/")
}
