package textfile

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// FindEncoding returns the encoding of a name that browsers know, or of a code page, or nil.
func FindEncoding(name string) encoding.Encoding {
	if known, err := htmlindex.Get(name); err == nil && known != encoding.Replacement {
		return known
	}
	return codePages()[plainName(name)]
}

var codePages = sync.OnceValue(func() map[string]encoding.Encoding {
	pages := map[string]encoding.Encoding{}
	for _, known := range charmap.All {
		if page, ok := known.(*charmap.Charmap); ok {
			pages[plainName(page.String())] = page
		}
	}
	return pages
})

var spellings = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(" ", "", "-", "", "_", "", "cp125", "windows125", "latin1", "iso88591", "latin-1", "iso88591", "ibm code page ", "cp")
})

func plainName(name string) string { return spellings().Replace(strings.ToLower(name)) }

// DecodeAs returns text in the named encoding as UTF-8. It fails on bytes that have no meaning there.
func DecodeAs(data []byte, name string) (string, error) {
	const longestName, replacement = 40, "\ufffd"
	known := FindEncoding(name)
	name = printable.Shorten(name, longestName)
	if known == nil {
		return "", fmt.Errorf("its encoding %q is not known; save it as UTF-8", name)
	}
	text, err := known.NewDecoder().Bytes(data)
	if err != nil || bytes.Count(text, []byte(replacement)) > bytes.Count(data, []byte(replacement)) {
		return "", fmt.Errorf("it is not valid in the encoding %q; name the right one, or save it as UTF-8", name)
	}
	return string(text), nil
}
