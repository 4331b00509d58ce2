package shell

import (
	"slices"
	"strings"
	"testing"
)

func targets(command string, op Op) (found []string) {
	for _, action := range new(History).Analyze(command, "/w").Actions {
		if action.Op == op {
			found = append(found, action.Target)
		}
	}
	return found
}

func TestWritesAreFoundWhereTheyHappen(t *testing.T) {
	for command, want := range map[string]string{
		"(cd a; touch x); touch y":        "/w/a/x /w/y",
		`d=~/a; echo >"$d"/b 2>&1`:        "~/a/b",
		`tou"ch" $'\x61' b\c {d,e}`:       "/w/a /w/bc /w/d /w/e",
		"cp -t /o a.c":                    "/o/a.c",
		"touch ~/../x":                    "~/../x",
		`sudo -u me sh -c 'tee "$1"' _ a`: "/w/a",
		"[[ $(touch a) ]]":                "/w/a",
		"a=x; b=$a/1; touch $b/2 $b/3 $b": "/w/x/1/2 /w/x/1/3 /w/x/1",
		"never() { touch a; }":            "/w/a",
		"echo 'touch a'; cat a":           "",
	} {
		if got := targets(command, Write); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s writes %q, want %s", command, got, want)
		}
	}
}

func TestLimitsEndInOpaque(t *testing.T) {
	for _, command := range []string{
		strings.Repeat("a", maxCommandBytes+1),
		strings.Repeat("(", maxCommandBytes),
		"a=xx;" + strings.Repeat("a=$a$a;", 60),
		strings.Repeat("for a in 1 2 3 4 5 6 7 8; do ", 20) + ":" + strings.Repeat("; done", 20),
		"touch " + strings.Repeat("{a,b}", 40),
		strings.Repeat("sudo ", 99) + "ls",
		"x=~/.profile; false && x=a; touch $x",
	} {
		if len(targets(command, Opaque)) == 0 {
			t.Errorf("%.60s was taken as understood", command)
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	for name := range programs() {
		f.Add(name)
		f.Add(name + " '' -")
		f.Add("a | " + name + " run -c x @y:z -- $1 > b")
	}
	f.Fuzz(func(t *testing.T, command string) {
		for _, action := range new(History).Analyze(command, "/w").Actions {
			if action.Op == Opaque && action.Name == "" {
				t.Errorf("%q is opaque for no reason", command)
			}
		}
	})
}

func TestWhatIsRepeatedCountsAsWork(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for _, command := range []string{
		strings.Repeat("cd a-folder; ", 10_000),
		"cd " + long + "; touch " + strings.Repeat("a ", 1000),
		"git " + strings.Repeat("-C a-folder ", 10_000) + "status",
		"env " + strings.Repeat("-C a-folder ", 10_000) + "ls",
		"x=" + long + "; " + strings.Repeat(`tool "$x"; `, 1000),
		"for i in " + strings.Repeat("a ", 1000) + "; do " + long + "=1; done",
		"echo " + long + " | { " + strings.Repeat("patch; ", 1000) + "}",
	} {
		actions := new(History).Analyze(command, "/w").Actions
		if len(actions) == 0 || actions[len(actions)-1].Op != Opaque {
			t.Errorf("%.60s was followed to its end", command)
		}
	}
}

func TestLargeHonestCommandsAreUnderstood(t *testing.T) {
	lines := strings.Repeat("print('a line of a file')\n", 9000)
	for _, command := range []string{
		"cat > a.py <<'END'\n" + lines + "END\npython3 a.py",
		"bash -c \"python3 - <<'END'\n" + lines + "END\"",
		"cd /home/someone/work/a-project/packages/web && rm " + strings.Repeat("src/components/forms/Button.test.tsx ", 5000),
		"for a in " + strings.Repeat("x ", 40) + "; do for b in " + strings.Repeat("y ", 40) + "; do mkdir -p out/$a; cp src/$b.c out/$a/; done; done",
		"cat <<'END'\n" + lines + "END\n" + strings.Repeat("echo done; ", 2000),
		strings.Repeat("cd web && npm test && cd .. && ", 500) + "ls",
	} {
		if found := targets(command, Opaque); len(found) > 0 {
			t.Errorf("%.60s was not understood", command)
		}
	}
}

func TestEveryProgramHasAFunction(t *testing.T) {
	for name, p := range programs() {
		if p.does == nil {
			t.Errorf("programs.txt gives %s a function that programs.go lacks", name)
		}
	}
}

func TestAGitSettingMayEndInAPath(t *testing.T) {
	if found := targets("git config --global include.a/b x", Power); len(found) != 1 {
		t.Errorf("got %q, want one lasting change", found)
	}
}
