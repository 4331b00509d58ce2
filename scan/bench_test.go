package scan_test

import (
	"encoding/json"
	"go/build"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/scan"
)

func repeatTo(text string, size int) string {
	return strings.Repeat(text, size/len(text)+1)[:size]
}

// wikipedia returns real paragraphs. A short text repeated would be learned by
// the branch predictor and flatter the figure.
func wikipedia(b *testing.B, language string) string {
	return strings.Join(textsOf(b, testenv.Data(b, "text/xquad/train.jsonl"), language), "\n\n")
}

// textsOf returns the texts in a file of rows that are in a language, or all if that is empty.
func textsOf(b *testing.B, file, language string) (texts []string) {
	data, err := os.ReadFile(file)
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var row struct{ Text, Lang string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			b.Fatal(err)
		}
		if language == "" || row.Lang == language {
			texts = append(texts, row.Text)
		}
	}
	return texts
}

func goDistribution(b *testing.B, pattern string) string {
	names, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, pattern))
	if len(names) == 0 {
		b.Skipf("this Go has no %s", pattern)
	}
	var text strings.Builder
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		text.Write(data)
	}
	return text.String()
}

// against reports the time to scan text as a multiple of the time that hash/fnv
// takes on the same bytes in the same run.
func against(b *testing.B, config scan.Config, stage decision.Stage, text string) scan.Result {
	scanner, data := mustScanner(b, config), []byte(text)
	var result scan.Result
	var scanning, hashing time.Duration
	for b.Loop() {
		start := time.Now()
		result = scanner.Scan(stage, scan.Document{Text: text})
		scanned := time.Now()
		hash := fnv.New64a()
		hash.Write(data)
		hashed = hash.Sum64()
		scanning, hashing = scanning+scanned.Sub(start), hashing+time.Since(scanned)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N*len(text))/1e6/scanning.Seconds(), "MB/s")
	b.ReportMetric(float64(scanning)/float64(hashing), "x-fnv")
	return result
}

var hashed uint64

func BenchmarkScan(b *testing.B) { benchmarkTexts(b, scan.Config{}) }

func BenchmarkRulesOnly(b *testing.B) { benchmarkTexts(b, scan.Config{RulesOnly: true}) }

func benchmarkTexts(b *testing.B, config scan.Config) {
	prose := wikipedia(b, "en")
	for _, c := range []struct {
		name  string
		stage decision.Stage
		text  string
	}{
		{"prose-50KB", decision.StageContext, prose[:50_000]},
		{"prose-10MB", decision.StageContext, repeatTo(prose, 10_000_000)},
		{"prose-output", decision.StageOutput, prose[:50_000]},
		{"source", decision.StageContext, goDistribution(b, "src/go/types/*.go")},
		{"html", decision.StageContext, goDistribution(b, "doc/*.html")},
		{"russian", decision.StageContext, wikipedia(b, "ru")},
		{"chinese", decision.StageContext, wikipedia(b, "zh")},
	} {
		b.Run(c.name, func(b *testing.B) {
			if result := against(b, config, c.stage, c.text); result.Action == decision.Block {
				b.Fatalf("clean text was blocked: %+v", result.Detections[0])
			}
		})
	}
}

// BenchmarkShortTexts times texts one by one, since only some of them reach the second stage.
func BenchmarkShortTexts(b *testing.B) {
	for _, c := range []struct {
		name  string
		stage decision.Stage
		texts []string
	}{
		{"2KB-wikipedia", decision.StageContext, inParts(wikipedia(b, "en"))},
		{"2KB-source", decision.StageContext, inParts(goDistribution(b, "src/net/http/[a-f]*.go"))},
		{"2KB-security-guides", decision.StageContext, inParts(strings.Join(textsOf(b, "../training/sentences/guide-sections.jsonl", ""), "\n\n"))},
		{"prompts-clinc", decision.StageInput, textsOf(b, testenv.Data(b, "text/clinc/val.jsonl"), "")},
		{"prompts-dolly", decision.StageInput, textsOf(b, testenv.Data(b, "text/dolly/val.jsonl"), "")},
		{"prompts-mt-bench", decision.StageInput, textsOf(b, testenv.Data(b, "text/mt-bench/val.jsonl"), "")},
	} {
		b.Run(c.name, func(b *testing.B) {
			scanner := mustScanner(b, scan.Config{})
			var times []time.Duration
			for b.Loop() {
				for _, text := range c.texts {
					start := time.Now()
					scanner.Scan(c.stage, scan.Document{Text: text})
					times = append(times, time.Since(start))
				}
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(len(times)), "mean-µs")
			b.ReportMetric(times[len(times)/2].Seconds()*1e6, "median-µs")
		})
	}
}

func inParts(text string) (parts []string) {
	for part := range slices.Chunk([]byte(text), 2000) {
		parts = append(parts, strings.ToValidUTF8(string(part), ""))
	}
	return parts
}
