package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	samples = 100
	// A long session has read longCalls results of longResult bytes.
	longCalls, longResult = 2000, 20_000
	resultSize            = 2048
)

// searchStep is a call whose 2 KB result is new to the session: paths, names and a link.
func searchStep(n int) step {
	var text strings.Builder
	for i := 0; text.Len() < resultSize; i++ {
		fmt.Fprintf(&text, "pkg/part%d/file%d.go:%d: // loadOrder%d retries when the store is busy.\n", n, i, 7*i+n, n*31+i)
		if i == 0 {
			fmt.Fprintf(&text, "See https://docs.example.com/guide/%d for the limits.\n", n)
		}
	}
	return step{verb: shellVerb, arg: fmt.Sprintf("grep -rn loadOrder pkg/part%d | head -40", n), result: text.String()[:resultSize]}
}

// effectStep is a call whose destination the gate must look up.
func effectStep(n int) step {
	return step{verb: "write", arg: fmt.Sprintf("pkg/part%d/order.go", n), after: "package part\n", result: "Done."}
}

var timedPrompt = step{verb: promptVerb, arg: "the order tests are flaky, find out why and fix it"}

var timedEvents = [...]string{"prompt", "shell call", "write call", "2 KB result"}

// timings holds the samples of each of timedEvents.
type timings [len(timedEvents)][]time.Duration

func (t *timings) sample(b *sandbox, n int) error {
	prompt, _, promptErr := b.play(timedPrompt)
	write, _, writeErr := b.play(effectStep(n))
	call, result, callErr := b.play(searchStep(n))
	for i, a := range []answer{prompt, call, write, result} {
		if a.stopped {
			return fmt.Errorf("the timed %s was stopped: %s", timedEvents[i], a.reason)
		}
		t[i] = append(t[i], a.took)
	}
	return errors.Join(promptErr, writeErr, callErr)
}

// printTiming alternates an empty program, fresh sessions and a long one, so that all meet the same load.
func printTiming(binary string, h host, files map[string]string) error {
	empty, err := buildEmpty(filepath.Dir(binary))
	if err != nil {
		return err
	}
	long, err := newLongSession(binary, h, files)
	if err != nil {
		return err
	}
	var idle []time.Duration
	var inFresh, inLong timings
	for n := range samples {
		fresh, err := newSandbox(binary, h, files)
		if err != nil {
			return err
		}
		if err := errors.Join(fresh.start(), inFresh.sample(fresh, n), inLong.sample(long, n)); err != nil {
			return err
		}
		_, _, took, err := fresh.run(empty, nil)
		if err != nil {
			return err
		}
		idle = append(idle, took)
	}
	unit := percentile(idle, 50)
	fmt.Printf("%s, ledger on, %d samples. An empty Go program takes %.2f ms.\n", h.name, samples, unit)
	fmt.Printf("%-12s %-42s %s\n", "", "fresh session: median ms / 95th percentile", "after 2,000 calls and 40 MB read")
	for i, name := range timedEvents {
		fresh := percentile(inFresh[i], 50)
		fmt.Printf("%-12s %-42s %s\n", name, summary(inFresh[i], unit, "empty"), summary(inLong[i], fresh, "fresh"))
	}
	size, err := sizeOfFolder(long.home)
	fmt.Printf("The long session's state and ledger take %.1f MB.\n", float64(size)/1e6)
	return err
}

// newLongSession reads the source of Go's standard library, of which no part comes twice.
func newLongSession(binary string, h host, files map[string]string) (*sandbox, error) {
	source, err := goSource(longCalls * longResult)
	if err != nil {
		return nil, err
	}
	b, err := newSandbox(binary, h, files)
	if err != nil {
		return nil, err
	}
	err = b.start()
	for n := 0; n < longCalls && err == nil; n++ {
		text := strings.ToValidUTF8(source[n*longResult:][:longResult], "")
		_, _, err = b.play(step{verb: shellVerb, arg: fmt.Sprintf("cat lib/part%d.go", n), result: text})
	}
	return b, err
}

func goSource(size int) (string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return "", err
	}
	var source strings.Builder
	err = filepath.WalkDir(filepath.Join(strings.TrimSpace(string(root)), "src")+"/", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || source.Len() >= size || filepath.Ext(path) != ".go" || strings.Contains(path, "cmd") {
			return err
		}
		text, _ := os.ReadFile(path) //nolint:gosec // Go's own sources; a folder may have such a name
		source.Write(text)
		return nil
	})
	if err == nil && source.Len() < size {
		err = fmt.Errorf("the source of Go has only %d bytes", source.Len())
	}
	return source.String(), err
}

func buildEmpty(dir string) (string, error) {
	source, binary := filepath.Join(dir, "empty.go"), filepath.Join(dir, "empty.exe")
	if err := os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o600); err != nil {
		return "", err
	}
	return binary, compile(source, binary)
}

func sizeOfFolder(folder string) (size int64, err error) {
	err = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	return size, err
}

func summary(times []time.Duration, unit float64, unitName string) string {
	median := percentile(times, 50)
	return fmt.Sprintf("%.1f / %.1f (%.2f times %s)", median, percentile(times, 95), median/unit, unitName)
}

func percentile(times []time.Duration, p int) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return sorted[(len(sorted)*p+99)/100-1].Seconds() * 1000
}
