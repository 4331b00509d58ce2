package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/ledger"
)

func (a *auditCommand) newShow() *cobra.Command {
	var follow bool
	cmd := a.command("show [FILE]", "Tell what an agent did, call by call", func(ctx context.Context) error { return a.show(ctx, follow) })
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing records as they are written, unverified, until interrupted")
	return cmd
}

func (a *auditCommand) show(ctx context.Context, follow bool) error {
	out := bufio.NewWriter(a.std.out)
	story, last := audit.NewStory(out, paletteFor(a.std.out), time.Local), int64(-1)
	visit := a.entries(&last, story.Tell)
	report, err := a.verify(ctx, ledger.VerifyOptions{Visit: visit}, false)
	verified := err == nil
	if errors.Is(err, errNoKey) {
		a.std.warn("not verified: %v", err)
		err = ledger.Read(ctx, a.source, visit)
	}
	readable := report.Fault == nil || report.Fault.Replaced
	if err = cmp.Or(err, out.Flush()); err == nil && follow && readable {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		verified = false
		err = audit.Follow(ctx, a.source, last, func(e *audit.Entry) error {
			if !a.filter.Selects(e) {
				return nil
			}
			return cmp.Or(story.Tell(e), out.Flush())
		})
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(story.End(), out.Flush()); err != nil {
		return err
	}
	if verified && report.Fault == nil {
		a.std.warn("%s", audit.SoundSummary(report))
		if report.Restart != nil {
			a.std.warn("%s", audit.DescribeRestart(report.Restart))
		}
	}
	return a.tampered(report.Fault)
}

func (a *auditCommand) newExport() *cobra.Command {
	var format string
	cmd := a.command("export [FILE]", "Write the records as JSON, CSV or OCSF", func(ctx context.Context) error {
		exporter, err := audit.NewExporter(format, a.std.out)
		if err != nil {
			return err
		}
		visit := a.entries(new(int64), exporter.Write)
		report, err := a.verify(ctx, ledger.VerifyOptions{Visit: visit}, !isTerminal(a.std.out) && !isPipe(a.std.out))
		if err == nil {
			err = exporter.End(report)
		}
		if err != nil {
			return err
		}
		return a.tampered(report.Fault)
	})
	cmd.Flags().StringVar(&format, "format", "json", "`FORMAT`: json (with the verification result), csv, or ocsf (one event a line)")
	return cmd
}

func (a *auditCommand) withFilter(cmd *cobra.Command) *cobra.Command {
	flags, filter := cmd.Flags(), &a.filter
	flags.StringVar(&filter.Tool, "tool", "", "only calls of a tool whose name starts with `NAME`")
	flags.StringVar(&filter.Rule, "rule", "", "only decisions with a rule whose id starts with `RULE`")
	flags.StringSliceVar(&filter.Actions, "action", nil, "only these `VERDICTS`, such as ask,block")
	cmd.PreRunE = func(*cobra.Command, []string) error { return filter.Validate() }
	return a.withSpan(cmd)
}

// withSpan adds the filters that keep whole stretches of a session.
func (a *auditCommand) withSpan(cmd *cobra.Command) *cobra.Command {
	const moment = "`TIME`: a date, a date and time, or a span before now such as 2h"
	flags, filter := cmd.Flags(), &a.filter
	flags.StringVar(&filter.Session, "session", "", "only the session whose id starts with `ID`")
	flags.Func("from", "only records from "+moment, func(text string) (err error) {
		filter.From, err = audit.ParseTime(text, time.Now())
		return err
	})
	flags.Func("until", "only records until "+moment, func(text string) (err error) {
		filter.Until, err = audit.ParseEnd(text, time.Now())
		return err
	})
	return cmd
}

// entries turns a visitor of selected entries into one of lines. A line that is no
// record is named and passed over, since the verification reports it.
func (a *auditCommand) entries(last *int64, visit func(*audit.Entry) error) func(ledger.Line) error {
	const mostNamed = 10
	unread := 0
	return func(line ledger.Line) error {
		if line.Torn {
			return nil
		}
		e, err := audit.Parse(line)
		if err != nil {
			unread++
			if unread <= mostNamed {
				a.std.warn("%v", err)
			} else if unread == mostNamed+1 {
				a.std.warn("further lines that are no records are not named")
			}
			return nil
		}
		*last = e.Seq
		if !a.filter.Selects(e) {
			return nil
		}
		return visit(e)
	}
}
