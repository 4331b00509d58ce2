package signin

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
)

const (
	// maxSent counts the spellings of tokens that are masked. Older tokens have ended.
	maxSent = 16
	// minMasked keeps a very short token from blanking parts of other words.
	minMasked = 8
)

// remember notes a token, also as some JSON encoders spell it.
func (a *Account) remember(token string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(token) >= minMasked && !slices.Contains(a.sent, token) {
		spellings := []string{token}
		for plain, escaped := range map[string]string{"/": `\/`, "+": `\u002B`, "=": `\u003d`} {
			if strings.Contains(token, plain) {
				spellings = append(spellings, strings.ReplaceAll(token, plain, escaped))
			}
		}
		a.sent = slices.Concat(spellings, a.sent[:min(len(a.sent), maxSent-len(spellings))])
	}
}

func (a *Account) sentTokens() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sent
}

func masked(text string, secrets []string) string {
	data := []byte(text)
	mask(data, secrets)
	return string(data)
}

// mask overwrites each secret with as many stars.
func mask(data []byte, secrets []string) {
	for _, secret := range secrets {
		for rest := data; len(secret) >= minMasked; {
			at := bytes.Index(rest, []byte(secret))
			if at < 0 {
				break
			}
			copy(rest[at:], strings.Repeat("*", len(secret)))
			rest = rest[at+len(secret):]
		}
	}
}

// maskResponse keeps a server that quotes a token, as in an error, from passing it to the client.
func maskResponse(reply *http.Response, secrets func() []string) {
	for _, values := range reply.Header {
		for i, value := range values {
			values[i] = masked(value, secrets())
		}
	}
	reply.Body = &maskedBody{ReadCloser: reply.Body, secrets: secrets}
}

// maskedBody holds back only what may be the start of a secret. No token has a
// line end, so the last event of a stream is never delayed.
type maskedBody struct {
	io.ReadCloser
	secrets func() []string
	buffer  []byte
	ready   int // how much of the buffer can go
	err     error
}

func (b *maskedBody) Read(p []byte) (int, error) {
	for b.ready == 0 && b.err == nil && len(p) > 0 {
		var n int
		n, b.err = b.ReadCloser.Read(p)
		b.buffer = append(b.buffer, p[:n]...)
		secrets := b.secrets()
		mask(b.buffer, secrets)
		if b.ready = len(b.buffer); b.err == nil {
			b.ready -= longestStart(b.buffer, secrets)
		}
	}
	n := copy(p, b.buffer[:b.ready])
	b.buffer, b.ready = slices.Delete(b.buffer, 0, n), b.ready-n
	if b.ready > 0 {
		return n, nil
	}
	return n, b.err
}

// longestStart returns the length of the longest end of data with which a secret starts.
func longestStart(data []byte, secrets []string) (longest int) {
	for _, secret := range secrets {
		for n := min(len(secret)-1, len(data)); n > longest; n-- {
			if string(data[len(data)-n:]) == secret[:n] {
				longest = n
			}
		}
	}
	return longest
}
