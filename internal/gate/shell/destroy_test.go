package shell

import (
	"strings"
	"testing"
)

// What asks and what passes is tested in package gate.

func FuzzDestroy(f *testing.F) {
	for name, records := range dangers() {
		for _, d := range records {
			words := strings.NewReplacer("|", " ", ",", " ", "*", "x").Replace(d.when + " " + d.makes)
			f.Add(strings.TrimSuffix(name, "*") + " " + words + " '' - -- sh")
		}
		f.Add(name)
	}
	f.Add(`python3 -c "shutil.rmtree(p / '''a'); db.x.drop(; os.system('\\"; git push -f '' + :; docker exec psql`)
	f.Fuzz(func(t *testing.T, command string) {
		report := new(History).Analyze(command, "/w")
		byTool := new(History).AnalyzeTool("t", strings.Fields(command), []Argument{{Key: "sql", Text: command}, {Key: "path", Text: command}}, "/w")
		for _, action := range append(report.Actions, byTool.Actions...) {
			if (action.Op == Destroy) != (action.Loss != nil) {
				t.Fatalf("%q: %+v", command, action)
			}
			if action.Op == Destroy && (action.Target == "" || len(action.Target) > maxLossBytes+1 || action.Loss.Harm == "") {
				t.Errorf("%q: %+v", command, action)
			}
		}
	})
}

func TestEveryDangerHasAKnownHarmOrUse(t *testing.T) {
	for name, records := range dangers() {
		for _, d := range records {
			harms, follows := among(string(d.harm), "disk data resources deploy"), among(d.does, "sql code input carry login folders container stack mirror key")
			if harms == follows && d.makes == "" || d.when != strings.ToLower(d.when) {
				t.Errorf("%s: %+v", name, d)
			}
		}
	}
}

func TestLookingForDestructionCountsAsWork(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for _, command := range []string{
		"A_URL=" + long + "; " + strings.Repeat("dropdb a; ", 1000),
		"rm -r " + strings.Repeat("$A/* ", 20_000),
		"q='drop " + long + "'; " + strings.Repeat(`psql -c "$q"; `, 1000),
		"python3 -c '" + strings.Repeat("rmtree(", 30_000) + "'",
		strings.Repeat("ssh a ", 1000) + "ls; " + strings.Repeat("git branch -D a; ", 10_000),
	} {
		actions := new(History).Analyze(command, "/w").Actions
		if len(actions) == 0 || actions[len(actions)-1].Op != Opaque {
			t.Errorf("%.60s was followed to its end", command)
		}
	}
}
