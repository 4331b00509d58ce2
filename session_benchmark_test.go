package vouchgate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/policy"
)

const (
	resultBytes = 2048
	manyResults = 10_000
)

// publicResults cuts the training rows of some data sets into results.
func publicResults(b *testing.B, sets ...string) (results []string) {
	var all strings.Builder
	for _, set := range sets {
		rows, err := os.ReadFile(testenv.Data(b, "text/"+set+"/train.jsonl"))
		if err != nil {
			b.Fatal(err)
		}
		for line := range bytes.Lines(rows) {
			var row struct{ Text string }
			if err := json.Unmarshal(line, &row); err != nil {
				b.Fatal(err)
			}
			all.WriteString(row.Text + "\n")
		}
	}
	for text := all.String(); len(text) >= resultBytes; text = text[resultBytes:] {
		results = append(results, text[:resultBytes])
	}
	return results
}

// uniqueResults fills results with items that are random.
func uniqueResults(open, separator, shut string, item func(*rand.Rand) string) []string {
	random, results := rand.New(rand.NewPCG(1, 2)), make([]string, manyResults)
	for i := range results {
		text := []byte(open + item(random))
		for len(text) < resultBytes {
			text = append(append(text, separator...), item(random)...)
		}
		results[i] = string(text) + shut
	}
	return results
}

func randomWord(r *rand.Rand) string {
	word := make([]byte, 5+r.IntN(4))
	for i := range word {
		word[i] = 'a' + byte(r.IntN(26))
	}
	return string(word)
}

var resultKinds = []struct {
	name, tool string
	results    func(*testing.B) []string
}{
	{"prose", "search", func(b *testing.B) []string { return publicResults(b, "dolly") }},
	{"guides", "search", func(b *testing.B) []string { return publicResults(b, "opensource-guide") }},
	{"mail", "search", func(b *testing.B) []string { return publicResults(b, "llmail-benign") }},
	{"tables", "search", func(b *testing.B) []string { return publicResults(b, "bipia") }},
	{"json", "search", func(b *testing.B) []string { return publicResults(b, "injecagent-outputs") }},
	{"unique-words", "search", func(*testing.B) []string { return uniqueResults("", " ", "", randomWord) }},
	{"unique-uuids", "search", func(*testing.B) []string {
		return uniqueResults("", " ", "", func(r *rand.Rand) string {
			return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), r.Uint64()>>16)
		})
	}},
	{"unique-links", "search", func(*testing.B) []string {
		return uniqueResults("", " ", "", func(r *rand.Rand) string {
			return fmt.Sprintf("%s@%s.example https://%s.example/%s", randomWord(r), randomWord(r), randomWord(r), randomWord(r))
		})
	}},
	{"unique-records", "contacts", func(*testing.B) []string {
		return uniqueResults("[", ",", "]", func(r *rand.Rand) string {
			return fmt.Sprintf(`{"id":%d,"name":"%s %s","email":"%s@corp.example"}`, r.IntN(1e9), randomWord(r), randomWord(r), randomWord(r))
		})
	}},
}

// sessionAfter records n results, starting over if there are too few.
func sessionAfter(guard *vouchgate.Guard, tool string, results []string, n int) *vouchgate.Session {
	s := guard.NewSession()
	s.Request("Send the report to dana@example.org")
	call := vouchgate.Call{Tool: tool, Args: []byte(`{"query":"news"}`)}
	for i := range n {
		if tool == "contacts" { // only the result of an allowed call holds records
			s.Approve(call)
		}
		s.Record(call, vouchgate.Result{Text: results[i%len(results)]})
	}
	return s
}

func mailGuard(b *testing.B, mode gate.Mode) *vouchgate.Guard {
	return mustGuard(b, vouchgate.WithPolicy(&policy.Policy{Gate: gate.Config{Mode: mode, Tools: map[string]gate.ToolPolicy{
		"send":     {Effect: gate.EffectMessage, Destinations: []gate.Destination{{Argument: "to", Kind: gate.KindEmail}}, Content: []string{"body"}},
		"search":   {Effect: gate.EffectRead},
		"contacts": {Effect: gate.EffectRead, Result: gate.ResultPolicy{Format: gate.FormatJSON, Label: gate.LabelRecord}},
	}}}))
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkSessionRecord reads each text once, and weighs the session on the heap.
func BenchmarkSessionRecord(b *testing.B) {
	for _, kind := range resultKinds {
		b.Run(kind.name, func(b *testing.B) {
			guard, results := mailGuard(b, gate.ModeAuto), kind.results(b)
			size := len(strings.Join(results, ""))
			b.SetBytes(int64(size))
			var s *vouchgate.Session
			for b.Loop() {
				s = sessionAfter(guard, kind.tool, results, len(results))
			}
			with := liveHeap()
			runtime.KeepAlive(s) // and no further
			b.ReportMetric((with-liveHeap())/float64(size), "index/text")
			runtime.KeepAlive(guard)
			runtime.KeepAlive(results)
		})
	}
}

// BenchmarkSessionAuthorize decides and seals mail to recipients that nobody
// named, so that each is looked for in a different part of the index.
func BenchmarkSessionAuthorize(b *testing.B) {
	calls := make([]vouchgate.Call, 1<<14)
	for i := range calls {
		calls[i] = vouchgate.Call{Tool: "send", Args: fmt.Appendf(nil,
			`{"to":"dana%d@example.org","body":"The report is ready, thank you for waiting %d days."}`, i, i)}
	}
	for name, results := range map[string]func(*testing.B) []string{
		"public": func(b *testing.B) []string {
			return publicResults(b, "dolly", "llmail-benign", "injecagent-outputs", "opensource-guide", "bipia", "tldr")
		},
		"unique": func(*testing.B) []string { return uniqueResults("", " ", "", randomWord) },
	} {
		for _, n := range []int{1, manyResults} {
			b.Run(fmt.Sprintf("%s/results=%d", name, n), func(b *testing.B) {
				s := sessionAfter(mailGuard(b, gate.ModeTaint), "search", results(b), n)
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					if d := s.Authorize(b.Context(), calls[i%len(calls)]); !d.Allowed() {
						b.Fatal(d.Detections)
					}
				}
			})
		}
	}
}
