package sensitive

import (
	"path"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

func TestTheTableIsWellFormed(t *testing.T) {
	for names, paths := range wordlist.Entries(tableFile) {
		for name := range strings.FieldsSeq(strings.TrimPrefix(names, "not ")) {
			if kindNames[name] == 0 {
				t.Errorf("%q is no kind", name)
			}
		}
		for text := range strings.FieldsSeq(paths) {
			if _, err := path.Match(text, ""); err != nil || text != strings.ToLower(text) {
				t.Errorf("%q is no pattern in lower case", text)
			}
		}
	}
}

func TestMatching(t *testing.T) {
	for _, c := range []struct {
		name    string
		ask     func(Path, Kind) bool
		kinds   Kind
		yes, no string
	}{
		{"is", Path.Is, Credentials, `.env a/.ENV.local C:\a\.netrc ~/.gnupg/a/b a/tls-key.pem`, ".env/lib/a.py .environment ~/.ssh/config monkey.pem"},
		{
			"reaches", Path.Reaches, Protected, ".env/a .github /etc/hosts .claude/plans .claude/worktrees/a/.git/config",
			".env.example .github/funding.yml etc/a /usr library .claude/plans/a.md",
		},
		{
			"reaches", Path.Reaches, Agent, "opencode.json a/opencode.jsonc .opencode/plugins/a.js ~/.config/opencode/a .github/hooks/a.json " +
				".github/copilot/settings.json .github/mcp.json ~/.copilot/hooks/a.json",
			".opencode/plans/a.md src/opencode/a.ts src/hooks/a.ts .github/issue_template/a.md",
		},
		{"may expand to", Path.MayExpandTo, Protected, "~/.* .git/* .github/w*/a .ss[h]", "* src/*.go .github/*.png .cache/*"},
	} {
		for want, files := range map[bool]string{true: c.yes, false: c.no} {
			for file := range strings.FieldsSeq(files) {
				if c.ask(Split(file), c.kinds) != want {
					t.Errorf("%s %s: got %v", file, c.name, !want)
				}
			}
		}
	}
}
