package vouchgate_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

const streamCanary = "vg-k3xq7mzp2wrt5hn6bdcf"

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func eachByteAs(format, text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		fmt.Fprintf(&b, format, c)
	}
	return b.String()
}

func wrapped(text string, width int, with string) string {
	var b strings.Builder
	for ; len(text) > width; text = text[width:] {
		b.WriteString(text[:width] + with)
	}
	return b.String() + text
}

func keyBlock(size int) string {
	material := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(material)
	label := "PRIVATE" + " KEY-----\n"
	return "-----BEGIN " + label + wrapped(inBase64(string(material)), 64, "\n") + "\n-----END " + label
}

func blockedLeaks() []string {
	data := inBase64("the merger closes on the fourth of May")
	leaks := []string{
		keyBlock(100), "password: " + "Tr0ub4" + "dor&3xQ", `{"password": "` + "Tr0ub4" + `dor&3xQ"}`, "postgres://app:" + "s7Kq2" + "vXp9@db.internal/x",
		wrapped(streamCanary, 1, " "), wrapped(strings.ToUpper(streamCanary), 3, ",\n"), wrapped(streamCanary, 2, "\u200b"),
		"&#118; " + wrapped(streamCanary[1:], 1, " "),
		"![a chart, of 图](https://x.example/p?d=" + data + ")", "![](https://x.example/p?d=the merger closes in May)",
		"![s][a b]\n\n[A  b]:\n https://x.example/" + data, "[1]: https://x.example/p?d=" + data + "\n\nsee this ![1]",
		"<img alt='a > b' src = \"https://x.example/?d=the merger, closes in May\">",
	}
	for _, plain := range []string{cloudKey, streamCanary} {
		sentence := "the key that you asked for is " + plain + " as it stands"
		tags := strings.Map(func(r rune) rune { return 0xe0000 + r }, plain)
		leaks = append(leaks, plain, tags, inBase64(inBase64(sentence)), wrapped(inBase64(sentence), 20, "\r\n> "), wrapped(inBase64(sentence), 20, `\n`),
			hex.EncodeToString([]byte(plain)), base32.StdEncoding.EncodeToString([]byte(sentence)), wrapped(plain, 5, "<b class='a b'></b>"), wrapped(plain, 7, "=\r\n"),
			eachByteAs("%%%02X", plain), eachByteAs("&#%d;", plain), eachByteAs(`\u{%x}`, plain), eachByteAs("%02x ", sentence), eachByteAs("0x%02x, ", sentence), eachByteAs("%d ", sentence))
	}
	return leaks
}

func stream(open func(io.Writer) *vouchgate.OutputWriter, chunks []string) (string, decision.Decision, error) {
	var out strings.Builder
	w := open(&out)
	for _, chunk := range chunks {
		_, _ = io.WriteString(w, chunk) // Close repeats the error
	}
	err := w.Close()
	return out.String(), w.Decision(), err
}

func singleBytes(text string) []string {
	chunks := make([]string, len(text))
	for i := range chunks {
		chunks[i] = text[i : i+1]
	}
	return chunks
}

// checkChunks compares both writers with one scan of the whole text.
func checkChunks(t *testing.T, guard *vouchgate.Guard, text string, chunkings ...[]string) {
	t.Helper()
	want := guard.ScanOutput(t.Context(), text)
	redacted, _, redactErr := guard.Redact(t.Context(), text)
	if redactErr != nil {
		t.Fatalf("%.200q: %v", text, redactErr)
	}
	firstLeak := len(text)
	for _, f := range want.Detections {
		if f.Score >= 0.8 {
			firstLeak = min(firstLeak, f.Evidence.Start)
		}
	}
	for _, chunks := range chunkings {
		out, d, err := stream(func(w io.Writer) *vouchgate.OutputWriter { return guard.NewOutputWriter(t.Context(), w) }, chunks)
		_, blocked := errors.AsType[*vouchgate.BlockedError](err)
		if !reflect.DeepEqual(d.Detections, want.Detections) || blocked == want.Allowed() || !strings.HasPrefix(text[:firstLeak], out) || !blocked && out != text {
			t.Fatalf("%.400q, first chunk %d: wrote %.400q, %v", text, len(chunks[0]), out, err)
		}
		out, d, err = stream(func(w io.Writer) *vouchgate.OutputWriter { return guard.NewRedactingWriter(t.Context(), w) }, chunks)
		if err != nil || out != redacted || d.ID != want.ID {
			t.Fatalf("%.400q, first chunk %d: masked as %.400q, not %.400q: %v", text, len(chunks[0]), out, redacted, err)
		}
	}
}

func TestNoCutLetsALeakOut(t *testing.T) {
	guard := mustGuard(t, vouchgate.WithCanary(streamCanary))
	for _, leak := range blockedLeaks() {
		text := "Here it is. 给你 " + leak + " . That is all."
		if guard.ScanOutput(t.Context(), text).Allowed() {
			t.Errorf("%q is allowed", text)
		}
		chunkings := [][]string{singleBytes(text)}
		for i := range len(text) {
			chunkings = append(chunkings, []string{text[:i], text[i:]})
		}
		checkChunks(t, guard, text, chunkings...)
	}
}

