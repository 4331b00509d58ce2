package proxy

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/vouchgate/vouchgate/internal/door/httpguard"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// maxWindow bounds the memory that unpacking takes beside its result. It is the bound of RFC 9659.
const maxWindow = 8 << 20

// unpack returns a body without the compression that its request names. It takes room until release.
func (p *Proxy) unpack(r *http.Request, body []byte) (plain []byte, release func(), refused *refusal) {
	var from io.Reader
	var err error
	switch strings.ToLower(strings.Join(r.Header.Values("Content-Encoding"), ",")) {
	case "", "identity":
		return body, func() {}, nil
	case "gzip":
		from, err = gzip.NewReader(bytes.NewReader(body))
	case "zstd": // Codex, when it is signed in with ChatGPT
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err == nil {
			defer decoder.Close()
			from = decoder
		}
	default:
		err = errors.ErrUnsupported
	}
	release = func() {}
	if err == nil {
		plain, release, err = p.room.Receive("", io.LimitReader(from, maxBody+1))
	}
	if errors.Is(err, httpguard.ErrNoRoom) {
		return nil, release, refuse(rule.ProxyBusy, "%v", err)
	} else if err != nil {
		return nil, release, refuse(rule.ProxyBadRequest, "the request is compressed, and cannot be unpacked: send it plain, or in gzip or zstd")
	}
	if err := checkSize(plain); err != nil {
		return nil, release, tooLarge(err)
	}
	return plain, release, nil
}

// withUnpackedBody is withBody for what is to be sent on in the place of a body that was unpacked to plain.
func withUnpackedBody(r *http.Request, body, plain, forward []byte) *http.Request {
	if bytes.Equal(forward, plain) {
		return withBody(r, body)
	}
	return withBody(uncompressed(r), forward)
}

// uncompressed returns a request that names no compression.
func uncompressed(r *http.Request) *http.Request {
	r = r.WithContext(r.Context())
	r.Header = r.Header.Clone()
	r.Header.Del("Content-Encoding")
	return r
}
