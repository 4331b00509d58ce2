package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// protectedAnywhere lists places that give persistence or power, wherever they
// stand in a path. Each covers all that is below it.
const protectedAnywhere = `
	.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .bashrc.d .profile .zshrc .zshenv .zprofile .zlogin
	.zlogout .cshrc .tcshrc .kshrc .xinitrc .xprofile .pam_environment .envrc .vimrc .config/fish .local/bin
	profile.ps1 microsoft.powershell_profile.ps1
	.config/autostart .config/systemd .config/environment.d library/launchagents library/launchdaemons programs/startup

	.ssh .gnupg .aws .azure .kube .docker/config.json .netrc .npmrc .yarnrc .yarnrc.yml .pypirc .pgpass .git-credentials
	.config/gcloud .config/gh .config/pip .cargo/credentials.toml .cargo/config.toml .env authorized_keys

	.git .gitconfig .config/git .githooks .husky .pre-commit-config.yaml lefthook.yml

	.github/workflows .github/actions .gitlab-ci.yml .circleci .buildkite .travis.yml .drone.yml jenkinsfile
	azure-pipelines.yml bitbucket-pipelines.yml .gitea/workflows .forgejo/workflows

	.claude .claude.json claude.md claude.local.md claude_desktop_config.json .mcp.json .cursor .cursorrules .codex
	agents.md .gemini gemini.md .windsurf .windsurfrules .codeium .clinerules .continue .github/copilot-instructions.md
	.vscode/settings.json .vscode/tasks.json .vscode/mcp.json .devcontainer

	claudecode/managed-settings.json bin/vouchgate .vouchgate vouchgate.yaml vouchgate.yml vouchgate.json .config/vouchgate .local/state/vouchgate support/vouchgate
	appdata/local/vouchgate`

// protectedAtRoot lists the system's own folders.
const protectedAtRoot = `etc private/etc bin sbin lib boot usr/bin usr/sbin usr/lib usr/local/bin var/spool/cron windows`

var (
	placesAnywhere = placesByFirstStep(protectedAnywhere)
	placesAtRoot   = placesByFirstStep(protectedAtRoot)
)

func placesByFirstStep(list string) map[string][][]string {
	index := map[string][][]string{}
	for place := range strings.FieldsSeq(list) {
		names := strings.Split(place, "/")
		index[names[0]] = append(index[names[0]], names)
	}
	return index
}

func (s *localSession) ProtectPath(path string) {
	s.update(len(path), func() {
		if len(s.places.protected) == maxPlaces {
			s.lose("session.full", fmt.Sprintf("the session has more than %d protected places", maxPlaces))
		} else if p := valueSteps(path); len(p.keys) > 0 {
			s.places.protected = append(s.places.protected, p)
		}
	})
}

// protects matches loosely, since it only ever tightens.
func (p *places) protects(path string) bool {
	var buffer [maxSteps]string
	names, anchor := ident.Segments(buffer[:0], path)
	for i, name := range names {
		rest := names[i:]
		switch {
		case name == ".claude" && len(rest) > 2 && (rest[1] == "worktrees" || rest[1] == "plans"): // not settings
		case isEnvFile(name), startsInPlace(placesAnywhere, rest):
			return true
		case i == 0 && anchor != ident.Working && path[0] != '~' && startsInPlace(placesAtRoot, rest):
			return true
		}
	}
	return len(p.protected) > 0 && slices.ContainsFunc(p.protected, hashSteps(names, anchor).mayLieIn)
}

// startsInPlace also counts a hidden folder that holds a place, such as .github:
// moving a folder to that name would fill the place.
func startsInPlace(index map[string][][]string, names []string) bool {
	return slices.ContainsFunc(index[names[0]], func(place []string) bool {
		shared := min(len(place), len(names))
		return slices.Equal(place[:shared], names[:shared]) && (shared == len(place) || place[0][0] == '.')
	})
}

func isEnvFile(name string) bool {
	variant, ok := strings.CutPrefix(name, ".env.")
	return ok && !slices.Contains([]string{"example", "sample", "template", "dist"}, variant)
}

// mayLieIn reports whether p is place or below it, from whichever folder p starts.
func (p steps) mayLieIn(place steps) bool {
	for start := range place.keys {
		if rest := place.keys[start:]; len(rest) <= len(p.keys) && slices.Equal(rest, p.keys[:len(rest)]) {
			return true
		}
		if p.anchor == ident.Root {
			break
		}
	}
	return false
}
