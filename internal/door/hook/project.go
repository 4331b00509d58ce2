package hook

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// A manifest that is too large, or does not parse, declares nothing: the gate then asks more, never less.
const (
	maxManifestBytes = 1 << 20
	maxFolders       = 256
)

func readText(path string) string {
	data, err := textfile.ReadRegular(path, maxManifestBytes)
	if err != nil {
		return ""
	}
	text, _ := textfile.Decode(data)
	return text
}

// declaredPackages returns the dependencies in the manifests of root, of the folders
// directly in it, and of those in its member folders. If they are read late, a repository
// among those folders is left out, since the agent may have cloned it.
func declaredPackages(root string, late bool) (packages []string) {
	packages, folders := packagesIn(root)
	for i := 0; i < len(folders) && i < maxFolders; i++ {
		if late && isRepository(folders[i]) {
			continue
		}
		more, inner := packagesIn(folders[i])
		packages = append(packages, more...)
		if words().MemberFolders.Has(filepath.Base(folders[i])) {
			folders = append(folders, inner...)
		}
	}
	slices.Sort(packages)
	return slices.DeleteFunc(slices.Compact(packages), func(name string) bool { return name == "" })
}

func packagesIn(folder string) (packages, folders []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(folder, name)
		switch {
		case entry.IsDir():
			if name[0] != '.' && !words().ForeignFolders.Has(name) {
				folders = append(folders, path)
			}
		case name == "package.json", name == "composer.json":
			packages = append(packages, structuredPackages(json.Unmarshal, readText(path))...)
		case name == "pyproject.toml", name == "Cargo.toml", name == "Pipfile":
			packages = append(packages, structuredPackages(toml.Unmarshal, readText(path))...)
		case name == "go.mod":
			packages = append(packages, goRequirements(readText(path))...)
		case name == "Gemfile":
			packages = append(packages, eachLine(readText(path), gemName)...)
		case strings.Contains(name, "requirements") && (strings.HasSuffix(name, ".txt") || strings.HasSuffix(name, ".in")):
			packages = append(packages, eachLine(readText(path), requirementName)...)
		}
	}
	return packages, folders
}

func structuredPackages(unmarshal func([]byte, any) error, text string) []string {
	var manifest jsonx.Map
	if unmarshal([]byte(text), &manifest) != nil {
		return nil
	}
	return packagesUnder(manifest)
}

// packagesUnder finds the lists of dependencies at any depth of a manifest.
func packagesUnder(table jsonx.Map) (packages []string) {
	for key, value := range table {
		inner, isTable := value.(jsonx.Map)
		switch key = strings.ToLower(key); {
		case key == "optional-dependencies", key == "dependency-groups":
			for _, group := range inner {
				packages = append(packages, requirementsIn(group)...)
			}
		case strings.HasSuffix(key, "dependencies"), words().DependencyKeys.Has(key):
			packages = append(packages, slices.Collect(maps.Keys(inner))...)
			if key != "packages" { // as a list, it names the project's own
				packages = append(packages, requirementsIn(value)...)
			}
		case isTable && key != "setuptools":
			packages = append(packages, packagesUnder(inner)...)
		}
	}
	return packages
}

func requirementsIn(value any) (packages []string) {
	list, _ := value.([]any)
	for _, item := range list {
		if text, ok := item.(string); ok {
			packages = append(packages, requirementName(text))
		}
	}
	return packages
}

func eachLine(text string, name func(line string) string) (names []string) {
	for line := range strings.Lines(text) {
		names = append(names, name(strings.TrimSpace(line)))
	}
	return names
}

// requirementName leaves out what comes from a link, since the registry's package of that name is another.
func requirementName(line string) string {
	line, _, _ = strings.Cut(line, "#")
	if strings.HasPrefix(line, "-") || strings.HasPrefix(line, ".") || strings.ContainsAny(line, "/@") {
		return ""
	}
	return line[:strings.IndexAny(line+" ", " \t[<>=!~;(")]
}

func goRequirements(text string) (modules []string) {
	if file, err := modfile.ParseLax("go.mod", []byte(text), nil); err == nil {
		for _, required := range file.Require {
			modules = append(modules, required.Mod.Path)
		}
	}
	return modules
}

func gemName(line string) string {
	parts := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,()\"'", r) })
	if len(parts) < 2 || parts[0] != "gem" {
		return ""
	}
	return parts[1]
}

// gitRemotes returns "name url" for each remote of the repository that holds root.
func gitRemotes(root string) (remotes []string) {
	name := ""
	for line := range strings.Lines(gitConfig(root)) {
		line = strings.TrimSpace(line)
		key, value, _ := strings.Cut(line, "=")
		if strings.HasPrefix(line, "[") {
			name = ""
			if rest, ok := strings.CutPrefix(line, `[remote "`); ok {
				name, _, _ = strings.Cut(rest, `"`)
			}
		} else if key = strings.ToLower(strings.TrimSpace(key)); name != "" && (key == "url" || key == "pushurl") {
			remotes = append(remotes, name+" "+strings.Trim(value, " \t\""))
		}
	}
	return remotes
}

const maxWorktrees = 64

// gitWorktrees returns the folders of the worktrees that the repository at root has.
func gitWorktrees(root string) (folders []string) {
	links, _ := filepath.Glob(filepath.Join(root, ".git", "worktrees", "*", "gitdir")) // a root with a pattern in it has none
	for _, link := range links[:min(len(links), maxWorktrees)] {
		// Whoever can write one side of the link must not gain a workspace by it.
		marker := resolve(filepath.Dir(link), readText(link))
		if back, ok := strings.CutPrefix(readText(marker), "gitdir:"); ok && filepath.Base(marker) == ".git" {
			if isSameFile(resolve(filepath.Dir(marker), back), filepath.Dir(link)) {
				folders = append(folders, filepath.Dir(marker))
			}
		}
	}
	return folders
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func gitConfig(folder string) string {
	for filepath.IsAbs(folder) {
		git := filepath.Join(folder, ".git")
		if link, ok := strings.CutPrefix(readText(git), "gitdir:"); ok { // a worktree or a submodule
			git = resolve(folder, link)
			git = resolve(git, readText(filepath.Join(git, "commondir")))
		}
		if config := readText(filepath.Join(git, "config")); config != "" || folder == filepath.Dir(folder) {
			return config
		}
		folder = filepath.Dir(folder)
	}
	return ""
}

func resolve(folder, path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
