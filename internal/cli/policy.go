package cli

import "github.com/spf13/cobra"

func newPolicyCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Work with policy files",
	}
	return group(cmd,
		newPolicyCheckCommand(std),
		newPolicyDraftCommand(std),
		newPolicyExplainCommand(std),
	)
}
