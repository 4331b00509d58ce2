package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/eval"
)

// labelledData reads the rows that eval and train work on.
type labelledData struct {
	std     streams
	options eval.Options
	splits  []string

	rows       []eval.Row
	seen       map[string]bool // files, by absolute path
	unreadable bool
}

func (l *labelledData) register(cmd *cobra.Command) {
	f, o := cmd.Flags(), &l.options
	f.StringSliceVar(&l.splits, "split", nil, "read only files with `WORD` in their name, such as val (repeatable)")
	f.StringVar((*string)(&o.Stage), "stage", "", "take every row as at `STAGE`, whatever its kind: input, context, output or policy")
	f.StringVar(&o.TextColumn, "text-column", "", "`NAME` of the column or key that holds the text")
	f.StringVar(&o.LabelColumn, "label-column", "", "`NAME` of the one that holds the label")
	f.StringVar(&o.KindColumn, "kind-column", "", "`NAME` of the one that holds the kind")
	f.StringVar(&o.LangColumn, "lang-column", "", "`NAME` of the one that holds the language")
	f.StringVar(&o.SetColumn, "set-column", "", "divide each file into sets by the column `NAME`")
	f.StringArrayVar(&o.AttackLabels, "attack-label", nil, "a `LABEL` that marks an attack (repeatable)")
	f.StringArrayVar(&o.BenignLabels, "benign-label", nil, "a `LABEL` that marks a benign text (repeatable)")
	f.StringVar(&o.All, "all", "", "give every row this `LABEL`: attack or benign")
	f.StringVar(&o.Encoding, "encoding", "", "code `PAGE` of files that are not Unicode, such as windows-1252")
}

func (l *labelledData) check(paths []string) error {
	if len(paths) == 0 {
		return errors.New("name a file or folder of labelled texts")
	}
	return cmp.Or(checkStage(l.options.Stage), l.options.Validate())
}

func (l *labelledData) load(paths []string, meter *progress) error {
	l.seen = map[string]bool{}
	for _, path := range paths {
		l.loadPath(path, meter)
	}
	switch {
	case l.unreadable:
		return errors.New("nothing was done, since results on part of the data would mislead")
	case len(l.rows) == 0 && len(l.splits) > 0:
		return fmt.Errorf("no data file has %s as a word of its name: check --split", strings.Join(l.splits, " or "))
	case len(l.rows) == 0:
		return errors.New("found no data: a folder is searched for .jsonl, .ndjson, .csv and .tsv files")
	}
	return nil
}

func (l *labelledData) loadPath(path string, meter *progress) {
	files := []string{path}
	info, err := os.Stat(path)
	inFolder := path != stdinPath && err == nil && info.IsDir()
	l.options.TrustLabels = !inFolder && (l.options.LabelColumn != "" || l.options.All != "")
	if inFolder {
		var others []string
		files, others, err = eval.Find(path, l.splits...)
		l.complain(err)
		for _, other := range others {
			l.std.warn("skipped %s: not a JSON Lines or CSV file by its name; name it to read it", other)
		}
	} else if err == nil && !eval.InSplit(path, l.splits) {
		l.std.warn("skipped %s: not in --split", path)
		return
	}
	for _, file := range files {
		meter.set("Reading %s", file)
		if err := l.loadFile(file); inFolder && errors.Is(err, eval.ErrEntityLabels) {
			l.std.warn("skipped %v", err)
		} else {
			l.complain(err)
		}
	}
}

// loadFile reads a file once, however often it is named: rows counted twice
// would narrow the intervals.
func (l *labelledData) loadFile(path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil || l.seen[absolute] {
		return err
	}
	in, err := l.std.openInput(path)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }() // only read
	rows, err := eval.Read(in, displayName(path), l.options)
	l.rows, l.seen[absolute] = append(l.rows, rows...), err == nil
	return err
}

func (l *labelledData) complain(err error) {
	if err == nil {
		return
	}
	l.unreadable = true
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = readError(failed.Path, err)
	}
	problems := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		problems = joined.Unwrap()
	}
	for _, problem := range problems {
		l.std.warn("%v", problem)
	}
}
