package cli

import "github.com/spf13/cobra"

func newPolicyCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Work with policy files",
		Long: `A policy file sets the scanner's thresholds, adds and silences rules, and
describes tools to the gate. It applies only where --policy names it.`,
	}
	return group(cmd,
		newPolicyCheckCommand(std),
		newPolicyDraftCommand(std),
		newPolicyExplainCommand(std),
	)
}
