package shell

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// dependencyPatterns find a package's name in a line or two of each kind of manifest.
var dependencyPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	toml := regexp.MustCompile(`(?m)^\s*([\w-]+) *= *(?:"[\^~=>]*[\d*]|\{ *(?:version|git))|"([\w.-]+)(?:\[[\w,-]*\])? *[=>~]=`)
	json := regexp.MustCompile(`"([@\w./-]+)" *: *"(?:[\^~>=]*\d|\*"|latest")`)
	return map[string]*regexp.Regexp{
		"requirements.txt": regexp.MustCompile(`(?m)^([A-Za-z][\w.-]*) *(?:$|[\r\[=<>~!;@#])`),
		"package.json":     json, "composer.json": json, "pyproject.toml": toml, "Cargo.toml": toml, "Pipfile": toml,
		"go.mod":  regexp.MustCompile(`([\w.-]+\.\w+/\S+) v\d`),
		"Gemfile": regexp.MustCompile(`gem[ (]["']([\w-]+)`),
	}
})

var manifests = map[string]Ecosystem{
	"requirements.txt": "python", "pyproject.toml": "python", "Pipfile": "python",
	"package.json": "node", "Cargo.toml": "rust", "go.mod": "go", "Gemfile": "ruby", "composer.json": "other",
}

// manifestName returns the name under which a file's kind of manifest is listed.
func manifestName(file string) string {
	const longestName = 255
	name := path.Base(file[max(0, len(file)-longestName):])
	if strings.Contains(name, "requirements") && strings.HasSuffix(name, ".txt") {
		return "requirements.txt"
	}
	return name
}

// Dependencies returns an [Install] for each package that a piece of a file lists, if
// the file is a manifest.
func Dependencies(file, text string) (installs []Action) {
	name := manifestName(file)
	ecosystem, isManifest := manifests[name]
	if !isManifest {
		return nil
	}
	for _, match := range dependencyPatterns()[name].FindAllStringSubmatch(text, -1) {
		found := strings.Join(match[1:], "")
		if !strings.HasSuffix(found, "version") && !lists().NotPackages.Has(found) {
			installs = append(installs, Action{Op: Install, Ecosystem: ecosystem, Target: found})
		}
	}
	return installs
}

// listDependencies counts adding a package to a manifest as installing it.
func (a *analysis) listDependencies(file, added string) {
	if _, isManifest := manifests[manifestName(file)]; isManifest {
		a.spend(parsingCost * len(added))
	}
	for _, install := range Dependencies(file, added) {
		a.add(install)
	}
}

// update notes a change to a file that must exist.
func (a *analysis) update(name value) string {
	before := len(a.Actions)
	file, _ := a.change(Write, name, Flow{})
	if last := len(a.Actions) - 1; last >= before && a.Actions[last].Op == Write {
		a.Actions[last].Manner = InPlace
	}
	return file
}
