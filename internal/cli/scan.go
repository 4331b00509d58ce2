package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/sarif"
	"github.com/vouchgate/vouchgate/internal/command/walk"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/wire/choice"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// maxNamedSkips keeps a folder of images from burying the detections.
const maxNamedSkips = 20

// scanCommand is one run of "vouchgate scan".
type scanCommand struct {
	std            streams
	guard          *vouchgate.Guard
	colours        palette
	stage          decision.Stage // empty unless the flags choose one
	json, jsonl    bool
	sarif, verbose bool
	encoding       string
	walker         walk.Walker
}

func newScanCommand(std streams) *cobra.Command {
	s := &scanCommand{std: std, colours: paletteFor(std.out)}
	var flags guardFlags
	var canaries []string
	cmd := &cobra.Command{
		Use:   "scan [flags] [PATH...]",
		Short: "Scan files, folders or standard input for injections and leaks",
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := s.configure(canaries)
			if err != nil {
				return usageError(cmd, err)
			}
			return flags.with(std, func(guard *openGuard) error {
				s.guard = guard.Guard
				s.noteOwnFiles(flags.audit)
				return s.run(cmd.Context(), pathsOrStdin(args))
			}, options...)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar((*string)(&s.stage), "stage", "", "scan at `STAGE`: input, context, output or policy")
	cmd.Flags().BoolVar(&s.json, "json", false, "write a decision record for each file, one a line")
	cmd.Flags().BoolVar(&s.jsonl, "jsonl", false, `read {"text","stage"?,"id"?} a line and write a record a line, in order`)
	cmd.Flags().StringArrayVar(&canaries, "canary", nil, "block output that contains `TOKEN` (repeatable)")
	cmd.Flags().BoolVar(&s.sarif, "sarif", false, "write one SARIF 2.1.0 log, for code scanning")
	cmd.Flags().StringArrayVar(&s.walker.Exclude, "exclude", nil, "in folders, skip names or paths that match `GLOB` (repeatable)")
	cmd.Flags().StringVar(&s.encoding, "encoding", "", "`NAME` of the encoding of text that is not Unicode, such as windows-1252")
	cmd.Flags().BoolVarP(&s.verbose, "verbose", "v", false, "name every skipped file, however many")
	return cmd
}

func checkStage(stage decision.Stage) error {
	return choice.Check("--stage", stage, decision.StageInput, decision.StageContext, decision.StageOutput, decision.StagePolicy)
}

func (s *scanCommand) configure(canaries []string) ([]vouchgate.Option, error) {
	if err := checkStage(s.stage); err != nil {
		return nil, err
	}
	if s.sarif && (s.json || s.jsonl) {
		return nil, errors.New("--sarif cannot go with --json or --jsonl: choose one")
	}
	if s.encoding != "" && textfile.FindEncoding(s.encoding) == nil {
		return nil, fmt.Errorf("--encoding: %q is not known: use one such as windows-1252, koi8-r, gbk or shift_jis", s.encoding)
	}
	if s.encoding != "" && s.jsonl {
		return nil, errors.New("--encoding cannot go with --jsonl, whose lines are Unicode: leave it out")
	}
	for _, pattern := range s.walker.Exclude {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("--exclude %q: %w", pattern, err)
		}
	}
	var options []vouchgate.Option
	for _, canary := range canaries {
		if canary == "" {
			return nil, errors.New("--canary is empty: give the token to look for")
		}
		options = append(options, vouchgate.WithCanary(canary))
	}
	if len(canaries) > 0 && !s.jsonl { // with --jsonl, each line may choose its stage
		s.stage = cmp.Or(s.stage, decision.StageOutput)
		if s.stage != decision.StageOutput {
			return nil, errors.New("--canary is looked for only in a model's output: leave --stage out, or give --stage output")
		}
	}
	return options, nil
}

func (s *scanCommand) run(ctx context.Context, paths []string) error {
	jobs, noun := s.fileJobs(ctx, paths), "file"
	if s.jsonl {
		jobs, noun = s.lineJobs(ctx, paths), "line"
	} else if len(paths) == 1 && paths[0] == stdinPath {
		noun = "text"
	}
	var log sarif.Log
	total, err := s.emit(jobs, noun, &log, s.showsProgress(paths))
	if err != nil {
		return err
	}
	complete := total.failed == 0 && (total.scanned() > 0 || s.jsonl)
	if s.sarif {
		whole, warning := log.Finish(version(), complete)
		if warning != "" {
			s.std.warn("%s", warning)
		}
		if err := s.std.writeJSON(whole); err != nil {
			return err
		}
	}
	if total.skipped > maxNamedSkips && !s.verbose {
		s.std.warn("skipped %d more; --verbose names them", total.skipped-maxNamedSkips)
	}
	fmt.Fprintln(s.std.err, total.summary(noun))
	switch {
	case !complete:
		return exitFailed
	case total.blocked > 0:
		return exitStopped
	}
	return nil
}

// showsProgress is false where the status line could land in what a person
// types, or in results that another program prints.
func (s *scanCommand) showsProgress(paths []string) bool {
	typed := slices.Contains(paths, stdinPath) && isTerminal(s.std.in)
	return !typed && (s.sarif || !isPipe(s.std.out))
}

// emit runs the jobs and writes their reports in order.
func (s *scanCommand) emit(jobs iter.Seq[func() scanReport], noun string, log *sarif.Log, showProgress bool) (total tally, err error) {
	meter := startProgress(s.std.err, showProgress)
	defer meter.stop()
	std := streams{out: meter.around(s.std.out), err: meter.around(s.std.err)}
	err = inOrder(jobs, func(r scanReport) error {
		total.add(r.tally)
		meter.set("Scanned %s: %d blocked, %d flagged", count(total.scanned(), noun), total.blocked, total.flagged)
		log.Add(r.results)
		if s.sarif && r.note != "" {
			log.Note(r.path, r.note, r.failed > 0)
		}
		named := r.skipped == 0 || total.skipped <= maxNamedSkips || s.verbose
		if r.note != "" && named {
			std.warn("%s", r.note)
		}
		if len(r.output) == 0 {
			return nil
		}
		_, err := std.out.Write(r.output)
		return err
	})
	return total, err
}

// lineJobs makes a job of each batch of lines that has arrived.
func (s *scanCommand) lineJobs(ctx context.Context, paths []string) iter.Seq[func() scanReport] {
	return func(yield func(func() scanReport) bool) {
		for _, path := range paths {
			for batch, err := range s.std.lines(path) {
				job := func() scanReport { return s.scanLines(ctx, batch) }
				if err != nil {
					job = func() scanReport { return failure(err) }
				}
				if !yield(job) {
					return
				}
			}
		}
	}
}

func (s *scanCommand) scanLines(ctx context.Context, lines []textfile.Line) scanReport {
	const usualRecord = 768
	report := scanReport{output: make([]byte, 0, usualRecord*len(lines))}
	for _, line := range lines {
		report.addRecord(events.ScanLine(ctx, s.guard, line, cmp.Or(s.stage, decision.StageInput)))
	}
	return report
}
