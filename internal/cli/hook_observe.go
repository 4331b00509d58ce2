package cli

import (
	"io"
	"os"
	"regexp"

	"github.com/spf13/pflag"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

// readPastMistake finds the flags that set the mode, which may stand after a wrong one.
func (f *hookFlags) readPastMistake(args []string) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	flags.StringVar(&f.mode, "mode", f.mode, "")
	flags.StringVar(&f.policy, "policy", f.policy, "")
	_ = flags.Parse(args) // the first mistake is the one to report
}

// observing reports whether the user chose mode observe. It is asked after a failure,
// which may lie in the policy itself.
func (f *hookFlags) observing() bool {
	if f.mode != "" {
		return gate.Mode(f.mode) == gate.ModeObserve
	}
	if info, err := os.Stat(f.policy); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := os.ReadFile(f.policy)
	return err == nil && writtenMode(string(textfile.UTF8(data))) == gate.ModeObserve
}

// writtenMode returns the mode in a policy that may have a mistake elsewhere. If it does
// not even parse, its only key "mode" counts.
func writtenMode(policy string) gate.Mode {
	if root, err := tree.YAML(policy); err == nil {
		if section := root.Child("gate"); section != nil && section.Child("mode") != nil {
			return gate.Mode(section.Child("mode").Text)
		}
		return ""
	}
	uncommented := regexp.MustCompile(`#.*`).ReplaceAllString(policy, "")
	if modes := regexp.MustCompile(`\bmode["']?\s*:\s*["']?(\w+)`).FindAllStringSubmatch(uncommented, 2); len(modes) == 1 {
		return gate.Mode(modes[0][1])
	}
	return ""
}
