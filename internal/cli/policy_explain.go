package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/policytext"
	"github.com/vouchgate/vouchgate/policy"
)

func newPolicyExplainCommand(std streams) *cobra.Command {
	var flags guardFlags
	cmd := &cobra.Command{
		Use:   "explain [FILE]",
		Short: "Say in plain words what a policy does",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) > 1 || slices.Contains(paths, "") {
				return usageError(cmd, errors.New("name one policy file, or none for the defaults"))
			}
			if len(paths) == 1 {
				flags.policy = paths[0]
			}
			p, err := flags.loadPolicy()
			if err != nil {
				return err
			}
			return policytext.Explain(std.out, p)
		},
	}
	flags.registerGate(cmd)
	cmd.Flags().StringArrayVar(&flags.profiles, "profile", nil, "add the built-in profile `NAME`: "+strings.Join(policy.Profiles(), ", "))
	return cmd
}
