package cli

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
)

func helpOf(t *testing.T, command ...string) string {
	t.Helper()
	var out strings.Builder
	root := newRootCommand(streams{out: &out, err: &out})
	root.SetArgs(append(command, "--help"))
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryHelpFileIsShownByItsCommand(t *testing.T) {
	files, err := helpFiles.ReadDir("help")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		text, _ := helpFiles.ReadFile("help/" + file.Name())
		shown := helpOf(t, strings.Split(strings.TrimSuffix(file.Name(), ".txt"), "-")[1:]...)
		for paragraph := range strings.SplitSeq(string(text), "\n\n") {
			if !strings.Contains(shown, paragraph) {
				t.Errorf("%s: the help lacks %q", file.Name(), paragraph)
			}
		}
	}
}

func TestHelpNamesEveryHost(t *testing.T) {
	for _, command := range []string{"install", "uninstall"} {
		if want := strings.Join(hosts.Names(), ", "); !strings.Contains(helpOf(t, command), want) {
			t.Errorf("the help of %s does not list %s", command, want)
		}
	}
}
