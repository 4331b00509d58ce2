package proxy

import "strings"

type span struct{ start, end int }

// findMarked returns the stretch of each of a message's texts that is marked as untrusted:
// all from the first opening tag to the last closing one, or else to the end. Text that
// holds a closing tag of its own therefore cannot get out.
func findMarked(texts []located, tags []string) []span {
	var joined strings.Builder
	for _, t := range texts {
		joined.WriteString(t.text)
	}
	whole := joined.String()
	marked := span{len(whole), 0}
	for _, tag := range tags {
		start := openingTag(whole, tag)
		if start < 0 {
			continue
		}
		end := len(whole)
		if closing := strings.LastIndex(whole, "</"+tag+">"); closing > start {
			end = closing + len("</"+tag+">")
		}
		marked = span{min(marked.start, start), max(marked.end, end)}
	}
	spans, offset := make([]span, len(texts)), 0
	for i, t := range texts {
		if start, end := max(marked.start-offset, 0), min(marked.end-offset, len(t.text)); start < end {
			spans[i] = span{start, end}
		}
		offset += len(t.text)
	}
	return spans
}

func openingTag(text, tag string) int {
	for from := 0; ; {
		i := strings.Index(text[from:], "<"+tag)
		if i < 0 {
			return -1
		}
		start := from + i
		if from = start + 1 + len(tag); from < len(text) && (text[from] == '>' || text[from] <= ' ') {
			return start
		}
	}
}
