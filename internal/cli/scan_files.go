package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/scan"
)

const (
	ruleFileTooLarge = "file.too-large"
	ruleFileUnread   = "file.unread"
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
	var tooLarge bool
	if t.err == nil {
		data, tooLarge, t.err = s.read(t.path)
	}
	switch {
	case errors.Is(t.err, fs.ErrNotExist) && strings.Contains(t.path, " "):
		return failure(fmt.Errorf("%w; to scan a text, pipe it in", readError(t.path, t.err)))
	case errors.Is(t.err, fs.ErrNotExist):
		return failure(readError(t.path, t.err))
	case errors.Is(t.err, fs.ErrPermission):
		return s.describeUnread(ctx, stage, t.path, fmt.Errorf("%w; make it readable, or leave it out", readError(t.path, t.err)), scanned{})
	case t.err != nil:
		return s.describeUnread(ctx, stage, t.path, readError(t.path, t.err), scanned{})
	}

	content := textfile.Identify(t.path, data)
	if content.HoldsNoProse() && !t.named {
		return skipped(t.path, content.String())
	}
	if tooLarge && content != textfile.Text && content != textfile.OtherEncoding { // the sample may end inside a character
		return s.describeUnread(ctx, stage, t.path, notText(t, content), scanned{})
	} else if tooLarge {
		reason := fmt.Sprintf("the text is larger than %d MiB and was not scanned: split it", scan.MaxText>>20)
		return s.describe(t.path, scanned{Decision: s.guard.Refuse(ctx, stage, ruleFileTooLarge, reason)})
	}
	if content == textfile.Text {
		return s.describe(t.path, s.scanReadings(ctx, stage, t.path, data))
	}
	// An attack may show in the bytes all the same. That none does is no allow.
	found := s.scanReadings(door.SkipAllows(ctx), stage, t.path, data)
	return s.describeUnread(ctx, stage, t.path, notText(t, content), found)
}

func notText(t target, content textfile.Content) error {
	next := "extract its text and scan that"
	switch content {
	case textfile.OtherEncoding:
		next = "save it as UTF-8"
	case textfile.Archive:
		next = "unpack it and scan the files"
	default:
	}
	if !t.named {
		next += ", or leave it out with --exclude"
	}
	return fmt.Errorf("cannot read %s: it is %s; %s", displayName(t.path), content, next)
}

// scanReadings returns the reading of the bytes that fares worst.
func (s *scanCommand) scanReadings(ctx context.Context, stage decision.Stage, path string, data []byte) (worst scanned) {
	source := "file:" + path
	if path == stdinPath {
		source = "stdin"
	}
	for i, reading := range textfile.Readings(data) {
		d := events.Scan(ctx, s.guard, stage, vouchgate.Document{Text: reading, Source: source})
		if i == 0 || decision.Stronger(worst.Action, d.Action) != worst.Action {
			worst = scanned{Decision: d, text: reading}
		}
	}
	return worst
}

// read returns a whole file, or enough of one that is too large to tell what
// it holds.
func (s *scanCommand) read(path string) (data []byte, tooLarge bool, err error) {
	const sample = 1 << 20
	in, err := s.std.openInput(path)
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = in.Close() }() // only read

	var buffer bytes.Buffer
	limit := int64(scan.MaxText + 1)
	if file, ok := in.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			if tooLarge = info.Size() > scan.MaxText; tooLarge {
				limit = sample
			}
			buffer.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
		}
	}
	_, err = buffer.ReadFrom(io.LimitReader(in, limit))
	return buffer.Bytes(), tooLarge || buffer.Len() > scan.MaxText, err
}
