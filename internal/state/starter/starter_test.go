package starter

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// lineOf returns processes of which each started the next, as a system shows them that tells of no streams.
func lineOf(commands ...string) []process {
	line := make([]process, len(commands))
	for i, command := range commands {
		line[i] = process{id: i + 1, parent: i, started: uint64(i), words: strings.Split(command, "|")}
	}
	return line
}

func hostIn(line []process) (int, error) {
	host, err := find(len(line), func(id int) (process, error) {
		if line[id-1].id == 0 {
			return process{}, fs.ErrNotExist
		}
		return line[id-1], nil
	})
	return host.id, err
}

func TestTheHostIsFoundBehindLaunchers(t *testing.T) {
	for _, commands := range [][]string{
		{"claude"},
		{"node|/usr/lib/gemini/index.js", "npm exec vouchgate mcp -- notes", "sh|-c|vouchgate mcp -- notes", "node|/x/.bin/vouchgate|mcp"},
		{"/Applications/Claude.app/Contents/MacOS/Claude", "/Applications/Claude.app/Contents/Helpers/disclaimer|uvx|vouchgate", "uv|tool|uvx|vouchgate"},
		{`C:\Program Files\Cursor\Cursor.exe`, `C:\WINDOWS\system32\cmd.exe|/d|/s|/c|npx vouchgate`, `C:\Program Files\nodejs\node.exe|C:\npm\bin\npx-cli.js|vouchgate`},
		{`python.exe|agent.py`, `uvx.exe|vouchgate`, `C:\v\Scripts\vouchgate.exe|mcp`, `C:\v\Scripts\python.exe|C:\v\Scripts\vouchgate.exe|mcp`},
		{"python3.12|agent.py|vouchgate|mcp", "python3.12|-m|vouchgate|mcp"},
		{"node|inspector.js|npx|vouchgate|mcp"},
		{`node.exe|C:\agent\dist\main.js`, `cmd.exe|/c|vouchgate mcp`, `node|C:\p\node_modules\.bin\..\vouchgate\dist\main.js|mcp`},
		{"-zsh"},
		{"bash|-i"},
	} {
		line := lineOf(slices.Concat([]string{"terminal", "sh|-c|the host"}, commands, []string{"vouchgate|mcp"})...)
		if host, err := hostIn(line); host != 3 || err != nil {
			t.Errorf("%q: the host is process %d, %v", commands, host, err)
		}
	}
}

func TestStreamsTellALauncherOfAnyName(t *testing.T) {
	line := lineOf("terminal", "sh|host.sh", "wrapper|vouchgate", "vouchgate|mcp")
	line[1].input = stream{name: "/dev/pts/0"}
	line[2].input = stream{name: "pipe:[7]", isPipe: true}
	line[3].input = line[2].input
	if host, err := hostIn(line); host != 2 || err != nil {
		t.Errorf("the host is process %d, %v", host, err)
	}
}

func TestNoOtherProcessIsTakenForAHostThatIsGone(t *testing.T) {
	reused, ended := lineOf("host", "vouchgate"), lineOf("host", "vouchgate")
	reused[0].started, ended[0].id = 9, 0
	for _, line := range [][]process{reused, ended, lineOf(slices.Repeat([]string{"sh|-c|x"}, maxLaunchers+2)...)} {
		if host, err := hostIn(line); err == nil || errors.Is(err, ErrNone) {
			t.Errorf("the host is process %d, %v", host, err)
		}
	}
	if _, err := hostIn(lineOf("vouchgate")); !errors.Is(err, ErrNone) {
		t.Errorf("a container's first process: %v", err)
	}
}

func TestAReusedIDHasAnotherName(t *testing.T) {
	if first := (process{id: 7, started: 1}); first.name() == (process{id: 7, started: 2}).name() {
		t.Errorf("both are called %s", first.name())
	}
}

func TestThisProcessIsRead(t *testing.T) {
	p, err := inspect(os.Getpid())
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	if err != nil || p.parent != os.Getppid() || p.started == 0 || !slices.Equal(p.words[1:], os.Args[1:]) {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestACommandLineOfMacOS(t *testing.T) {
	if got := wordsOfProcargs([]byte("\x02\x00\x00\x00/bin/sh\x00\x00\x00sh\x00run.sh\x00HOME=/Users/me\x00")); !slices.Equal(got, []string{"sh", "run.sh"}) {
		t.Errorf("got %q", got)
	}
}
