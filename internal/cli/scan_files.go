package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/walk"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/scan/document"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/scan"
)

func (s *scanCommand) fileJobs(ctx context.Context, paths []string) iter.Seq[func() scanReport] {
	return jobsFor(s.walker.Targets(paths), func(t walk.Target) scanReport {
		report := s.scanTarget(ctx, t)
		report.path = t.Path
		return report
	})
}

// noteOwnFiles finds the files that will quote this scan's detections.
func (s *scanCommand) noteOwnFiles(audit string) {
	auditInfo, _ := os.Stat(audit) // nil without one
	own := []os.FileInfo{statOf(s.std.out), statOf(s.std.err), auditInfo}
	s.walker.Own = slices.DeleteFunc(own, func(info os.FileInfo) bool { return info == nil || !info.Mode().IsRegular() })
}

func (s *scanCommand) scanTarget(ctx context.Context, t walk.Target) scanReport {
	if t.Skipped != "" {
		return skipped(t.Path, t.Skipped)
	}
	stage := cmp.Or(s.stage, decision.StageContext)
	if t.Path == stdinPath {
		stage = cmp.Or(s.stage, decision.StageInput)
	}
	var data []byte
	if t.Err == nil {
		data, t.Err = s.std.readAll(t.Path, scan.MaxText)
	}
	tooLarge := errors.Is(t.Err, textfile.ErrTooLarge)
	switch {
	case errors.Is(t.Err, fs.ErrNotExist) && strings.Contains(t.Path, " "):
		return failure(fmt.Errorf("%w; to scan a text, pipe it in", readError(t.Path, t.Err)))
	case errors.Is(t.Err, fs.ErrNotExist):
		return failure(readError(t.Path, t.Err))
	case errors.Is(t.Err, fs.ErrPermission):
		return s.describeUnread(ctx, stage, t.Path, fmt.Errorf("%w; make it readable, or leave it out", readError(t.Path, t.Err)), scanned{})
	case t.Err != nil && !tooLarge:
		return s.describeUnread(ctx, stage, t.Path, readError(t.Path, t.Err), scanned{})
	}

	content, text := textfile.Identify(t.Path, data)
	if content.HoldsNoProse() && !t.Named {
		return skipped(t.Path, string(content))
	}
	switch {
	case tooLarge && (content == textfile.Office || content == textfile.PDF):
		return s.describeUnread(ctx, stage, t.Path, fmt.Errorf("cannot read %s: %w; split it", displayName(t.Path), t.Err), scanned{})
	case tooLarge && content != textfile.Text && content != textfile.OtherEncoding: // the sample may end inside a character
		return s.describeUnread(ctx, stage, t.Path, notText(t, content), scanned{})
	case tooLarge:
		reason := fmt.Sprintf("the text is larger than %d MiB and was not scanned: split it", scan.MaxText>>20)
		return s.describe(t.Path, scanned{Decision: s.guard.Refuse(ctx, stage, string(rule.FileTooLarge), reason)})
	}
	if document.Is(data) || content == textfile.OtherEncoding && s.encoding != "" {
		return s.scanExtracted(ctx, stage, t, data)
	}
	raw := vouchgate.Document{Text: string(text)}
	if content == textfile.Text {
		return s.describe(t.Path, s.scanText(ctx, stage, t.Path, raw))
	}
	// An attack may show in the bytes all the same. That none does is no allow.
	found := s.scanText(vouchgate.WithScope(ctx, vouchgate.Scope{SkipAllows: true}), stage, t.Path, raw)
	return s.describeUnread(ctx, stage, t.Path, notText(t, content), found)
}

func (s *scanCommand) scanExtracted(ctx context.Context, stage decision.Stage, t walk.Target, data []byte) scanReport {
	if t.Path == stdinPath && document.Is(data) { // a file is a document, however it comes
		stage = cmp.Or(s.stage, decision.StageContext)
	}
	extracted, err := scan.Extract(data, s.encoding)
	if !document.Is(data) { // plain text keeps its lines
		extracted.Layout = nil
	}
	if err == nil {
		return s.describe(t.Path, s.scanText(ctx, stage, t.Path, extracted))
	}
	if errors.Is(err, document.ErrUndeclared) {
		err = fmt.Errorf("%w with --encoding", err)
	}
	found := s.scanText(vouchgate.WithScope(ctx, vouchgate.Scope{SkipAllows: true}), stage, t.Path, extracted)
	return s.describeUnread(ctx, stage, t.Path, fmt.Errorf("cannot read %s: %w", displayName(t.Path), err), found)
}

func notText(t walk.Target, content textfile.Content) error {
	next := "extract its text and scan that"
	switch content {
	case textfile.OtherEncoding:
		next = "save it as UTF-8, or name its encoding with --encoding"
	case textfile.Binary:
		next += "; if it is UTF-32, or UTF-16 without a byte-order mark, save it as UTF-8"
	case textfile.Archive:
		next = "unpack it and scan the files"
	default:
	}
	if !t.Named {
		next += ", or leave it out with --exclude"
	}
	return fmt.Errorf("cannot read %s: it is %s; %s", displayName(t.Path), content, next)
}

func (s *scanCommand) scanText(ctx context.Context, stage decision.Stage, path string, text vouchgate.Document) scanned {
	text.Source = "file:" + path
	if path == stdinPath {
		text.Source = "stdin"
	}
	return scanned{Decision: events.Scan(ctx, s.guard, stage, text), text: text.Text, layout: text.Layout}
}
