package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/policytext"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
)

func newPolicyCheckCommand(std streams) *cobra.Command {
	return &cobra.Command{
		Use:   "check FILE...",
		Short: "Check policy files and their rule packs",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("name the policy file to check"))
			}
			var status error
			for _, path := range paths {
				p, err := readPolicy(path)
				if err != nil {
					std.warn("%v", err)
					status = exitFailed
					continue
				}
				cautions := policytext.Cautions(p)
				if _, err := new(guardFlags).plugins(p); err != nil {
					cautions = append(cautions, "it cannot be used here yet: "+err.Error())
				}
				for _, caution := range cautions {
					std.warn("%s: %s", printable.Line(path), printable.Line(caution))
				}
				_, err = fmt.Fprintf(std.out, "%s is valid: mode %s, %s, %s, %s\npolicy_sha256 %s\n",
					printable.Line(path), cmp.Or(p.Gate.Mode, gate.ModeAuto), count(len(p.Gate.Tools), "tool"),
					count(len(p.Scan.Packs), "rule pack"), count(len(p.Scan.Silence), "silenced rule"), p.SHA256())
				if err != nil {
					return err
				}
			}
			return status
		},
	}
}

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
