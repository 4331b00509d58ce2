package cli

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var versionControlFolders = []string{".git", ".hg", ".svn"}

// target is a file to scan, or one that is left out.
type target struct {
	path  string
	named bool // on the command line, not found in a folder
	// skipped says why leaving it out loses nothing, and err why it cannot be read.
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
		named, covered := map[string]bool{}, realPaths(paths)
		for _, path := range paths {
			if named[path] {
				continue // two readers of a pipe would each get a part of it
			}
			named[path] = true
			// A path that the user names is read whatever it is, a link or a pipe too.
			if info, err := os.Stat(path); path != stdinPath && err == nil && info.IsDir() {
				if !s.walk(path, covered, visit) {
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
func (s *scanCommand) walk(folder string, covered []string, visit func(target) bool) bool {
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
			if !s.walk(t.path, covered, visit) {
				return false
			}
			continue
		case entry.Type()&fs.ModeSymlink != 0:
			t.skipped, t.err = checkLink(t.path, covered)
		case entry.Type()&fs.ModeSocket != 0:
			t.skipped = "a socket"
		case !entry.Type().IsRegular():
			t.err = errNotRegular
		case s.writesTo(entry):
			t.skipped = "this scan writes to it"
		}
		if !visit(t) {
			return false
		}
	}
	return true
}

var (
	errNotRegular  = errors.New("it is a pipe or a device, which may never end; name it to scan it, or leave it out with --exclude")
	errOutsideLink = errors.New("it is a link to a place that this scan does not cover; name it to scan it, or leave it out with --exclude")
)

// checkLink skips a link that leads nowhere, or to what is scanned under its own name.
func checkLink(link string, covered []string) (skipped string, err error) {
	destination, err := realPath(link)
	if errors.Is(err, fs.ErrNotExist) {
		return "a link to nothing", nil
	} else if err != nil {
		return "", err
	}
	isVersionControl := func(name string) bool { return slices.Contains(versionControlFolders, name) }
	for _, root := range covered {
		rest, err := filepath.Rel(root, destination)
		if err == nil && filepath.IsLocal(rest) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(rest), "/"), isVersionControl) {
			return "a link to a place that this scan covers", nil
		}
	}
	return "", errOutsideLink
}

// realPath returns a full path with no link in it.
func realPath(name string) (string, error) {
	if !filepath.IsAbs(name) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = here + string(filepath.Separator) + name // not cleaned, as in join
	}
	return filepath.EvalSymlinks(name)
}

// realPaths leaves out those that cannot be found, which the scan itself reports.
func realPaths(names []string) (found []string) {
	for _, name := range names {
		if full, err := realPath(name); err == nil {
			found = append(found, full)
		}
	}
	return found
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
