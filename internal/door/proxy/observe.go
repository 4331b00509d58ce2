package proxy

import (
	"io"
	"net/http"
)

// watch gives the client the upstream's answer byte for byte, and checks a copy for the record.
func (a *answer) watch(w http.ResponseWriter, response *http.Response) {
	a.begin(w, response)
	client := flushing{w}
	_, _ = client.Write(nil) // the client may have left
	copied := &watchedBody{Reader: io.TeeReader(response.Body, client)}

	body, err := decoded(response, copied)
	if err == nil && isStream(response) {
		_ = a.stream(io.Discard, body) // copied has the error
	} else if err == nil {
		_, err = a.plain(body, response)
	}
	if err != nil && copied.err == nil {
		_ = a.explain(err) // only for the record
	}
	_, _ = io.Copy(io.Discard, copied)
	if copied.err != nil {
		panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
	}
}

// watchedBody remembers that one of the two connections has failed.
type watchedBody struct {
	io.Reader
	err error
}

func (b *watchedBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if err != nil && err != io.EOF {
		b.err = err
	}
	return n, err
}
