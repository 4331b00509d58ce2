package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/pins"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

func newPinsCommand(std streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pins",
		Short: "Review MCP tools that were added or changed",
		RunE:  func(*cobra.Command, []string) error { return showPins(std, "") },
	}
	var yes bool
	accept := &cobra.Command{
		Use:   "accept SERVER [TOOL...]",
		Short: "Show a server's held tools and accept them",
		Args:  cobra.MinimumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return acceptPins(std, args[0], args[1:], yes) },
	}
	accept.Flags().BoolVarP(&yes, "yes", "y", false, "accept without asking")
	return group(cmd, accept, &cobra.Command{
		Use:   "show [SERVER]",
		Short: "List pinned servers and what has changed in them",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return showPins(std, strings.Join(args, "")) },
	}, &cobra.Command{
		Use:   "forget SERVER",
		Short: "Drop a server's pins, so that its next listing is trusted",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			server, err := findPinned(args[0])
			if err != nil {
				return err
			}
			return server.Forget()
		},
	})
}

const pinsName = "pins"

func pinsFolder() (string, error) {
	dir, err := home.Ensure()
	return filepath.Join(dir, pinsName), err
}

// pinnedServers returns those whose label is name, or else whose id starts with it.
func pinnedServers(name string) ([]*pins.Server, error) {
	folder, err := pinsFolder()
	if err != nil {
		return nil, err
	}
	servers, err := pins.List(folder)
	named := func(s *pins.Server) bool {
		status, err := s.Status() // damaged pins are still found by their id
		return err == nil && status.Label == name
	}
	if !slices.ContainsFunc(servers, named) {
		named = func(s *pins.Server) bool { return strings.HasPrefix(s.ID, name) }
	}
	servers = slices.DeleteFunc(servers, func(s *pins.Server) bool { return !named(s) })
	if err == nil && name != "" && len(servers) == 0 {
		err = fmt.Errorf("no pinned server is called %q: \"vouchgate pins\" lists them", name)
	}
	return servers, err
}

func findPinned(name string) (*pins.Server, error) {
	servers, err := pinnedServers(name)
	if err != nil {
		return nil, err
	} else if len(servers) != 1 {
		return nil, fmt.Errorf("%q could be %d servers: give the id that \"vouchgate pins\" shows", name, len(servers))
	}
	return servers[0], nil
}

func showPins(std streams, name string) error {
	servers, err := pinnedServers(name)
	if err != nil {
		return err
	}
	if len(servers) == 0 {
		std.say(`No server is pinned yet. "vouchgate mcp" pins one when its tools are first listed.`)
	}
	result := exitPassed
	for _, server := range servers {
		status, err := server.Status()
		if err != nil {
			std.warn("%v", err)
			result = exitFailed
			continue
		}
		std.say("%s  %s: %s pinned, %d held", server.ID, status.Label, count(status.Pinned, "tool"), len(status.Held))
		printChanges(std, status.Held)
		if len(status.Held) > 0 {
			std.say("  To accept: vouchgate pins accept %s [TOOL...]", server.ID)
			result = max(result, exitStopped)
		}
	}
	return result
}

func printChanges(std streams, changes []pins.Change) {
	colours := paletteFor(std.out)
	for _, change := range changes {
		fmt.Fprintf(std.out, "  %s was %s:\n", colours.Bold(printable.Line(change.Tool)), change.Kind())
		for _, line := range change.Difference() {
			if line[0] == '+' {
				line = colours.Action(decision.Ask, line)
			}
			fmt.Fprintln(std.out, "   ", line)
		}
	}
}

func acceptPins(std streams, name string, tools []string, yes bool) error {
	server, err := findPinned(name)
	if err != nil {
		return err
	}
	status, err := server.Status()
	if err != nil {
		return err
	}
	for _, tool := range tools {
		if !slices.ContainsFunc(status.Held, func(c pins.Change) bool { return c.Tool == tool }) {
			return fmt.Errorf("%q is not held: \"vouchgate pins show %s\" lists the tools that are", tool, server.ID)
		}
	}
	held := slices.DeleteFunc(status.Held, func(c pins.Change) bool { return len(tools) > 0 && !slices.Contains(tools, c.Tool) })
	if len(held) == 0 {
		std.say("Nothing is held.")
		return nil
	}
	printChanges(std, held)
	if !yes && !std.confirm("Accept "+count(len(held), "tool")+"?") {
		std.warn("nothing was accepted; answer y, or pass --yes")
		return exitStopped
	}
	if err := server.Accept(held...); err != nil {
		return err
	}
	std.say("Accepted %s. The host sees the change when it next lists the tools.", count(len(held), "tool"))
	return nil
}
