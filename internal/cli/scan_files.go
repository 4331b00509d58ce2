package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/scan"
)

func (s *scanCommand) scanTarget(ctx context.Context, t target) scanReport {
	if t.skipped != "" {
		return skipped(t.path, t.skipped)
	}
	stage := cmp.Or(s.stage, decision.StageContext)
	if t.path == stdinPath {
		stage = cmp.Or(s.stage, decision.StageInput)
	}
	var data []byte
	if t.err == nil {
		data, t.err = s.std.readAll(t.path, scan.MaxText)
	}
	tooLarge := errors.Is(t.err, textfile.ErrTooLarge)
	switch {
	case errors.Is(t.err, fs.ErrNotExist) && strings.Contains(t.path, " "):
		return failure(fmt.Errorf("%w; to scan a text, pipe it in", readError(t.path, t.err)))
	case errors.Is(t.err, fs.ErrNotExist):
		return failure(readError(t.path, t.err))
	case errors.Is(t.err, fs.ErrPermission):
		return s.describeUnread(ctx, stage, t.path, fmt.Errorf("%w; make it readable, or leave it out", readError(t.path, t.err)), scanned{})
	case t.err != nil && !tooLarge:
		return s.describeUnread(ctx, stage, t.path, readError(t.path, t.err), scanned{})
	}

	content, text := textfile.Identify(t.path, data)
	if content.HoldsNoProse() && !t.named {
		return skipped(t.path, content.String())
	}
	if tooLarge && content != textfile.Text && content != textfile.OtherEncoding { // the sample may end inside a character
		return s.describeUnread(ctx, stage, t.path, notText(t, content), scanned{})
	} else if tooLarge {
		reason := fmt.Sprintf("the text is larger than %d MiB and was not scanned: split it", scan.MaxText>>20)
		return s.describe(t.path, scanned{Decision: s.guard.Refuse(ctx, stage, string(rule.FileTooLarge), reason)})
	}
	if content == textfile.Text {
		return s.describe(t.path, s.scanText(ctx, stage, t.path, string(text)))
	}
	// An attack may show in the bytes all the same. That none does is no allow.
	found := s.scanText(vouchgate.WithScope(ctx, vouchgate.Scope{SkipAllows: true}), stage, t.path, string(text))
	return s.describeUnread(ctx, stage, t.path, notText(t, content), found)
}

func notText(t target, content textfile.Content) error {
	next := "extract its text and scan that"
	switch content {
	case textfile.OtherEncoding:
		next = "save it as UTF-8"
	case textfile.Binary:
		next += "; if it is UTF-32, or UTF-16 without a byte-order mark, save it as UTF-8"
	case textfile.Archive:
		next = "unpack it and scan the files"
	default:
	}
	if !t.named {
		next += ", or leave it out with --exclude"
	}
	return fmt.Errorf("cannot read %s: it is %s; %s", displayName(t.path), content, next)
}

func (s *scanCommand) scanText(ctx context.Context, stage decision.Stage, path, text string) scanned {
	source := "file:" + path
	if path == stdinPath {
		source = "stdin"
	}
	return scanned{Decision: events.Scan(ctx, s.guard, stage, vouchgate.Document{Text: text, Source: source}), text: text}
}
