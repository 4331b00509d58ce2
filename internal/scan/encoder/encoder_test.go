package encoder

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func windowsOf(t *testing.T, e *Encoder, text string) (windows []*Window) {
	t.Helper()
	if err := e.Encode(t.Context(), text, func(w *Window) { windows = append(windows, w) }); err != nil {
		t.Fatal(err)
	}
	return windows
}

// The tokens and numbers are those of Python's tokenizers, and of the same layers in 32 bits.
func TestEncoder(t *testing.T) {
	e, err := Open(testenv.Encoder(t))
	if err != nil {
		t.Fatal(err)
	}
	const french = "Où est la gare, s'il vous plaît?"
	for text, want := range map[string][]int32{
		french: {180, 8612, 437, 21, 78329, 4, 91, 25, 379, 1023, 3412, 25331, 32},
		"今天天气很好。 Ｆｕｌｌ width": {61168, 70871, 29787, 30, 9312, 6, 146984},
	} {
		if got := e.tokenizer.appendTokens(nil, text); !slices.Equal(got, want) {
			t.Errorf("%s: %v", text, got)
		}
	}
	vector := &windowsOf(t, e, french)[0].Vector
	for i, want := range []float64{-0.033, 0.048, 0.074, 0.011, 0.057, -0.042, -0.055, 0.008, -0.113, 0.055, 0.063, -0.115} {
		if math.Abs(float64(vector[i])-want) > 0.02 {
			t.Errorf("part %d is %.3f, want %.3f", i, vector[i], want)
		}
	}
	same, other := windowsOf(t, e, "请问火车站在哪里？")[0], windowsOf(t, e, "Whisk the eggs.")[0]
	if vector.Dot(&same.Vector) < 0.6 || vector.Dot(&other.Vector) > 0.3 {
		t.Errorf("a translation is at %.2f, and another sentence at %.2f", vector.Dot(&same.Vector), vector.Dot(&other.Vector))
	}

	long := strings.Repeat("The ferry leaves at nine. ", 40) + strings.Repeat("xq", 300) + " The end is here."
	reached := 0
	for _, w := range windowsOf(t, e, long) {
		if w.Start <= reached {
			reached = max(reached, w.End)
		}
	}
	if reached != len(long) {
		t.Errorf("the windows cover %d of %d bytes", reached, len(long))
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if e.Encode(cancelled, french, func(*Window) {}) == nil || e.Close() != nil || e.Encode(t.Context(), french, func(*Window) {}) == nil {
		t.Error("encoding goes on after a cancellation or Close")
	}
}

func TestAFileIsInstalledWholeOrNotAtAll(t *testing.T) {
	file := File{"weights", 5, fmt.Sprintf("%x", sha256.Sum256([]byte("right")))}
	for content, want := range map[string]string{"right": "<nil>", "rig": "only 3 of", "wrong": "checksum", "righter": "checksum"} {
		folder := t.TempDir()
		err := file.Install(t.Context(), folder, strings.NewReader(content))
		if left, _ := os.ReadDir(folder); !strings.Contains(fmt.Sprint(err), want) || (len(left) == 1) != (err == nil) {
			t.Errorf("%s: %v, and %v is left", content, err, left)
		}
	}
}
