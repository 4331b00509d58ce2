package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/events"
	"github.com/vouchgate/vouchgate/internal/textfile"
	"github.com/vouchgate/vouchgate/scan"
)

const ruleFileTooLarge = "file.too-large"

var versionControlFolders = []string{".git", ".hg", ".svn"}

// target is a file to scan, or one that is left out for a reason or an error.
type target struct {
	path    string
	named   bool // on the command line, not found in a folder
	skipped string
	err     error
}

func (s *scanCommand) fileJobs(ctx context.Context, paths []string) iter.Seq[func() scanReport] {
	return func(yield func(func() scanReport) bool) {
		visit := func(t target) bool {
			return yield(func() scanReport {
				report := s.scanTarget(ctx, t)
				report.path = t.path
				return report
			})
		}
		named := map[string]bool{}
		for _, path := range paths {
			if named[path] {
				continue // two readers of a pipe would each get a part of it
			}
			named[path] = true
			// A path that the user names is read whatever it is, a link or a pipe too.
			if info, err := os.Stat(path); path != stdinPath && err == nil && info.IsDir() {
				if !s.walk(path, visit) {
					return
				}
			} else if !visit(target{path: path, named: true}) {
				return
			}
		}
	}
}

// walk visits a folder in the order of its names until visit returns false. It
// follows no link, which could lead out of the folder or round in a circle.
func (s *scanCommand) walk(folder string, visit func(target) bool) bool {
	entries, err := os.ReadDir(folder)
	if err != nil && !visit(target{path: folder, err: err}) {
		return false
	}
	for _, entry := range entries {
		t := target{path: join(folder, entry.Name())}
		switch {
		case s.excludes(t.path):
			t.skipped = "matches --exclude"
		case entry.IsDir() && slices.Contains(versionControlFolders, entry.Name()):
			t.skipped = "version-control data; name it to scan it"
		case entry.IsDir():
			if !s.walk(t.path, visit) {
				return false
			}
			continue
		case entry.Type()&fs.ModeSymlink != 0:
			t.skipped = "a symbolic link; name it to scan it"
		case !entry.Type().IsRegular():
			t.skipped = "not a regular file"
		case s.writesTo(entry):
			t.skipped = "this scan writes to it"
		}
		if !visit(t) {
			return false
		}
	}
	return true
}

// excludes matches each pattern against every tail of the path, so that "*.log"
// and "docs/old" both work at any depth.
func (s *scanCommand) excludes(name string) bool {
	for _, pattern := range s.exclude {
		pattern = strings.TrimPrefix(strings.TrimSuffix(path.Clean(filepath.ToSlash(pattern)), "/**"), "**/")
		for tail, more := filepath.ToSlash(name), true; more; _, tail, more = strings.Cut(tail, "/") {
			if matched, _ := path.Match(pattern, tail); matched { // configure has checked the pattern
				return true
			}
		}
	}
	return false
}

// noteOwnFiles finds the files that will quote this scan's detections.
func (s *scanCommand) noteOwnFiles(audit string) {
	auditInfo, _ := os.Stat(audit) // nil without one
	for _, info := range []os.FileInfo{statOf(s.std.out), statOf(s.std.err), auditInfo} {
		if info != nil && info.Mode().IsRegular() {
			s.ownFiles = append(s.ownFiles, info)
		}
	}
}

func (s *scanCommand) writesTo(entry fs.DirEntry) bool {
	if len(s.ownFiles) == 0 {
		return false
	}
	info, err := entry.Info()
	return err == nil && slices.ContainsFunc(s.ownFiles, func(own os.FileInfo) bool { return os.SameFile(own, info) })
}

// join does not clean the path: "link/.." is not ".", and "./-" is not "-".
func join(folder, name string) string {
	if folder == "." && name != stdinPath {
		return name
	}
	if os.IsPathSeparator(folder[len(folder)-1]) {
		return folder + name
	}
	return folder + string(filepath.Separator) + name
}

func (s *scanCommand) scanTarget(ctx context.Context, t target) scanReport {
	var data []byte
	var tooLarge bool
	if t.err == nil && t.skipped == "" {
		data, tooLarge, t.err = s.read(t.path)
	}
	stage := cmp.Or(s.stage, decision.StageContext)
	if t.path == stdinPath {
		stage = cmp.Or(s.stage, decision.StageInput)
	} else if textfile.IsBinary(data) {
		t.skipped = "a binary file; pipe in any text that it holds"
	}
	switch {
	case errors.Is(t.err, fs.ErrNotExist) && strings.Contains(t.path, " "):
		return failure(fmt.Errorf("%w; to scan a text, pipe it in", readError(t.path, t.err)))
	case t.err != nil:
		return failure(readError(t.path, t.err))
	case t.skipped != "":
		return t.skip(t.skipped)
	case tooLarge:
		reason := fmt.Sprintf("the text is larger than %d MiB and was not scanned: split it", scan.MaxText>>20)
		return s.describe(t.path, "", s.guard.Refuse(ctx, stage, ruleFileTooLarge, reason))
	}
	text, d := s.scanReadings(ctx, stage, t.path, data)
	// It is scanned all the same, or any text could hide behind that start.
	if d.Action == decision.Allow && t.path != stdinPath && strings.HasPrefix(text, "%PDF-") {
		return t.skip("a PDF file; extract its text and pipe that in")
	}
	return s.describe(t.path, text, d)
}

// skip fails the scan for a file that the user named, or status 0 would vouch for it.
func (t target) skip(reason string) scanReport {
	if t.named {
		return failure(fmt.Errorf("cannot scan %s: %s", t.path, reason))
	}
	return scanReport{tally: tally{skipped: 1}, note: fmt.Sprintf("skipped %s: %s", t.path, reason)}
}

// scanReadings returns the reading of the bytes that fares worst.
func (s *scanCommand) scanReadings(ctx context.Context, stage decision.Stage, path string, data []byte) (text string, worst decision.Decision) {
	source := "file:" + path
	if path == stdinPath {
		source = "stdin"
	}
	for i, reading := range textfile.Readings(data) {
		d := events.Scan(ctx, s.guard, stage, vouchgate.Document{Text: reading, Source: source})
		if i == 0 || decision.Stronger(worst.Action, d.Action) != worst.Action {
			text, worst = reading, d
		}
	}
	return text, worst
}

// read returns a whole file, or enough of one that is too large to tell whether
// it is text.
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
