// Package walk finds the files that a scan reads, and says why it leaves out the others.
package walk

import (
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

// Stdin stands for standard input among file names.
const Stdin = "-"

// Target is a file to scan, or one that is left out.
type Target struct {
	Path  string
	Named bool // on the command line, not found in a folder
	// Skipped says why leaving it out loses nothing, and Err why it cannot be read.
	Skipped string
	Err     error
}

// Walker says what to leave out of folders.
type Walker struct {
	// Exclude holds valid patterns of [path.Match].
	Exclude []string
	// Own are the files that will quote the scan's detections.
	Own []os.FileInfo
}

// Targets yields each path once or, for a folder, all that is in it.
func (w *Walker) Targets(paths []string) iter.Seq[Target] {
	return func(visit func(Target) bool) {
		named, covered := map[string]bool{}, realPaths(paths)
		for _, path := range paths {
			if named[path] {
				continue // two readers of a pipe would each get a part of it
			}
			named[path] = true
			// A path that the user names is read whatever it is, a link or a pipe too.
			if info, err := os.Stat(path); path != Stdin && err == nil && info.IsDir() {
				if !w.walk(path, covered, visit) {
					return
				}
			} else if !visit(Target{Path: path, Named: true}) {
				return
			}
		}
	}
}

// walk visits a folder in the order of its names until visit returns false. It
// follows no link, which could lead out of the folder or round in a circle.
func (w *Walker) walk(folder string, covered []string, visit func(Target) bool) bool {
	entries, err := os.ReadDir(folder)
	if err != nil && !visit(Target{Path: folder, Err: err}) {
		return false
	}
	for _, entry := range entries {
		t := Target{Path: join(folder, entry.Name())}
		switch {
		case w.excludes(t.Path):
			t.Skipped = "matches --exclude"
		case entry.IsDir() && slices.Contains(versionControlFolders, entry.Name()):
			t.Skipped = "version-control data; name it to scan it"
		case entry.IsDir():
			if !w.walk(t.Path, covered, visit) {
				return false
			}
			continue
		case entry.Type()&fs.ModeSymlink != 0:
			t.Skipped, t.Err = checkLink(t.Path, covered)
		case entry.Type()&fs.ModeSocket != 0:
			t.Skipped = "a socket"
		case !entry.Type().IsRegular():
			t.Err = errNotRegular
		case w.writesTo(entry):
			t.Skipped = "this scan writes to it"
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
func (w *Walker) excludes(name string) bool {
	for _, pattern := range w.Exclude {
		pattern = strings.TrimPrefix(strings.TrimSuffix(path.Clean(filepath.ToSlash(pattern)), "/**"), "**/")
		for tail, more := filepath.ToSlash(name), true; more; _, tail, more = strings.Cut(tail, "/") {
			if matched, _ := path.Match(pattern, tail); matched {
				return true
			}
		}
	}
	return false
}

func (w *Walker) writesTo(entry fs.DirEntry) bool {
	if len(w.Own) == 0 {
		return false
	}
	info, err := entry.Info()
	return err == nil && slices.ContainsFunc(w.Own, func(own os.FileInfo) bool { return os.SameFile(own, info) })
}

// join does not clean the path: "link/.." is not ".", and "./-" is not "-".
func join(folder, name string) string {
	if folder == "." && name != Stdin {
		return name
	}
	if os.IsPathSeparator(folder[len(folder)-1]) {
		return folder + name
	}
	return folder + string(filepath.Separator) + name
}
