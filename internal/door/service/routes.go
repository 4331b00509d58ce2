package service

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// route is one operation. Its handler returns what to send as JSON, or nil if it has
// answered by itself.
type route struct {
	pattern string
	needs   Right
	handle  func(*Service, *exchange) (any, error)
}

// exchange is one request and its answer.
type exchange struct {
	*http.Request
	w      http.ResponseWriter
	caller *caller
	*guards
	status int
	// releaseBody gives back the room that the body has taken. It is nil until that is read.
	releaseBody func()
}

var apiRoutes = []route{
	{"POST /v1/scan", Decide, scanning("", scanKeys...)},
	{"POST /v1/scan/batch", Decide, (*Service).scanBatch},
	{"POST /v1/review", Decide, scanning(decision.StagePolicy, "text", "id")},
	{"POST /v1/sessions", Decide, (*Service).createSession},
	{"POST /v1/sessions/{id}/events", Decide, (*Service).sendEvents},
	{"DELETE /v1/sessions/{id}", Decide, (*Service).deleteSession},
	{"GET /v1/ledger/records", Read, (*Service).listRecords},
	{"GET /v1/ledger/records/{seq}/proof", Read, (*Service).prove},
	{"GET /v1/ledger/summary", Read, (*Service).summarize},
	{"GET /v1/ledger/checkpoint", Read, (*Service).checkpoint},
	{"GET /v1/ledger/key", Read, (*Service).publicKey},
	{"GET /v1/ledger/verification", Read, (*Service).verify},
	{"GET /v1/questions", Read, (*Service).listQuestions},
	{"POST /v1/questions/{name}", Answer, (*Service).answerQuestion},
	{"POST /v1/policy/reload", All, (*Service).reloadPolicy},
	{"GET /v1/openapi.json", public, (*Service).describe},
	{"GET /metrics", anyToken, (*Service).writeMetrics},
}

// probeRoutes answer under any Host, since a load balancer uses its own.
var probeRoutes = []route{
	{"GET /healthz", probe, func(*Service, *exchange) (any, error) { return jsonx.Map{"status": "ok"}, nil }},
	{"GET /readyz", probe, (*Service).readiness},
}

func (s *Service) addRoutes() {
	routes := append(consoleRoutes(), probeRoutes...)
	if s.Storage != nil {
		routes = append(routes, apiRoutes...)
	}
	for _, r := range append(routes, route{"/", public, (*Service).unknownRoute}) {
		counts := &routeCounts{Pattern: r.pattern}
		s.metrics.routes = append(s.metrics.routes, counts)
		s.mux.HandleFunc(r.pattern, func(w http.ResponseWriter, request *http.Request) {
			start, x := time.Now(), &exchange{Request: request, w: w, guards: s.inForce.Load(), status: http.StatusOK}
			err := s.answer(x, &r)
			elapsed := time.Since(start)
			counts.add(x.status, elapsed)
			s.logRequest(x, r.pattern, elapsed, err)
		})
	}
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// The values are shared by every answer, so nothing may append to them.
var noStore, noSniff, jsonType = []string{"no-store"}, []string{"nosniff"}, []string{"application/json"}

func (s *Service) answer(x *exchange, r *route) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("a request failed", "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("panic")
		}
		if x.releaseBody != nil {
			x.releaseBody()
		}
		if err != nil {
			x.fail(err)
		}
	}()
	header := x.w.Header()
	header["Cache-Control"], header["X-Content-Type-Options"] = noStore, noSniff
	if err := s.admit(x, r.needs); err != nil {
		return err
	}
	result, err := r.handle(s, x)
	if err != nil || result == nil {
		return err
	}
	return x.send(jsonType, result)
}

func (x *exchange) send(contentType []string, value any) error {
	body, err := printable.AppendJSONLine(nil, value)
	if err == nil {
		x.w.Header()["Content-Type"] = contentType
		x.w.WriteHeader(x.status)
		_, _ = x.w.Write(body) // the caller may have left
	}
	return err
}

// logRequest names the route and not the path or query, which the caller wrote.
func (s *Service) logRequest(x *exchange, pattern string, elapsed time.Duration, err error) {
	level := slog.LevelDebug
	if err != nil && s.complaints.Allow() {
		level = slog.LevelWarn
	}
	if !s.Log.Enabled(context.Background(), level) {
		return
	}
	attributes := []any{"route", pattern, "status", x.status, "duration_us", elapsed.Microseconds(), "remote", x.RemoteAddr}
	if x.caller != nil {
		attributes = append(attributes, "caller", x.caller.Name)
	}
	if p, ok := errors.AsType[*problem](err); ok {
		attributes, err = append(attributes, "code", p.Code), p.cause
	}
	if err != nil {
		attributes = append(attributes, "error", err)
	}
	s.Log.Log(context.Background(), level, "request", attributes...)
}

var errUnknownRoute = refuse(http.StatusNotFound, "unknown_route", "there is no such route: /v1/openapi.json lists them")

// unknownRoute also answers a browser's preflight, which has passed the check of its Origin.
func (s *Service) unknownRoute(x *exchange) (any, error) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: x.URL, Host: x.Host}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return nil, errUnknownRoute
	}
	methods := strings.Join(allowed, ", ")
	x.w.Header().Set("Allow", methods)
	if x.Method != http.MethodOptions {
		return nil, refuse(http.StatusMethodNotAllowed, "wrong_method", "this route takes %s", methods)
	}
	x.w.Header().Set("Access-Control-Allow-Methods", methods)
	x.w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
	return x.noContent()
}

func (x *exchange) noContent() (any, error) {
	x.status = http.StatusNoContent
	x.w.WriteHeader(x.status)
	return nil, nil
}

func (s *Service) readiness(*exchange) (any, error) {
	if !s.ready.Load() {
		return nil, refuse(http.StatusServiceUnavailable, "not_ready", "the storage cannot be used, or the service is shutting down: its log says which")
	}
	return jsonx.Map{"status": "ready"}, nil
}

func (s *Service) reloadPolicy(*exchange) (any, error) {
	if err := s.Reload(); err != nil {
		return nil, refuse(http.StatusUnprocessableEntity, "bad_policy", "the old policy stays in force: %v", err)
	}
	return map[string]string{"policy_sha256": s.inForce.Load().policy.SHA256()}, nil
}

//go:embed openapi.yaml
var openAPISource []byte

var openAPI = sync.OnceValues(func() ([]byte, error) { return yaml.YAMLToJSON(openAPISource) })

func (*Service) describe(*exchange) (any, error) {
	document, err := openAPI()
	return json.RawMessage(document), err
}
