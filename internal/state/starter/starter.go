// Package starter finds the host that started this process, behind any launchers such as npx or sh.
package starter

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxLaunchers bounds the walk up the processes.
const maxLaunchers = 32

// ErrNone says that no host is in sight, as for the first process of a container.
var ErrNone = errors.New("this process has no parent")

//go:embed launchers.txt
var launchersFile string

var lists = wordlist.Lazy[struct{ Launchers, Interpreters, Scripts, Suffixes wordlist.List }](launchersFile)

// process is what the system tells of one.
type process struct {
	id, parent int
	// started is in the system's own unit. It tells apart the processes that have had one id.
	started uint64
	// words is its command line, or at least its name.
	words []string
	// input and output are its standard streams, where the system tells.
	input, output stream
}

// stream names an open file. Both ends of a pipe have one name.
type stream struct {
	name   string
	isPipe bool
}

// Name returns a name for this run of the host. It is the same in all that the host starts, whatever
// their environments, and differs for any other process, even one that gets the host's id later.
func Name() (string, error) {
	host, err := find(os.Getpid(), inspect)
	if err != nil {
		return "", err
	}
	return host.name(), nil
}

func (p process) name() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d", scope(), p.started))
	return fmt.Sprintf("%d-%x", p.id, sum[:8])
}

func find(id int, inspect func(id int) (process, error)) (process, error) {
	child, err := inspect(id)
	if err != nil {
		return process{}, err
	}
	for range maxLaunchers {
		if child.parent == 0 {
			return process{}, ErrNone
		}
		parent, err := inspect(child.parent)
		switch {
		case err != nil:
			return process{}, err
		case parent.started > child.started: // Windows keeps the id of a parent that has ended
			return process{}, fmt.Errorf("process %d has ended", child.parent)
		case !parent.launches(child):
			return parent, nil
		}
		child = parent
	}
	return process{}, fmt.Errorf("more than %d launchers stand before this process", maxLaunchers)
}

// launches reports whether a process only stands between a host and its child.
func (p process) launches(child process) bool {
	switch {
	case p.input.name != "" && !p.input.isPipe: // no host talks to it
		return false
	case p.input.isPipe && p.input == child.input, p.output.isPipe && p.output == child.output:
		return true
	}
	return isLauncher(p.words)
}

func isLauncher(words []string) bool {
	if len(words) == 0 {
		return false
	}
	if title := strings.Fields(words[0]); len(title) > 1 && lists().Launchers.Has(title[0]) { // npm calls itself "npm exec ..."
		return true
	}
	at := slices.IndexFunc(words[1:], func(word string) bool { return word != "" && word[0] != '-' })
	if at < 0 { // such as a shell that a person types into
		return false
	}
	program := programName(words[0])
	if lists().Interpreters.Has(strings.TrimRight(program, "0123456789.")) {
		script := strings.ReplaceAll(words[1+at], `\`, "/")
		return lists().Launchers.Has(programName(script)) || lists().Scripts.Any(strings.HasSuffix, script)
	}
	return lists().Launchers.Has(program)
}

func programName(path string) string {
	name := strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
	for _, suffix := range lists().Suffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
