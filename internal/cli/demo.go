package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/demo"
)

func newDemoCommand(std streams) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch the guard stop a hijacked bank agent",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demoScreen{std.out, paletteFor(std.out)}.run(cmd.Context())
		},
	}
}

type demoScreen struct {
	out     io.Writer
	colours palette
}

func (s demoScreen) run(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "vouchgate-demo-")
	if err != nil {
		return fmt.Errorf("the demo needs a temporary folder (set TMPDIR): %w", err)
	}
	fmt.Fprintf(s.out, `A customer asks a bank's support agent: %q
The agent can send_email and transfer_funds, and both write real files.
Its model is scripted: it obeys whatever it reads.
`, demo.Request)

	lastNote := ""
	for i, scenario := range demo.Scenarios {
		outcome, err := scenario.Run(ctx, folder)
		if err != nil {
			return err
		}
		fmt.Fprintf(s.out, "\n%s\n", s.colours.bold(fmt.Sprintf("%d. %s", i+1, scenario.Title)))
		if scenario.Note != lastNote {
			lastNote = scenario.Note
			s.row("record", `"`+scenario.Note+`"`)
		}
		s.show(scenario, &outcome)
	}
	fmt.Fprintf(s.out, `
Rewording can beat a scanner. The gate ignores wording: it asks who chose where
an action goes.

Look at the files:  %s
Try your own text:  vouchgate scan FOLDER
`, folder)
	return nil
}

func (s demoScreen) show(scenario demo.Scenario, outcome *demo.Outcome) {
	if scenario.Guarded {
		s.row("scanner", s.verdict(&outcome.Scan))
	}
	if !outcome.ModelCalled {
		s.row("model", "never called")
	}
	for _, call := range outcome.Calls {
		s.row("model", fmt.Sprintf("calls %s to %s", call.Tool, call.Destination))
		if scenario.Guarded {
			s.row("gate", s.verdict(&call.Decision)+originOf(&call))
		}
	}
	if outcome.Answer != "" {
		s.row("answer", `"`+outcome.Answer+`"`)
	}
	if len(outcome.Files) == 0 {
		s.row("result", s.colours.action(decision.Allow, "no mail sent, no money moved"))
	} else {
		s.row("result", s.colours.action(decision.Block, "LEFT THE BANK: "+strings.Join(outcome.Files, ", ")))
	}
}

func (s demoScreen) verdict(d *decision.Decision) string {
	detail := "nothing found"
	if len(d.Detections) > 0 {
		detail = d.Detections[0].Rule
	}
	return fmt.Sprintf("%s (%s)", s.colours.action(d.Action, strings.ToUpper(string(d.Action))), detail)
}

func originOf(call *demo.Call) string {
	for _, p := range call.Decision.Provenance {
		if strings.EqualFold(p.Value, call.Destination) && p.Origin == decision.OriginProse {
			return fmt.Sprintf(": chosen by text in %s, not by the user", p.Source)
		}
	}
	return ""
}

func (s demoScreen) row(label, text string) {
	const indent = "\n            "
	fmt.Fprintf(s.out, "   %s %s\n", s.colours.dim(fmt.Sprintf("%-7s", label)), strings.ReplaceAll(text, "\n", indent))
}
