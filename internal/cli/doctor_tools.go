package cli

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/doctor"
	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/door/signin"
	"github.com/vouchgate/vouchgate/internal/state/home"
	"github.com/vouchgate/vouchgate/internal/state/pins"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/policy"
)

// toolsOfServer returns the policies that a gateway has, or would have, for a server's tools, and the
// profiles that it uses. It does not start the server, so it knows only the tools that are pinned.
func toolsOfServer(server hosts.Server) (tools map[string]gate.ToolPolicy, profiles []string) {
	command, address := server.Target()
	var flags mcpFlags
	flags.profiles, flags.http.url = server.Flag("--profile"), address
	flags.chooseProfiles(command)
	flags.policy = server.LastFlag("--policy")
	inForce, err := flags.loadPolicy()
	if err != nil {
		return nil, flags.profiles // the check of the command reports it
	}
	state := stateOfServer(server)
	if address != "" {
		command = []string{address}
	}
	tools, decider := map[string]gate.ToolPolicy{}, gate.NewSession(inForce.Gate)
	for name, definition := range pins.Accepted(filepath.Join(state, pinsName), server.LastFlag("--name"), withFullPaths(command)) {
		members := jsonx.Fields(definition)
		tool := gate.Tool{
			Server: server.LastFlag("--name"), Name: name, Description: members.TextAt("description"),
			InputSchema: json.RawMessage(members.At("inputSchema")), Annotations: json.RawMessage(members.At("annotations")),
		}
		tools[name], _ = decider.Declare(tool, policy.Draft(tool))
	}
	return tools, flags.profiles
}

func stateOfServer(server hosts.Server) string {
	state, _ := home.Path() // the doctor has found it
	return cmp.Or(server.LastFlag("--home"), state)
}

func signInOfServer(server hosts.Server) (state doctor.SignIn) {
	address := server.LastFlag("--url")
	account, err := signin.In(stateOfServer(server), address)
	if err != nil || !server.MayNeedSignIn() {
		return state
	}
	state.Command = loginCommand(address)
	state.Since, state.Wanted, state.Err = account.Status()
	return state
}
