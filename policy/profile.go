package policy

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
)

//go:embed profiles/*.yaml
var profileFiles embed.FS

// Profiles returns the names of the built-in profiles, sorted. A profile is a
// reviewed policy for the tools of one MCP server or coding agent.
func Profiles() []string {
	files, _ := profileFiles.ReadDir("profiles") // embedded
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	slices.Sort(names)
	return names
}

// UseProfiles adds the tools of built-in profiles to p. An entry that p already
// has wins. After an error, p is unchanged.
func (p *Policy) UseProfiles(names ...string) error {
	if len(names) == 0 {
		return nil
	}
	tools, owners := map[string]gate.ToolPolicy{}, map[string]string{}
	links, packages := p.Gate.FetchLinks, p.Gate.Packages
	for _, name := range names {
		profile, err := loadProfile(name)
		if err != nil {
			return err
		}
		links, packages = cmp.Or(links, profile.Gate.FetchLinks), cmp.Or(packages, profile.Gate.Packages)
		for _, tool := range slices.Sorted(maps.Keys(profile.Gate.Tools)) {
			if owner := cmp.Or(owners[tool], name); owner != name {
				return fmt.Errorf("profiles %q and %q both describe the tool %q: keep the one for your server", owner, name, tool)
			}
			tools[tool], owners[tool] = profile.Gate.Tools[tool], name
		}
	}
	maps.Copy(tools, p.Gate.Tools)
	p.Gate.Tools, p.Gate.FetchLinks, p.Gate.Packages = tools, links, packages
	return nil
}

func loadProfile(name string) (*Policy, error) {
	data, err := profileFiles.ReadFile("profiles/" + name + ".yaml")
	if err != nil {
		known := Profiles()
		return nil, fmt.Errorf("unknown profile %s%s", quote(name), cmp.Or(didYouMean(name, known), ": use one of "+strings.Join(known, ", ")))
	}
	root, err := profileSyntax(data)
	if err != nil {
		return nil, fmt.Errorf("profile %s:%w", name, err)
	}
	return fromSyntax(root, "", nil)
}
