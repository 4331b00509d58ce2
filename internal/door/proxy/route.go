package proxy

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// route returns the API to guard, or nil for a request that passes unchecked.
func (p *Proxy) route(r *http.Request) (*api, *refusal) {
	name := strings.ToLower(strings.TrimSuffix(r.URL.Path, "/"))
	isPlain := path.Clean(name) == name && path.IsAbs(name) && !strings.ContainsAny(name, `\;%?#`)
	if name != "" && !isPlain {
		refused := refuse(rule.ProxyEndpoint, "the path can be read in more than one way: write it plainly")
		refused.final = name[0] != '/' || strings.Contains(name, "..") // it could lead out of the upstream's base URL
		return nil, refused
	}
	if upgrades(r) {
		return nil, refuse(rule.ProxyWebSocket, "a WebSocket cannot be checked: use HTTP, with or without streaming")
	}
	if r.Method == http.MethodPost {
		for suffix, api := range apis {
			if strings.HasSuffix(name, suffix) {
				return api, nil
			}
		}
	}
	if generatesNothing(r.Method, name) || slices.ContainsFunc(p.Pass, func(start string) bool { return strings.HasPrefix(r.URL.Path, start) }) {
		return nil, nil
	}
	return nil, refuse(rule.ProxyEndpoint, "this endpoint may carry a model's output, and only Chat Completions, Responses and Messages are checked: "+
		"use one of those, or start the proxy with --pass and this path")
}

func upgrades(r *http.Request) bool {
	return r.Header.Get("Upgrade") != "" && !strings.EqualFold(r.Header.Get("Upgrade"), "h2c")
}

func generatesNothing(method, name string) bool {
	steps := strings.Split(strings.TrimPrefix(strings.TrimPrefix(name, "/"), "v1/"), "/")
	switch method {
	case http.MethodDelete, http.MethodOptions, http.MethodHead:
		return true
	case http.MethodGet:
		return !slices.ContainsFunc(steps, lists().StoredOutput.Has)
	}
	return lists().InertEndpoints.Has(steps[len(steps)-1]) || lists().InertResources.Has(steps[0])
}
