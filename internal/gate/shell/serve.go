package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// serve notes a file server that offers the home folder or credentials to other machines.
func (c *call) serve() {
	starter, listed := signs().ServesWith[c.name]
	if !signs().Servers.Has(c.name) && (!listed || !hasArgument(c.args, strings.Join(starter, " "))) {
		return
	}
	if slices.ContainsFunc(c.args, isLoopback) {
		return
	}
	folders := optionValues(c.args, signs().ServedOptions)
	for _, arg := range c.args {
		if arg.text != "" && strings.ContainsAny(arg.text[:1], "~/.") {
			folders = append(folders, arg)
		}
	}
	if len(folders) == 0 {
		folders = []value{literal(".")}
	}
	for _, name := range folders {
		if folder, known := c.place(name); known && holdsPrivateFiles(folder) {
			c.add(Action{Op: Power, Target: c.source, Manner: Served, Name: path.Base(folder)})
			return
		}
	}
}

func isLoopback(arg value) bool {
	host := hostPart(arg.text[strings.IndexByte(arg.text, '=')+1:])
	return host == "localhost" || strings.HasPrefix(host, "127.0.0.") || strings.HasSuffix(arg.text, "::1")
}

// holdsPrivateFiles holds for a home folder, what lies above it, and the places of credentials.
func holdsPrivateFiles(folder string) bool {
	isHome := among(folder, "~ /root") || among(path.Dir(folder), "/home /Users")
	isAbove := among(folder, "/ /home /Users /etc") || strings.HasPrefix(folder, "~/..")
	return isHome || isAbove || strings.HasSuffix(folder, "/.config") || sensitive.HoldsCredentials(folder) || sensitive.Split(folder).Is(sensitive.Access)
}
