package proxy

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// refusal is a request or an answer that does not go ahead.
type refusal struct {
	status  int
	rule    rule.ID
	message string
	// detail is the code by which Anthropic's SDKs tell one error from another.
	detail string
	// recorded is set once a decision that enforces it is on record.
	recorded bool
	// final is set for a request that cannot be carried, not even in observe mode.
	final bool
}

func (r *refusal) Error() string { return r.message }

func refuse(id rule.ID, format string, args ...any) *refusal {
	return &refusal{status: cmp.Or(statuses[id], http.StatusBadRequest), rule: id, message: fmt.Sprintf(format, args...)}
}

func tooLarge(cause error) *refusal {
	return refuse(rule.LimitSize, "the request cannot be checked, since %v: send less", cause)
}

// statuses has those that are not 400.
var statuses = map[rule.ID]int{
	rule.ProxyForbidden: http.StatusForbidden, rule.LimitSize: http.StatusRequestEntityTooLarge, rule.ProxyBusy: http.StatusServiceUnavailable,
	rule.ProxyUnreachable: http.StatusBadGateway, rule.ProxyBadAnswer: http.StatusBadGateway,
}

func (r *refusal) explanation() string {
	return fmt.Sprintf("Vouchgate: %s (rule %s)", r.message, r.rule)
}

// body is an error as the SDKs of OpenAI and Anthropic read one.
func (r *refusal) body() []byte {
	kind := "invalid_request_error"
	if r.status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	inner := jsonx.Map{"type": kind, "code": r.rule, "param": nil, "message": r.explanation()}
	if r.detail != "" {
		inner["details"] = jsonx.Map{"error_code": r.detail}
	}
	return jsonx.Compose(jsonx.Map{"type": "error", "error": inner})
}

func (p *Proxy) send(w http.ResponseWriter, asked *http.Request, r *refusal) {
	p.Notify(fmt.Sprintf("%s (rule %s)", r.message, r.rule))
	w.Header().Set("Content-Type", "application/json")
	if r.rule != rule.ProxyUnreachable && r.rule != rule.ProxyBusy {
		w.Header().Set("X-Should-Retry", "false")
	}
	w.WriteHeader(r.status)
	body := r.body
	if isForGoogle(asked) {
		body = r.googleBody
	}
	_, _ = w.Write(body()) // the client may have left
}

// enforced records a request's refusal, if there is one, and reports whether it stands: in observe mode it does not.
func (p *Proxy) enforced(ctx context.Context, r *refusal) bool {
	if r == nil {
		return false
	}
	ctx = vouchgate.WithScope(ctx, vouchgate.Scope{Stopped: r.final})
	r.recorded = r.recorded || !p.Guard.Refuse(ctx, decision.StageInput, string(r.rule), r.message).Allowed()
	return r.recorded
}

// blocked is a refusal that a decision has put on record.
func blocked(id rule.ID, format string, args ...any) *refusal {
	return &refusal{status: http.StatusBadRequest, rule: id, message: fmt.Sprintf(format, args...), recorded: true}
}

func firstRule(d *decision.Decision) rule.ID {
	if len(d.Detections) == 0 {
		return "unknown"
	}
	return rule.Of(d.Detections[0])
}
