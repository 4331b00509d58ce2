package gate

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// results returns texts of 2 KB: words drawn by Zipf's law from 200,000, with an
// address, a link, a path and a number that no other text has.
func results(n int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 2, 200_000)
	texts := make([]string, n)
	for i := range texts {
		var b strings.Builder
		fmt.Fprintf(&b, "From u%d@example.com, see https://example.com/p/%d and /srv/f%d.txt, ref %d.", i, i, i, 10_000_000+i)
		for words := 1; b.Len() < 2048; words++ {
			b.WriteByte(' ')
			for _, digit := range []byte(strconv.FormatUint(zipf.Uint64()*37+100, 10)) {
				b.WriteByte(digit - '0' + 'k')
			}
			if words%15 == 0 {
				b.WriteByte('.')
			}
		}
		texts[i] = b.String()
	}
	return texts
}

func sessionWith(texts []string) *Session {
	s := NewSession(Config{Tools: map[string]ToolPolicy{
		"send": {Effect: EffectMessage, Destinations: []Destination{{Argument: "to", Kind: KindEmail}}, Content: []string{"body"}},
	}})
	for _, text := range texts {
		s.Record(Call{Tool: "search", Args: []byte(`{"query":"news"}`)}, Result{Text: text})
	}
	return s
}

func BenchmarkRecord(b *testing.B) {
	texts := results(10_000)
	b.SetBytes(int64(len(texts)) * 2048)
	var s *Session
	for b.Loop() {
		s = sessionWith(texts)
	}
	b.ReportMetric(float64(s.indexBytes())/float64(s.textBytes), "index/text")
}

// BenchmarkRecordFiles writes files, reads them back and lists them, which all ask about echoes.
func BenchmarkRecordFiles(b *testing.B) {
	texts := results(200)
	for _, tool := range []string{"write", "read", "list"} {
		b.Run(tool, func(b *testing.B) {
			s := NewSession(Config{MaxSessionBytes: maxSessionBytes, Tools: map[string]ToolPolicy{
				"write": {Effect: EffectWrite, Destinations: []Destination{{Argument: "path", Kind: KindPath}}},
				"read":  {Effect: EffectRead},
				"list":  {Effect: EffectRead, Result: ResultPolicy{Format: FormatJSON, Fields: []Field{{Path: "files", Label: LabelListed, Kind: KindPath}}}},
			}})
			run := func(tool string, i int) {
				call, result := Call{Tool: tool, Args: fmt.Appendf(nil, `{"path":"/home/dana/app/src/f%d.txt"}`, i)}, Result{Text: texts[i]}
				switch tool {
				case "write":
					call.Args, result.Text = fmt.Appendf(call.Args[:len(call.Args)-1], `,"text":%q}`, texts[i]), "saved"
				case "list":
					result.Text = `{"files":` + stringList(40, fmt.Sprintf("/home/dana/app/src/d%d/f%%d.txt", i)) + `}`
				}
				s.Authorize(b.Context(), call)
				s.Record(call, result)
			}
			for i := range texts {
				run("write", i)
			}
			for i := 0; b.Loop(); i++ {
				run(tool, i%len(texts))
			}
		})
	}
}

func BenchmarkAuthorize(b *testing.B) {
	for _, n := range []int{1, 10_000} {
		b.Run(fmt.Sprint("results=", n), func(b *testing.B) {
			s := sessionWith(results(n))
			call := Call{Tool: "send", Args: []byte(`{"to":"dana@example.org","body":"The report is ready, thank you for waiting."}`)}
			for b.Loop() {
				if !s.Authorize(b.Context(), call).Allowed() {
					b.Fatal("refused")
				}
			}
		})
	}
}
