package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// The waits are those of both providers' own clients.
const (
	firstWait   = 500 * time.Millisecond
	longestWait = 8 * time.Second
	// A server that asks for a longer wait is not tried again.
	longestAskedWait = time.Minute

	maxReply = 1 << 20
)

// transientError is a failure that another attempt may not meet.
type transientError struct {
	error
	askedWait time.Duration
}

func (e *transientError) Unwrap() error { return e.error }

func (j *Judge) post(ctx context.Context, body object) ([]byte, error) {
	encoded, err := json.Marshal(body, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	for attempt := 0; ; attempt++ {
		reply, err := j.attempt(ctx, encoded)
		transient, ok := errors.AsType[*transientError](err)
		if !ok || attempt == j.retries || transient.askedWait > longestAskedWait {
			return reply, err
		}
		wait := transient.askedWait
		if wait <= 0 {
			wait = min(firstWait<<attempt, longestWait)
			wait -= rand.N(wait / 4) //nolint:gosec // only spreads retries out
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(err, ctx.Err())
		case <-time.After(wait):
		}
	}
}

func (j *Judge) attempt(ctx context.Context, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, j.timeout, fmt.Errorf("no answer within %v: raise the timeout, or use a faster model", j.timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, j.endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	j.api.authorize(request.Header, j.key)
	response, err := j.client.Do(request)
	if err != nil {
		return nil, unreachable(request.URL.Host, err)
	}
	defer func() { _ = response.Body.Close() }() // only read
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, unreachable(request.URL.Host, err)
	case len(reply) > maxReply:
		return nil, fmt.Errorf("the judge's reply is over %d MiB: check the url", maxReply>>20)
	case response.StatusCode == http.StatusOK:
		return reply, nil
	}
	err = fmt.Errorf("the judge answered with status %d%s%s", response.StatusCode, j.serverMessage(reply), statusAdvice[response.StatusCode])
	if mayRetry(response) {
		err = &transientError{err, askedWait(response.Header)}
	}
	return nil, err
}

// unreachable leaves the URL out, whose query may hold a key.
func unreachable(host string, err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return &transientError{error: fmt.Errorf("the judge at %s failed: %w", host, err)}
}

var statusAdvice = map[int]string{
	http.StatusUnauthorized: ": check the key and key_env",
	http.StatusForbidden:    ": check the key's permissions",
	http.StatusNotFound:     ": check the url and the model",
}

func (j *Judge) serverMessage(reply []byte) string {
	const longest = 300
	var failure struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	if json.Unmarshal(reply, &failure) != nil || failure.Error.Message == "" {
		return ""
	}
	return " (" + printable.Shorten(j.withoutKey(failure.Error.Message), longest) + ")"
}

func mayRetry(response *http.Response) bool {
	if told, err := strconv.ParseBool(response.Header.Get("X-Should-Retry")); err == nil {
		return told
	}
	status := response.StatusCode
	return status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func askedWait(header http.Header) time.Duration {
	for _, asked := range []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"} {
		if wait, err := time.ParseDuration(asked); err == nil {
			return wait
		}
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	return 0
}
