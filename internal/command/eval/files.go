package eval

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Find lists the JSON Lines and CSV files under a folder, in order, and apart
// from them what else might hold rows. Given splits, it keeps to files with one
// of them as a word of their name. Hidden files and folders are passed over.
func Find(folder string, splits ...string) (files, others []string, err error) {
	// The separator makes the walk enter a folder that is named by a link.
	root := folder + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil, path == root:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden, entry.IsDir():
			return nil
		}
		extension := strings.ToLower(filepath.Ext(path))
		info, err := os.Stat(path)
		switch {
		case err == nil && info.IsDir(): // a link, which could lead in a circle
			others = append(others, path)
		case !InSplit(path, splits):
		case usual().OtherEndings.Has(extension):
			others = append(others, path)
		case !usual().DataEndings.Has(extension):
		case err == nil && !info.Mode().IsRegular():
			others = append(others, path)
		default:
			files = append(files, path)
		}
		return nil
	})
	return files, others, err
}

// InSplit reports whether a file's name holds one of the splits as a word.
// With no splits, every file is in.
func InSplit(path string, splits []string) bool {
	words := func(name string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	return len(splits) == 0 || slices.ContainsFunc(splits, func(split string) bool { return strings.Contains(words(stem(path)), words(split)) })
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// setName is the file's name, after its folder's if it only names a split.
func setName(path string) string {
	name := stem(path)
	if folder := filepath.Base(filepath.Dir(path)); folder != "." && usual().Splits.Has(strings.ToLower(name)) {
		return folder + "/" + name
	}
	return name
}
