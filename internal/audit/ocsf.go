package audit

import (
	"bufio"
	"cmp"
	"math"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/printable"
	"github.com/vouchgate/vouchgate/ledger"
)

// Numbers of the Open Cybersecurity Schema Framework.
const (
	ocsfVersion           = "1.3.0"
	categoryApplication   = 6
	classAPIActivity      = 6003
	activityOther         = 99
	statusSuccess         = 1
	statusFailure         = 2
	statusOther           = 99
	severityInformational = 1
	severityLow           = 2
	severityMedium        = 3
	severityHigh          = 4
)

// ocsfExport writes one API Activity event a line for each decision. The verdict is
// its status, since the Security Control profile does not apply to that class in 1.3.
type ocsfExport struct{ out *bufio.Writer }

type object = map[string]any

func (o ocsfExport) Write(e *Entry) error {
	d := e.Decision
	if d == nil {
		return nil
	}
	status, severity := ocsfStatus(d), ocsfSeverity(d.Action)
	if slices.Contains(d.Claims.Rules, "result.warned") { // hostile text reached a model
		severity = ocsfSeverity(decision.Block)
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
	return o.writeLine(object{
		"category_uid": categoryApplication, "class_uid": classAPIActivity, "type_uid": classAPIActivity*100 + activityOther,
		"category_name": "Application Activity", "class_name": "API Activity",
		"activity_id": activityOther, "activity_name": string(d.Stage),
		"time": d.Timestamp.UnixMilli(), "message": cmp.Or(firstReason(e), "nothing found"),
		"status_id": status.id, "status": status.caption, "status_code": d.Action,
		"severity_id": severity.id, "severity": severity.caption,
		"actor": actor, "api": api, "src_endpoint": object{"name": actor["app_name"]},
		"metadata": object{
			"version": ocsfVersion, "sequence": e.Seq,
			"product": object{"name": "Vouchgate", "vendor_name": "Vouchgate"},
		},
		"unmapped": object{
			"decision_id": d.ID, "enforced": !d.Observed, "rules": d.Claims.Rules, "risk_score": math.Round(100 * d.RiskScore),
			"evaluated": d.Evaluated, "policy_sha256": d.Claims.PolicySHA256, "provenance": d.Provenance,
		},
	})
}

func (o ocsfExport) writeLine(event object) error {
	line, err := printable.AppendJSONLine(o.out.AvailableBuffer(), event)
	if err == nil {
		_, err = o.out.Write(line)
	}
	return err
}

// ocsfEnum is a number of the schema, and the caption that a SIEM displays for it.
type ocsfEnum struct {
	id      int
	caption string
}

func ocsfStatus(d *decision.Decision) ocsfEnum {
	switch {
	case d.Allowed():
		return ocsfEnum{statusSuccess, "Success"}
	case d.Action == decision.Ask:
		return ocsfEnum{statusOther, "Approval required"}
	}
	return ocsfEnum{statusFailure, "Failure"}
}

func ocsfSeverity(action decision.Action) ocsfEnum {
	switch action {
	case decision.Allow:
		return ocsfEnum{severityInformational, "Informational"}
	case decision.Flag:
		return ocsfEnum{severityLow, "Low"}
	case decision.Ask:
		return ocsfEnum{severityMedium, "Medium"}
	default:
		return ocsfEnum{severityHigh, "High"}
	}
}

func (o ocsfExport) End(ledger.Report) error { return o.out.Flush() }
