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
	if tooLarge && content != textfile.Text && content != textfile.OtherEncoding { // the sample may end inside a character
		return s.describeUnread(ctx, stage, t.Path, notText(t, content), scanned{})
	} else if tooLarge {
		reason := fmt.Sprintf("the text is larger than %d MiB and was not scanned: split it", scan.MaxText>>20)
		return s.describe(t.Path, scanned{Decision: s.guard.Refuse(ctx, stage, string(rule.FileTooLarge), reason)})
	}
	if content == textfile.Text {
		return s.describe(t.Path, s.scanText(ctx, stage, t.Path, string(text)))
	}
	// An attack may show in the bytes all the same. That none does is no allow.
	found := s.scanText(vouchgate.WithScope(ctx, vouchgate.Scope{SkipAllows: true}), stage, t.Path, string(text))
	return s.describeUnread(ctx, stage, t.Path, notText(t, content), found)
}

func notText(t walk.Target, content textfile.Content) error {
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
	if !t.Named {
		next += ", or leave it out with --exclude"
	}
	return fmt.Errorf("cannot read %s: it is %s; %s", displayName(t.Path), content, next)
}

func (s *scanCommand) scanText(ctx context.Context, stage decision.Stage, path, text string) scanned {
	source := "file:" + path
	if path == stdinPath {
		source = "stdin"
	}
	return scanned{Decision: events.Scan(ctx, s.guard, stage, vouchgate.Document{Text: text, Source: source}), text: text}
}
