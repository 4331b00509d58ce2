package cli

import (
	"context"
	_ "embed"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/demo"
)

//go:embed reports/demo.tmpl
var demoReport string

func newDemoCommand(std streams) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch the guard stop a hijacked bank agent",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), std) },
	}
}

func runDemo(ctx context.Context, std streams) error {
	folder, err := os.MkdirTemp("", "vouchgate-demo-")
	if err != nil {
		return fmt.Errorf("the demo needs a temporary folder (set TMPDIR): %w", err)
	}
	runs, err := demo.PlayAll(ctx, folder)
	if err != nil {
		return err
	}
	return std.report(demoReport, map[string]any{"Request": demo.Request, "Runs": runs, "Folder": folder})
}
