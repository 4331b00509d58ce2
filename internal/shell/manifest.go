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

// Dependencies returns the packages that a piece of a file lists, if the file is a manifest.
func Dependencies(file, text string) (names []string) {
	name := path.Base(file)
	if strings.Contains(name, "requirements") && strings.HasSuffix(name, ".txt") {
		name = "requirements.txt"
	}
	if !among(name, "requirements.txt package.json composer.json pyproject.toml Cargo.toml Pipfile go.mod Gemfile") {
		return nil
	}
	for _, match := range dependencyPatterns()[name].FindAllStringSubmatch(text, -1) {
		found := strings.Join(match[1:], "")
		if !strings.HasSuffix(found, "version") && !among(found, "node php python requires-python edition resolver port") {
			names = append(names, found)
		}
	}
	return names
}

// listDependencies counts adding a package to a manifest as installing it.
func (a *analysis) listDependencies(file, added string) {
	for _, name := range Dependencies(file, added) {
		a.add(Action{Op: Install, Target: name})
	}
}
