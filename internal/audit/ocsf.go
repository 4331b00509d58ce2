package audit

import (
	"bufio"
	"cmp"
	"encoding/json"
	"math"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/ledger"
)

// Numbers of the Open Cybersecurity Schema Framework.
const (
	ocsfVersion           = "1.3.0"
	categoryApplication   = 6
	classAPIActivity      = 6003
	activityOther         = 99
	actionAllowed         = 1
	actionDenied          = 2
	dispositionAllowed    = 1
	dispositionBlocked    = 2
	dispositionDetected   = 15
	dispositionChallenge  = 23
	severityInformational = 1
	severityLow           = 2
	severityMedium        = 3
	severityHigh          = 4
)

// ocsfExport writes one API Activity event a line for each decision, under the
// Security Control profile.
type ocsfExport struct{ out *bufio.Writer }

type object = map[string]any

func (o ocsfExport) Write(e *Entry) error {
	d := e.Decision
	if d == nil {
		return nil
	}
	action, disposition, severity := ocsfVerdict(d)
	actor := object{"app_name": cmp.Or(d.AgentID, "agent")}
	if d.SessionID != "" {
		actor["session"] = object{"uid": d.SessionID}
	}
	api := object{"operation": cmp.Or(d.ToolName, "scan_"+string(d.Stage))}
	if d.CallID != "" {
		api["request"] = object{"uid": d.CallID}
	}
	return json.NewEncoder(o.out).Encode(object{
		"category_uid": categoryApplication, "class_uid": classAPIActivity, "type_uid": classAPIActivity*100 + activityOther,
		"activity_id": activityOther, "activity_name": string(d.Stage),
		"time": d.Timestamp.UnixMilli(), "message": cmp.Or(firstReason(e), "nothing found"),
		"action_id": action, "disposition_id": disposition, "severity_id": severity,
		"actor": actor, "api": api, "src_endpoint": object{"name": actor["app_name"]},
		"metadata": object{
			"version": ocsfVersion, "profiles": []string{"security_control"}, "sequence": e.Seq,
			"product": object{"name": "Vouchgate", "vendor_name": "Vouchgate"},
		},
		"unmapped": object{
			"decision_id": d.ID, "action": d.Action, "rules": d.Claims.Rules, "risk_score": math.Round(100 * d.RiskScore),
			"evaluated": d.Evaluated, "policy_sha256": d.Claims.PolicySHA256, "provenance": d.Provenance,
		},
	})
}

func ocsfVerdict(d *decision.Decision) (action, disposition, severity int) {
	switch d.Action {
	case decision.Allow:
		return actionAllowed, dispositionAllowed, severityInformational
	case decision.Flag:
		return actionAllowed, dispositionDetected, severityLow
	case decision.Ask:
		action, disposition, severity = actionDenied, dispositionChallenge, severityMedium
	default:
		action, disposition, severity = actionDenied, dispositionBlocked, severityHigh
	}
	if d.Observed {
		return actionAllowed, dispositionDetected, severity
	}
	return action, disposition, severity
}

func (o ocsfExport) End(ledger.Report) error { return o.out.Flush() }
