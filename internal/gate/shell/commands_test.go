package shell

import (
	"fmt"
	"strings"
	"testing"
)

func TestCommandsAreSpelledAsWritten(t *testing.T) {
	for text, want := range map[string]string{
		`A=1 c'a't "$HOME/a b" >out <in # note`: `[{["A=1" "cat" "$HOME/a b"] ["in"]}]`,
		"a $(b c)/d | e <<E\nf\nE":              `[{["a" "*/d"] []} {["b" "c"] []} {["e"] ["f\n\n"]}]`,
		`type C:\app\my\ file ${F:-a}`:          `[{["type" "C:\\app\\my file" "$F:a"] []}]`,
		"for f in a; do export b=$f; done":      `[{["for" "a"] []} {["export" "b=$f"] []}]`,
		`if run("a; b", env): f(env) # c(d)`:    `[{["if" "run"] []} {["a; b" "env"] []} {[":" "f"] []} {[] []}]`,
		`echo 'open`:                            `[{["echo" "open"] []}]`,
	} {
		if got := fmt.Sprintf("%q", Commands(text)); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestATextTooLongToParseIsStillRead(t *testing.T) {
	commands := Commands(strings.Repeat("(", maxCommandBytes) + "cat a")
	if got := fmt.Sprintf("%q", commands); got != `[{["cat" "a"] []}]` {
		t.Errorf("got %.100s", got)
	}
}

func FuzzCommands(f *testing.F) {
	f.Add("a \"b $(c)\" <<<d\nf(x, 'y') # z")
	f.Add("\\\n'' <")
	f.Fuzz(func(t *testing.T, text string) {
		if commands := Commands(text); len(commands) > len(text) {
			t.Errorf("%d commands in %d bytes", len(commands), len(text))
		}
	})
}
