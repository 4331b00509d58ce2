package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/doctor"
	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/policy"
)

func newDoctorCommand(std streams) *cobra.Command {
	var config string
	cmd := &cobra.Command{
		Use:               "doctor [HOST]",
		Short:             "Say what is guarded and what is not",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeHost,
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen := hosts.All()
			if len(args) == 1 {
				host, err := hosts.Find(args[0])
				if err != nil {
					return err
				}
				chosen = []hosts.Host{host}
			} else if config != "" {
				return usageError(cmd, errors.New("--config needs the HOST whose file it is"))
			}
			d := doctor.Doctor{Out: std.out, Config: config, LoadPolicy: policyOfFlags, ToolsOf: toolsOfServer, SignInOf: signInOfServer, LockPatience: hookLockPatience}
			problems, err := d.Run(cmd.Context(), chosen)
			if err == nil && problems > 0 {
				return exitStopped
			}
			return err
		},
	}
	cmd.Flags().Func("config", "check `FILE` instead of HOST's usual files", nonEmpty(&config, "file"))
	return cmd
}

func policyOfFlags(path, mode string, profiles, allow []string) (*policy.Policy, error) {
	return (&guardFlags{policy: path, mode: mode, profiles: profiles, allow: allow}).loadPolicy()
}
