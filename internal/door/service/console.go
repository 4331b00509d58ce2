package service

import (
	"cmp"
	"embed"
	"path"

	"github.com/vouchgate/vouchgate/internal/command/demo"
	"github.com/vouchgate/vouchgate/internal/door/events"
)

//go:embed console
var console embed.FS

// contentPolicy lets the page load only its own files, and make no markup of a string.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Types are not left to the system's table, which on Windows may call a script plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

// consoleRoutes serve the console alone, and are no part of the API.
func consoleRoutes() []route {
	return []route{
		{"GET /{$}", public, (*Service).consoleFile},
		{"GET /console/{file}", public, (*Service).consoleFile},
		{"GET /console/api/mode", public, func(s *Service, _ *exchange) (any, error) {
			return map[string]bool{"playground_only": s.Storage == nil}, nil
		}},
		{"GET /console/api/settings", anyToken, (*Service).consoleSettings},
		{"POST /console/api/scan", anyToken, (*Service).tryScan},
		{"GET /console/api/questions/{name}", Read, (*Service).questionWaits},
		{"GET /console/api/demo", anyToken, func(_ *Service, x *exchange) (any, error) { return demo.PlayAll(x.Context(), "") }},
	}
}

func (s *Service) consoleFile(x *exchange) (any, error) {
	name := cmp.Or(x.PathValue("file"), "index.html")
	content, err := console.ReadFile("console/" + name)
	if err != nil {
		return nil, errUnknownRoute
	}
	header := x.w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	_, _ = x.w.Write(content) // the caller may have left
	return nil, nil
}

func (*Service) consoleSettings(x *exchange) (any, error) {
	return map[string]any{
		"caller": x.caller.Name, "may_read": x.caller.rights&Read != 0, "may_answer": x.caller.rights&Answer != 0, "policy_sha256": x.policy.SHA256(),
	}, nil
}

// tryScan answers with the thresholds that it decided by, since the policy may be reloaded.
func (s *Service) tryScan(x *exchange) (any, error) {
	r, err := s.readScan(x, textKeys...)
	if err != nil {
		return nil, err
	}
	flagAt, blockAt := x.policy.Scan.Thresholds()
	return map[string]any{
		"decision": events.Scan(x.Context(), x.playground, r.stage, r.Document),
		"flag_at":  flagAt, "block_at": blockAt, "policy_sha256": x.policy.SHA256(),
	}, nil
}
