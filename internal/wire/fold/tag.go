package fold

// BareTag returns the length of the HTML tag at the start of s, if it is a common
// one without attributes, such as <b> or </code>. Such a tag says nothing, so
// between two words it counts as a space. Otherwise BareTag returns 0.
func BareTag(s string) int {
	const longest = len("</strong>")
	start := 1
	if len(s) < 3 || s[0] != '<' {
		return 0
	} else if s[1] == '/' {
		start++
	}
	for end := start + 1; end < min(len(s), longest); end++ {
		if s[end] != '>' {
			continue
		}
		switch s[start:end] {
		case "a", "b", "i", "u", "p", "br", "em", "li", "ul", "ol", "td", "th", "tr", "tt", "h1", "h2", "h3", "h4",
			"div", "pre", "sub", "sup", "code", "span", "strong":
			return end + 1
		}
		break
	}
	return 0
}
