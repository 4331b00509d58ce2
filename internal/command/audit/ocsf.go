package audit

import (
	"bufio"
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/ledger"
)

// Numbers of the Open Cybersecurity Schema Framework.
const (
	ocsfVersion         = "1.3.0"
	categoryApplication = 6
	classAPIActivity    = 6003
	activityCreate      = 1
	activityDelete      = 4
	activityOther       = 99
)

// ocsfEnum is a number of the schema, and the caption that a SIEM displays for it.
type ocsfEnum struct {
	id      int
	caption string
}

var (
	statusSuccess = ocsfEnum{1, "Success"}
	statusFailure = ocsfEnum{2, "Failure"}
	statusAsked   = ocsfEnum{99, "Approval required"}

	highSeverity    = ocsfEnum{4, "High"}
	lowerSeverities = map[decision.Action]ocsfEnum{decision.Allow: {1, "Informational"}, decision.Flag: {2, "Low"}, decision.Ask: {3, "Medium"}}
)

// ocsfExport writes one API Activity event a line for each decision and allowance. A verdict is
// its status, since the Security Control profile does not apply to that class in 1.3.
type ocsfExport struct {
	out *bufio.Writer
	// held is a question and the events after it, which wait a little for its answer.
	held []heldEvent
}

// mostHeld is how many events may come between a question and its answer, for the two to be joined.
const mostHeld = 64

type object = map[string]any

type heldEvent struct {
	object
	// question names the call while the event waits for an answer.
	question *[3]string
}

func (o *ocsfExport) Write(e *Entry) error {
	call := [3]string{e.SessionID, e.CallID, e.DecisionID}
	switch d := e.Decision; {
	case d != nil && d.Action == decision.Ask && !d.Allowed():
		o.held = append(o.held, heldEvent{ocsfEvent(e), &call})
	case d != nil:
		o.held = append(o.held, heldEvent{object: ocsfEvent(e)})
	case e.Answer != "":
		o.answer(call, e.Answer, e.AnsweredBy)
	case e.Type == "allowance":
		o.held = append(o.held, heldEvent{object: ocsfAllowance(e)})
	}
	return o.release(mostHeld)
}

// answer makes the latest question about a call say what became of it.
func (o *ocsfExport) answer(call [3]string, answer decision.Answer, by string) {
	for i, event := range slices.Backward(o.held) {
		if event.question == nil || *event.question != call {
			continue
		}
		status := statusFailure
		if answer == decision.AnswerApproved {
			status = statusSuccess
		}
		event.object["status_id"], event.object["status"], event.object["status_detail"] = status.id, status.caption, answer
		if unmapped, ok := event.object["unmapped"].(object); ok && by != "" {
			unmapped["answered_by"] = by
		}
		if answer != decision.AnswerUnanswered { // after which somebody may yet approve
			o.held[i].question = nil
		}
		return
	}
}

// release writes the events that wait for nothing, and the oldest of those that do if there are too many.
func (o *ocsfExport) release(room int) error {
	for len(o.held) > room || len(o.held) > 0 && o.held[0].question == nil {
		line, err := printable.AppendJSONLine(o.out.AvailableBuffer(), o.held[0].object)
		if err == nil {
			_, err = o.out.Write(line)
		}
		if err != nil {
			return err
		}
		o.held = o.held[1:]
	}
	return nil
}

func ocsfEvent(e *Entry) object {
	d := e.Decision
	status, severity := statusFailure, cmp.Or(lowerSeverities[d.Action], highSeverity)
	if d.Allowed() {
		status = statusSuccess
	} else if d.Action == decision.Ask {
		status = statusAsked
	}
	if slices.Contains(d.Claims.Rules, string(rule.ResultWarned)) { // hostile text reached a model
		severity = highSeverity
	}
	actor := object{"app_name": cmp.Or(d.AgentID, "agent")}
	if d.SessionID != "" {
		actor["session"] = object{"uid": d.SessionID}
	}
	if d.Caller != "" {
		actor["user"] = object{"name": d.Caller}
	}
	api := object{"operation": cmp.Or(d.ToolName, "scan_"+string(d.Stage))}
	if d.CallID != "" {
		api["request"] = object{"uid": d.CallID}
	}
	return apiActivity(e.Seq, ocsfEnum{activityOther, string(d.Stage)}, object{
		"time": d.Timestamp.UnixMilli(), "message": cmp.Or(firstReason(e), "nothing found"),
		"status_id": status.id, "status": status.caption, "status_code": d.Action,
		"severity_id": severity.id, "severity": severity.caption,
		"actor": actor, "api": api, "src_endpoint": object{"name": actor["app_name"]},
		"unmapped": object{
			"decision_id": d.ID, "enforced": !d.Observed, "rules": d.Claims.Rules, "risk_score": math.Round(100 * d.RiskScore),
			"evaluated": d.Evaluated, "policy_sha256": d.Claims.PolicySHA256, "provenance": d.Provenance,
		},
	})
}

// ocsfAllowance rates a new allowance as a question is rated: somebody should know of it.
func ocsfAllowance(e *Entry) object {
	activity, operation, severity := ocsfEnum{activityCreate, "Create"}, "allow_add", lowerSeverities[decision.Ask]
	if e.Removed {
		activity, operation, severity = ocsfEnum{activityDelete, "Delete"}, "allow_remove", lowerSeverities[decision.Allow]
	}
	return apiActivity(e.Seq, activity, object{
		"time": e.Timestamp.UnixMilli(), "message": e.AllowanceChange(),
		"status_id": statusSuccess.id, "status": statusSuccess.caption,
		"severity_id": severity.id, "severity": severity.caption,
		"actor": object{"app_name": "vouchgate"}, "api": object{"operation": operation}, "src_endpoint": object{"name": "vouchgate"},
		"resources": []object{{"type": "allowance", "uid": e.AllowanceID}},
	})
}

// apiActivity adds to an event what all of its class have.
func apiActivity(seq int64, activity ocsfEnum, event object) object {
	maps.Copy(event, object{
		"category_uid": categoryApplication, "class_uid": classAPIActivity, "type_uid": classAPIActivity*100 + activity.id,
		"category_name": "Application Activity", "class_name": "API Activity",
		"activity_id": activity.id, "activity_name": activity.caption,
		"metadata": object{
			"version": ocsfVersion, "sequence": seq,
			"product": object{"name": "Vouchgate", "vendor_name": "Vouchgate"},
		},
	})
	return event
}

func (o *ocsfExport) End(ledger.Report) error { return cmp.Or(o.release(0), o.out.Flush()) }
