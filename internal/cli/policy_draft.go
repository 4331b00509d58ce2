package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/policytext"
	"github.com/vouchgate/vouchgate/internal/door/mcp"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/toolcall"
)

const maxToolsFile = 64 << 20

type draftFlags struct {
	timeout time.Duration
	profile string
}

func newPolicyDraftCommand(std streams) *cobra.Command {
	var flags draftFlags
	cmd := &cobra.Command{
		Use:   "draft {FILE... | -- COMMAND [ARG...]}",
		Short: "Draft a policy from tool definitions or an MCP server",
		RunE: func(cmd *cobra.Command, args []string) error {
			var tools []gate.Tool
			var err error
			switch dash := cmd.ArgsLenAtDash(); {
			case len(args) == 0 || dash > 0:
				return usageError(cmd, errors.New(`name either files of tool definitions, or a server's command after "--"`))
			case flags.timeout <= 0:
				return usageError(cmd, errors.New("--timeout must be above zero"))
			case dash == 0:
				if flags.profile == "" {
					flags.profile = profileFor(args)
				}
				tools, err = serverTools(cmd.Context(), std, args, flags.timeout)
			default:
				tools, err = fileTools(std, args)
			}
			if err != nil {
				return err
			}
			return printDraft(std, tools, flags.profile)
		},
	}
	cmd.Flags().DurationVar(&flags.timeout, "timeout", time.Minute, "give the server this `TIME` to start and list its tools")
	cmd.Flags().StringVar(&flags.profile, "profile", "", "leave the tools that it covers to the built-in profile `NAME`: "+
		strings.Join(policy.Profiles(), ", ")+" or "+noProfile+" (default: by COMMAND)")
	return cmd
}

func serverTools(ctx context.Context, std streams, command []string, timeout time.Duration) ([]gate.Tool, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%v passed; raise --timeout if it is slow to start", timeout))
	defer cancel()
	pages, err := mcp.ListTools(ctx, command, version(), func(line string) { std.warn("server: %s", strings.TrimSpace(line)) })
	if err != nil {
		return nil, err
	}
	var tools []gate.Tool
	for _, page := range pages {
		more, err := toolcall.ReadTools(page)
		if err != nil {
			return nil, fmt.Errorf("the server's tools: %w", err)
		}
		tools = append(tools, more...)
	}
	return tools, nil
}

func fileTools(std streams, paths []string) ([]gate.Tool, error) {
	var tools []gate.Tool
	for _, path := range paths {
		more, err := readToolsFile(std, path)
		if err != nil {
			return nil, fmt.Errorf("cannot read tools from %q: %w", path, err)
		}
		tools = append(tools, more...)
	}
	return tools, nil
}

func readToolsFile(std streams, path string) ([]gate.Tool, error) {
	data, err := std.readAll(path, maxToolsFile)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, fmt.Errorf("%w: split it", err)
	} else if err != nil {
		return nil, fmt.Errorf(`%w; to start a server, put "--" before its command`, errors.Unwrap(err))
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, errors.New("it is empty: save the list of tools in it")
	case start[0] != '{' && start[0] != '[':
		return nil, errors.New("it does not start with { or [: keep only the JSON, without comments or a Markdown fence")
	}
	return toolcall.ReadTools([]byte(text))
}

func printDraft(std streams, tools []gate.Tool, profile string) error {
	if len(tools) == 0 {
		return errors.New("there are no tools to draft: check the file, or the server's settings")
	}
	if profile == noProfile {
		profile = ""
	}
	text, summary, err := policytext.Draft(tools, profile)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(std.out, text); err != nil {
		return err
	}
	std.warn("%s", summary)
	return nil
}
