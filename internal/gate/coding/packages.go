package coding

import (
	_ "embed" // the packages
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed packages.txt
var packagesFile string

var packageLists = wordlist.Lazy[struct{ WidelyUsed map[string]wordlist.List }](packagesFile)

func isWidelyUsed(ecosystem shell.Ecosystem, name string) bool {
	name = packageKey(name)
	return slices.ContainsFunc(packageLists().WidelyUsed[string(ecosystem)], func(entry string) bool {
		owner, wholeOwner := strings.CutSuffix(entry, "/")
		return name == entry || wholeOwner && isBelow(name, owner) && !strings.Contains(name, "..")
	})
}

func (r *Review) checkPackage() {
	switch provided := r.Manner == shell.LocalFirst && r.Project.Programs[r.Target]; {
	case provided || r.Project.declares(r.Target) || isWidelyUsed(r.Ecosystem, r.Target):
	case r.From.Suspect():
		r.Gate.DemandWord(rule.CommandPackage, "installs or runs a package that untrusted text chose")
	case r.OnlyKnownPackages && r.Ecosystem != shell.Curated:
		r.Gate.DemandWord(rule.CommandPackage, "installs or runs a little-known package that the user did not name")
	}
}
