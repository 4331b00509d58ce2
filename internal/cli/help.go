package cli

import (
	"embed"
	"strings"

	"github.com/spf13/cobra"
)

//go:embed help
var helpFiles embed.FS

// loadHelpOnDemand gives a command the description and examples in its file, such as
// help/vouchgate-audit-show.txt, once its help is asked for.
func loadHelpOnDemand(root *cobra.Command) {
	show := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		name := "help/" + strings.ReplaceAll(cmd.CommandPath(), " ", "-") + ".txt"
		if text, err := helpFiles.ReadFile(name); err == nil {
			cmd.Long, cmd.Example, _ = strings.Cut(strings.TrimSpace(string(text)), "\n\nExamples:\n")
		}
		show(cmd, args)
	})
}
