package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// runners gives a command that runs each kind of written file.
var runners = map[string]string{
	"a.sh": "sh a.sh", "a.py": "python a.py", "a.js": "node a.js", "a.rb": "ruby a.rb", "a.php": "php a.php", "a.go": "go run a.go",
	"Makefile": "make", "justfile": "just", "package.json": "npm install", "a.diff": "git apply a.diff; sh b",
}

func afterWriting(file, text string) *History {
	h := new(History)
	h.Keep(h.AnalyzeEdits([]Edit{{File: file, New: text, Whole: true}}, "/w"))
	return h
}

func isOpaque(report Report) bool {
	return slices.ContainsFunc(report.Actions, func(action Action) bool { return action.Op == Opaque })
}

func FuzzWritten(f *testing.F) {
	for _, seed := range []string{
		"a: b\n\t$(X) $(shell c) {{d}}\nX = $(X)", `{"prepare": "npm i"}`, "--- a\n+++ b\n@@\n+c\n-d\n", "#!",
		"def f(a):\n  return os.system(f'{a} b')\nx, y = open(p).read()['A']", "fetch(`${a}`, {body: process.env}).then(eval)", "sed -i s/a/b/ a.sh; mv . b",
	} {
		f.Add(seed, "a")
	}
	f.Fuzz(func(t *testing.T, text, old string) {
		for file, command := range runners {
			h := afterWriting(file, text)
			h.Keep(h.AnalyzeEdits([]Edit{{File: file, Old: old, New: text}}, "/w"))
			h.Learn(command, "/w", false)
			for _, action := range h.Analyze(command, "/w").Actions {
				if action.Op == Opaque && action.Name == "" {
					t.Errorf("%q in %s is opaque for no reason", text, file)
				}
			}
		}
	})
}

func TestWrittenFilesCostBoundedTime(t *testing.T) {
	for _, piece := range []string{"(", "'", "a.", "a = ", "x = x + x\n", "$(", "a: a\n", `"a":"`, "f'{", "`${", "a/", "post(a)\n", "def a(", "return ", "sh a.sh x\n", "A += $(A)\n"} {
		for file, command := range runners {
			h, start := afterWriting(file, strings.Repeat(piece, (maxDraftBytes-partCost)/len(piece))), time.Now()
			if h.Analyze(command, "/w"); time.Since(start) > 5*time.Second {
				t.Errorf("%q in %s took %v", piece, file, time.Since(start))
			}
		}
	}
}

func TestAWrittenFileIsRememberedUpToItsLimit(t *testing.T) {
	for size, lost := range map[int]bool{maxDraftBytes - partCost: false, maxDraftBytes - partCost + 1: true} {
		if got := isOpaque(afterWriting("a.sh", strings.Repeat("#", size)).Analyze("sh a.sh", "/w")); got != lost {
			t.Errorf("a script of %d bytes is opaque: %v", size, got)
		}
	}
}

func TestWrittenFilesAreRememberedUpToTheirLimits(t *testing.T) {
	for count, size := range map[int]int{maxWrittenBytes / maxDraftBytes: maxDraftBytes - partCost, maxWrittenFiles: 1} {
		h := new(History)
		for i := range count + 1 {
			h.Keep(h.AnalyzeEdits([]Edit{{File: fmt.Sprint(i), New: strings.Repeat("#", size), Whole: true}}, "/w"))
		}
		if isOpaque(h.Analyze(fmt.Sprint("sh ", count-1), "/w")) || !isOpaque(h.Analyze(fmt.Sprint("sh ", count), "/w")) {
			t.Errorf("the limit is not at %d files of %d bytes", count, size)
		}
	}
}

func TestSourceCodeIsFollowedUpToItsDepth(t *testing.T) {
	for depth, opaque := range map[int]bool{maxBrackets: false, maxBrackets + 1: true} {
		if got := isOpaque(afterWriting("a.py", strings.Repeat("(", depth-1)+"a").Analyze("python a.py", "/w")); got != opaque {
			t.Errorf("%d levels are opaque: %v", depth, got)
		}
	}
}
