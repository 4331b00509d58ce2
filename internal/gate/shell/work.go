package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Work is counted in bytes. Whatever a command can repeat is paid for each time.
const (
	maxWork = 16 << 20
	// stepCost is for each command, word and action.
	stepCost = 128
	// partCost is for each part of a word, each step of a path, and each file behind a value.
	partCost = 32
	// parsingCost is for each byte that is parsed or searched by pattern.
	parsingCost = 8
)

// tooMuch is what an analysis panics with at a limit, so that no loop can go on past it.
type tooMuch struct{ source, why string }

// follow runs an analysis that starts in dir, and ends it with an [Opaque] action if it passes a limit.
func (h *History) follow(dir string, analyse func(*analysis)) (report Report) {
	dir = Resolve("", dir)
	a := &analysis{
		Report: Report{left: newHistory()}, earlier: h, root: dir, dir: dir,
		variables: map[string]value{}, functions: map[string]*syntax.Stmt{}, called: map[string]bool{},
		inHand: map[string]bool{}, loaded: map[string]*draft{},
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case tooMuch:
			a.Actions = append(a.Actions, Action{Op: Opaque, Target: cause.source, Name: cause.why, Dir: a.dir})
		default:
			panic(cause)
		}
		report = a.Report
	}()
	analyse(a)
	return report
}

// spend does not return once a limit is passed.
func (a *analysis) spend(cost int) {
	if a.work += cost; a.work > maxWork {
		panic(tooMuch{a.source, fmt.Sprintf("it expands to more than %d MiB", maxWork>>20)})
	}
	if a.nesting > maxNesting {
		panic(tooMuch{a.source, fmt.Sprintf("it is nested more than %d levels deep", maxNesting)})
	}
}

// cost is what it takes to merge or check the files and downloads behind some data.
func (f Flow) cost() (cost int) {
	for _, list := range [][]string{f.Files, f.Downloads} {
		for _, name := range list {
			cost += partCost + len(name)
		}
	}
	return cost
}

// cost is what it takes to decide an action.
func (action *Action) cost() int {
	cost := stepCost + len(action.Name) + len(action.Cues) + action.Flow.cost()
	switch action.Op {
	case Read: // it is not decided
	case Opaque, Power, Guard, Answer: // the target is a statement, which is only compared
		cost += min(len(action.Target), maxCommandBytes)
	default:
		cost += parsingCost/2*len(action.Target) + partCost*strings.Count(action.Target, "/")
	}
	for _, text := range action.Sent {
		cost += stepCost + parsingCost*len(text)
	}
	return cost
}
