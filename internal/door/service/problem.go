package service

import (
	"errors"
	"fmt"
	"net/http"
)

// problem is an error as RFC 9457 writes it.
type problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// Field names the member of the body, the parameter or the header that is at fault.
	Field string `json:"field,omitempty"`
	// cause is for the log alone.
	cause error
}

func (p *problem) Error() string { return p.Detail }

func refuse(status int, code, format string, args ...any) *problem {
	return &problem{Title: http.StatusText(status), Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

func (p *problem) at(field string) *problem {
	p.Field = field
	return p
}

func badField(field, format string, args ...any) *problem {
	return refuse(http.StatusBadRequest, "bad_request", format, args...).at(field)
}

func unavailable(cause error) *problem {
	p := refuse(http.StatusServiceUnavailable, "storage_unavailable", "the storage cannot be used, so nothing may go ahead: send the request again")
	p.cause = cause
	return p
}

func (x *exchange) fail(err error) {
	p, ok := errors.AsType[*problem](err)
	if !ok {
		p = refuse(http.StatusInternalServerError, "internal", "the request failed, so nothing may go ahead: the service's log has the cause")
	}
	x.status = p.Status
	switch x.status {
	case http.StatusUnauthorized:
		x.w.Header().Set("WWW-Authenticate", `Bearer realm="vouchgate"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		x.w.Header().Set("Retry-After", "1")
	}
	_ = x.send([]string{"application/problem+json"}, p) // a problem always has a spelling
}
