package questions

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Newest returns up to limit of the latest open questions, the oldest first, and how many are open.
// It decrypts only those that it returns, so it is cheap enough to be asked every few seconds.
func Newest(limit int) (open []Question, total int) {
	files := openFiles()
	slices.SortFunc(files, func(a, b openFile) int { return b.written.Compare(a.written) })
	total = len(files)
	for _, file := range files[:min(limit, len(files))] {
		if e := file.read(); e != nil {
			open = append(open, e.Question)
		} else {
			total--
		}
	}
	slices.SortFunc(open, func(a, b Question) int { return a.Asked.Compare(b.Asked) })
	return open, total
}

type openFile struct {
	folder  Folder
	name    string
	written time.Time
}

func openFiles() (found []openFile) {
	for _, folder := range folders() {
		files, _ := os.ReadDir(folder.path())
		for _, file := range files {
			if filepath.Ext(file.Name()) != string(Open) {
				continue
			}
			if info, err := file.Info(); err == nil && time.Since(info.ModTime()) < Lifetime {
				found = append(found, openFile{folder, file.Name(), info.ModTime()})
			}
		}
	}
	return found
}

func (f openFile) read() *Entry {
	if key := f.folder.keyIfUsed(); key != nil {
		return f.folder.open(key, f.name)
	}
	return nil
}
