package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/remedy"
	"github.com/vouchgate/vouchgate/internal/state/allowances"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

type approveCommand struct {
	std                      streams
	always, project, decline bool
}

func newApproveCommand(std streams) *cobra.Command {
	a := &approveCommand{std: std}
	cmd := &cobra.Command{
		Use:   "approve [flags] [CODE]",
		Short: "List the open questions, or answer one",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 0 && (a.always || a.project || a.decline) {
				return usageError(cmd, errors.New(`give the code of one question, as "vouchgate approve" lists them`))
			}
			if a.always && a.project || a.decline && (a.always || a.project) {
				return usageError(cmd, errors.New("give only one of --project, --always and --decline"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := std.needTerminal(cmd); err != nil {
				return err
			} else if len(args) == 0 {
				return a.list()
			}
			return a.answer(cmd.Context(), args[0])
		},
	}
	cmd.Flags().BoolVar(&a.always, "always", false, "keep the answer as an allowance, for every project")
	cmd.Flags().BoolVar(&a.project, "project", false, "keep the answer as an allowance, for the call's project")
	cmd.Flags().BoolVar(&a.decline, "decline", false, "answer no")
	return cmd
}

// needTerminal keeps out an agent that runs commands through pipes. The hooks refuse the others.
func (s streams) needTerminal(cmd *cobra.Command) error {
	if isTerminal(s.in) {
		return nil
	}
	return fmt.Errorf(`"%s" needs a terminal, so that an agent cannot answer for you: run it yourself, with no pipe before it (in a container, with -it)`, cmd.CommandPath())
}

func (a *approveCommand) list() error {
	open := questions.AllOpen()
	if len(open) == 0 {
		a.std.say(`No question is open. "vouchgate why" explains the latest refusal, and how to lift it.`)
		return nil
	}
	var text strings.Builder
	for _, q := range open {
		fmt.Fprintf(&text, "%s  asked at %s in session %s\n", paletteFor(a.std.out).Bold(q.Name), q.Asked.Local().Format(time.TimeOnly), shownName(q.SessionID))
		for line := range strings.Lines(q.Text) {
			if line = strings.TrimSuffix(line, "\n"); line != "" {
				fmt.Fprintf(&text, "  %s\n", printable.Line(line))
			}
		}
		text.WriteString("\n")
	}
	command := allowances.Hint("approve")
	_, err := fmt.Fprintf(a.std.out, "%s%s open. To answer: %s [--project | --always | --decline] CODE\n", &text, count(len(open), "question"), command)
	return err
}

func (a *approveCommand) answer(ctx context.Context, code string) error {
	q, err := questions.Find(code)
	if err != nil {
		return err
	}
	if a.always || a.project {
		if err := a.keep(ctx, q); err != nil {
			return err
		}
	}
	if err := remedy.Answer(ctx, q, !a.decline); err != nil {
		return fmt.Errorf("the question was not answered: %w", err)
	}
	if a.decline {
		a.std.say("Declined the call to %s.", shownName(q.Call.Tool))
	} else {
		a.std.say("Approved the call to %s. Tell the agent to make it again.", shownName(q.Call.Tool))
	}
	return nil
}

func (a *approveCommand) keep(ctx context.Context, q *questions.Waiting) error {
	scope := decision.ScopeProject
	if a.always {
		scope = decision.ScopeAlways
	}
	allowance, err := remedy.AllowanceFor(q, scope)
	if err != nil {
		return err
	}
	return (&allowCommand{std: a.std, ledger: q.Ledger}).keep(ctx, allowance)
}
