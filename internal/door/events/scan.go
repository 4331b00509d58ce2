package events

import (
	"cmp"
	"context"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// ScanLine answers a line of the form {"text","stage"?,"id"?}, which needs no
// session. A line without a stage is scanned at the given one, other fields are
// ignored, and a bad line gets a block.
func ScanLine(ctx context.Context, guard *vouchgate.Guard, line textfile.Line, stage decision.Stage) decision.Decision {
	o := parseLine(line)
	o.Require("text")
	text := o.Text("text")
	stage = cmp.Or(readStage(o), stage)

	if !utf8.Valid(line.Text) {
		o.Fail("not valid UTF-8: save the file as UTF-8")
	}
	fault := o.Err // an id that is unusable does not spoil the scan
	ctx = vouchgate.WithScope(ctx, vouchgate.Scope{CallID: o.ID("id")})
	if fault != nil {
		return guard.Refuse(ctx, stage, string(rule.StreamBadLine), describe(line, fault))
	}
	return Scan(ctx, guard, stage, vouchgate.Document{Text: text})
}

// Scan checks a text at the input, context, output or policy stage.
func Scan(ctx context.Context, guard *vouchgate.Guard, stage decision.Stage, document vouchgate.Document) decision.Decision {
	switch stage {
	case decision.StageInput:
		return guard.ScanInput(ctx, document.Text)
	case decision.StageOutput:
		return guard.ScanOutput(ctx, document.Text)
	case decision.StagePolicy:
		return guard.Review(ctx, document.Text)
	default:
		return guard.ScanContext(ctx, document)
	}
}
