package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	samples     = 60
	longSession = 1000
	resultSize  = 2048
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

var timedPrompt = step{verb: promptVerb, arg: "the order tests are flaky, find out why and fix it"}

// timings holds the samples of --version, a prompt, a call and a result.
type timings [4][]time.Duration

func (t *timings) sample(b *sandbox, n int) error {
	_, _, version, versionErr := b.run(nil, "--version")
	prompt, _, promptErr := b.play(timedPrompt)
	call, result, callErr := b.play(searchStep(n))
	if prompt.stopped || call.stopped || result.stopped {
		return fmt.Errorf("a timed event was stopped: %s%s%s", prompt.reason, call.reason, result.reason)
	}
	for i, took := range []time.Duration{version, prompt.took, call.took, result.took} {
		t[i] = append(t[i], took)
	}
	return errors.Join(versionErr, promptErr, callErr)
}

// printTiming alternates fresh and long sessions, so that both meet the same load.
func printTiming(binary string, h host, files map[string]string) error {
	long, err := newSandbox(binary, h, files)
	if err != nil {
		return err
	}
	if _, _, err := long.play(timedPrompt); err != nil {
		return err
	}
	for n := range longSession {
		if _, _, err := long.play(searchStep(n)); err != nil {
			return err
		}
	}
	var inFresh, inLong timings
	for n := range samples {
		fresh, err := newSandbox(binary, h, files)
		if err != nil {
			return err
		}
		if err := errors.Join(inFresh.sample(fresh, n), inLong.sample(long, longSession+n)); err != nil {
			return err
		}
	}
	fmt.Printf("%s, ledger on, %d samples: median ms / 95th percentile ms (median over that of --version)\n", h.name, samples)
	fmt.Printf("%-12s %-26s %s\n", "", "fresh session", "after 1,000 results")
	for i, name := range []string{"--version", "prompt", "call", "2 KB result"} {
		fmt.Printf("%-12s %-26s %s\n", name, inFresh.summary(i), inLong.summary(i))
	}
	return nil
}

func (t *timings) summary(i int) string {
	median := percentile(t[i], 50)
	return fmt.Sprintf("%.1f / %.1f (%.1fx)", median, percentile(t[i], 95), median/percentile(t[0], 50))
}

func percentile(times []time.Duration, p int) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return sorted[(len(sorted)*p+99)/100-1].Seconds() * 1000
}
