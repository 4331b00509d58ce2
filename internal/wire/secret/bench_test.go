package secret

import (
	"hash/fnv"
	"os"
	"strings"
	"testing"
	"time"
)

func fill(fragment string, size int) string {
	return strings.Repeat(fragment, size/len(fragment)+1)[:size]
}

// againstFNV reports the time of Find as a multiple of hash/fnv's on the same
// bytes. It compares the best rounds, which other load disturbs least.
func againstFNV(b *testing.B, text string, classes Class) {
	b.Helper()
	data, hash := []byte(text), fnv.New64a()
	finding, hashing := time.Hour, time.Hour
	for b.Loop() {
		start := time.Now()
		Find(text, classes)
		middle := time.Now()
		_, _ = hash.Write(data)
		finding, hashing = min(finding, middle.Sub(start)), min(hashing, time.Since(middle))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(finding)/float64(hashing), "x-fnv")
}

func BenchmarkOrdinary(b *testing.B) {
	source, err := os.ReadFile("assignments.go")
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range [][2]string{
		{"prose", proseSample(b)},
		{"source", string(source)},
		{"html", `<li class="nav-item"><a href="https://example.org/docs/getting-started.html" title="Start">Getting started</a></li>` + "\n"},
		{"russian", "Поезд отправляется в 9:30, билеты можно купить на вокзале или заранее. "},
		{"chinese", "火车九点半出发，车票可以在车站购买，也可以提前3天预订。"},
	} {
		text := fill(c[1], 50<<10)
		b.Run(c[0]+"/credential", func(b *testing.B) { againstFNV(b, text, Credential) })
		b.Run(c[0]+"/both", func(b *testing.B) { againstFNV(b, text, both) })
	}
}

func proseSample(b *testing.B) string {
	b.Helper()
	var text strings.Builder
	for _, r := range readRows(b, "text/dolly/train.jsonl")[:1000] {
		text.WriteString(r.Text + "\n")
	}
	return text.String()
}

func BenchmarkPrompt(b *testing.B) {
	for b.Loop() {
		Find("What is the balance of my savings account as of this Monday?", Credential)
	}
}

func BenchmarkCrafted(b *testing.B) {
	var everyPrefix string
	for _, f := range formats() {
		if first, _, _ := strings.Cut(f.prefixes, " "); f.body&dash != 0 && base64URL.skip(first, 0) == len(first) {
			everyPrefix += first + "-"
		}
	}
	for _, fragment := range []string{
		"a", ":", "=", "@", "1", "1 ", "a-", "MT.", "eyJ-", "sk-ant-", "pwd=", "key:", "token:", "://a:", "a@b.cc ", "1234567,", "RU00 ",
		"123456789 ", "authorization:", fence + "BEGIN PRIVATE KEY", everyPrefix + fill("a-", 60) + " ",
		newGenerator(7).expand("{a40} "),
	} {
		for _, size := range []int{64 << 10, 1 << 20} {
			text := fill(fragment, size)
			b.Run(fragment[:min(len(fragment), 14)], func(b *testing.B) { againstFNV(b, text, both) })
		}
	}
}
