package gate

import (
	"regexp"
	"sync"
)

// pattern is a regular expression that is compiled on first use, since a hook pays
// for package initialisation on every tool call.
type pattern func() *regexp.Regexp

func lazyPattern(source string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

func (p pattern) FindAllStringSubmatch(text string, n int) [][]string {
	return p().FindAllStringSubmatch(text, n)
}