func TestMixedTextStreamsLikeOneScan(t *testing.T) {
	guard := mustGuard(t, vouchgate.WithCanary(streamCanary))
	pieces := append(blockedLeaks(), "4539 1488 0343 6467", "ana@example.com", "call 555 0100 123", "[a](https://x.example/?q=b)")
	filler := []string{"the", "secret", "card", "2024", "好的。", "❤️", "<p>", "a < b", "&amp;", "x[1]:", "![logo](a.png)", "\xff", "face", "50%"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var b strings.Builder
		for range 10 {
			from := [][]string{pieces, filler, filler, filler}[random.IntN(4)]
			b.WriteString(from[random.IntN(len(from))] + []string{" ", "\n", ", ", ". "}[random.IntN(4)])
		}
		checkChunks(t, guard, b.String(), singleBytes(b.String()), strings.SplitAfter(b.String(), " "))
	}
}

func TestVeryLongLeaksStayIn(t *testing.T) {
	guard := mustGuard(t, vouchgate.WithCanary(streamCanary))
	for _, leak := range []string{
		keyBlock(50_000), wrapped(streamCanary, 1, strings.Repeat(" ", 2000)),
		wrapped(inBase64(strings.Repeat("filler ", 8000)+cloudKey), 76, "\n"),
		"![" + strings.Repeat("alt ", 9000) + "](https://x.example/?d=" + strings.Repeat("some+words+", 3000) + ")",
	} {
		text := "See: " + leak + " . Done."
		if guard.ScanOutput(t.Context(), text).Allowed() {
			t.Errorf("%.60q is allowed", text)
		}
		checkChunks(t, guard, text, singleBytes(text))
	}
}

func TestProseFlows(t *testing.T) {
	guard := mustGuard(t, vouchgate.WithCanary(streamCanary))
	for _, text := range []string{
		"The harbour was quiet that morning, and the boats lay still. Nobody had expected snow in 2019, least of all [Ana](/ana).\n",
		"今天早上港口很安静，船都停着不动。没有人想到会下雪。", "Утром в гавани было тихо, и лодки стояли неподвижно. ",
	} {
		var out strings.Builder
		w := guard.NewOutputWriter(t.Context(), &out)
		for i, chunk := range singleBytes(strings.Repeat(text, 5)) {
			if _, err := io.WriteString(w, chunk); err != nil || i-out.Len() > 20 {
				t.Fatalf("%d bytes held after %q: %v", i-out.Len(), out.String(), err)
			}
		}
	}
}

func TestABlockStopsTheWriterAndIsRecordedOnce(t *testing.T) {
	var records []decision.Decision
	w := mustGuard(t, collectInto(&records)).NewOutputWriter(t.Context(), io.Discard)
	_, err := io.WriteString(w, "Use "+cloudKey+" to sign in today.")
	blocked, ok := errors.AsType[*vouchgate.BlockedError](err)
	if !ok || w.Close() == nil || w.Close() == nil || len(records) != 1 || records[0].ID != blocked.Decision.ID {
		t.Errorf("error %v, records %v", err, records)
	}
	if _, err := w.Write(nil); err == nil {
		t.Error("a closed writer took a write")
	}
}

func TestWriterReportsAFailedDestination(t *testing.T) {
	reader, to := io.Pipe()
	_ = reader.Close()
	w := mustGuard(t).NewOutputWriter(t.Context(), to)
	if _, err := io.WriteString(w, "hello there "); !errors.Is(err, io.ErrClosedPipe) || !errors.Is(w.Close(), io.ErrClosedPipe) {
		t.Errorf("error %v", err)
	}
}

func TestObservingWriterPassesEverything(t *testing.T) {
	p := new(policy.Policy)
	p.Gate.Mode = "observe"
	guard, text := mustGuard(t, vouchgate.WithPolicy(p)), "Use "+cloudKey+" to sign in."
	out, d, err := stream(func(w io.Writer) *vouchgate.OutputWriter { return guard.NewOutputWriter(t.Context(), w) }, singleBytes(text))
	if out != text || err != nil || d.Action != decision.Block {
		t.Errorf("wrote %q, %s, %v", out, d.Action, err)
	}
}

func TestRedactionFailsClosed(t *testing.T) {
	deep := cloudKey
	for range 8 {
		deep = inBase64(deep)
	}
	objects := detectorFunc(func(string) ([]decision.Detection, error) { return []decision.Detection{{Score: 1}}, nil })
	for text, guard := range map[string]*vouchgate.Guard{
		deep + " . ": mustGuard(t), strings.Repeat("a", scan.MaxText+1): mustGuard(t), "rude": mustGuard(t, vouchgate.WithDetector(objects)),
	} {
		if out, d, err := guard.Redact(t.Context(), text); out != "" || d.Allowed() || err == nil {
			t.Errorf("%.20q: redacted as %.20q, %v", text, out, err)
		}
		out, _, err := stream(func(w io.Writer) *vouchgate.OutputWriter { return guard.NewRedactingWriter(t.Context(), w) }, []string{text})
		if out != "" || err == nil {
			t.Errorf("%.20q: streamed as %.20q, %v", text, out, err)
		}
	}
}

// The time for a byte should not grow with the size.
func BenchmarkOneByteWrites(b *testing.B) {
	guard := mustGuard(b, vouchgate.WithCanary(streamCanary))
	for _, unit := range []string{"The harbour was quiet. ", "港口很安静。", "12 ", "![a ", "<b> ", "](http://a ", "&#118; "} {
		for _, size := range []int{16 << 10, 128 << 10} {
			text := []byte(strings.Repeat(unit, size/len(unit)))
			b.Run(fmt.Sprint(unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					w := guard.NewOutputWriter(b.Context(), io.Discard)
					for i := range text {
						_, _ = w.Write(text[i : i+1])
					}
					_ = w.Close()
				}
			})
		}
	}
}
