package docs_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// command is what a command's help says of it.
type command struct {
	flags       []string
	subcommands map[string]*command
}

var (
	listedFlag    = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)
	listedCommand = regexp.MustCompile(`(?m)^  ([\w-]+) `)
	namedFlag     = regexp.MustCompile(`(?:^|[\s\[|])(--[a-z][\w-]*)`)
	commandName   = regexp.MustCompile(`^[a-z][a-z|-]*$`)
	invocation    = regexp.MustCompile(`(?:^|[\s/])vouchgate (.*)`)
	commandEnd    = regexp.MustCompile(` (--|#|\||\|\||&&|>) .*`)
)

func readHelp(words ...string) *command {
	help := string(must(exec.Command("vouchgate", slices.Concat(words, []string{"--help"})...).Output()))
	c := &command{subcommands: map[string]*command{}}
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	for _, match := range listedFlag.FindAllStringSubmatch(flags, -1) {
		c.flags = append(c.flags, match[1])
	}
	_, names, _ := strings.Cut(help, "\nAvailable Commands:\n")
	names, _, _ = strings.Cut(names, "\n\n")
	for _, match := range listedCommand.FindAllStringSubmatch(names, -1) {
		c.subcommands[match[1]] = readHelp(slices.Concat(words, match[1:])...)
	}
	return c
}

// offers reports whether the command, or any below it, has the flag.
func (c *command) offers(flag string) bool {
	for _, sub := range c.subcommands {
		if sub.offers(flag) {
			return true
		}
	}
	return slices.Contains(c.flags, flag)
}

// check takes the words after the command's name.
func (c *command) check(line string) error {
	if first, rest, _ := strings.Cut(line, " "); len(c.subcommands) > 0 && commandName.MatchString(first) {
		for name := range strings.SplitSeq(first, "|") {
			if c.subcommands[name] == nil {
				return fmt.Errorf("there is no command %s", name)
			}
			if err := c.subcommands[name].check(rest); err != nil {
				return err
			}
		}
		return nil
	}
	for _, match := range namedFlag.FindAllStringSubmatch(commandEnd.ReplaceAllString(line, ""), -1) {
		if !c.offers(match[1]) {
			return fmt.Errorf("there is no flag %s", match[1])
		}
	}
	return nil
}

func TestCommandsAndFlagsExist(t *testing.T) {
	t.Parallel()
	root := readHelp()
	for _, p := range append(manual(), readPages("../sdk/*/README.md")...) {
		var mentions []string
		for _, span := range codeSpan.FindAllString(p.prose, -1) {
			span = strings.Join(strings.Fields(strings.NewReplacer("`", "", `\|`, "|").Replace(span)), " ")
			first, _, _ := strings.Cut(span, " ")
			if root.subcommands[first] != nil || strings.HasPrefix(first, "--") {
				span = "vouchgate " + span
			}
			mentions = append(mentions, span)
		}
		for _, b := range p.blocks {
			if b.language == "sh" || b.isSynopsis() {
				mentions = append(mentions, strings.Split(b.text, "\n")...)
			}
		}
		for _, mention := range mentions {
			if match := invocation.FindStringSubmatch(mention); match != nil {
				if err := root.check(match[1]); err != nil {
					t.Errorf("%s names `%s`, but %v", p.path, mention, err)
				}
			}
		}
	}
}

var synopsis = regexp.MustCompile(`^(vouchgate .*[A-Z]{3}.*\n)+$`)

// isSynopsis reports whether a block shows the forms of a command, with placeholders.
func (b block) isSynopsis() bool { return b.language == "" && synopsis.MatchString(b.text) }
