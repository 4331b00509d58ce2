package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

func TestARecordPastTheLimitIsCutDown(t *testing.T) {
	long := strings.Repeat("<é\u202e\\\"😀", maxLine/16)
	for name, grow := range map[string]func(*decision.Decision){
		"a name":    func(d *decision.Decision) { d.ToolName, d.AgentID = long, long },
		"arguments": func(d *decision.Decision) { d.Arguments = must(json.Marshal(make([]int, maxLine))) },
		"lists": func(d *decision.Decision) {
			text := long[:len(long)/512]
			for i := range 40 {
				evidence := decision.Evidence{Source: text, Excerpt: text, Revealed: text, Disguises: []string{text}}
				d.Detections = append(d.Detections, decision.Detection{Rule: fmt.Sprint(i, text), Reason: text, Advice: text, Evidence: evidence})
				d.Provenance = append(d.Provenance, decision.Provenance{Argument: text, Value: text, Source: text, Field: text})
			}
		},
	} {
		f, d := newFixture(t), refusal("1")
		grow(&d)
		d.Seal(d.Claims.SubjectSHA256, d.Claims.PolicySHA256)
		l := f.open()
		f.check(errors.Join(l.Record(t.Context(), d), l.RecordOutcome(t.Context(), decision.Outcome{ToolName: long}), l.Close()))
		var first struct {
			Action        decision.Action `json:"action"`
			ShortenedFrom originalRecord  `json:"shortened_from"`
		}
		f.check(json.NewDecoder(bytes.NewReader(f.read(""))).Decode(&first))
		if f.sound().Records != 2 || len(f.read("")) > maxLine || first.Action != d.Action || first.ShortenedFrom.DecisionID != d.ID {
			t.Errorf("%s: %d bytes, %+v", name, len(f.read("")), first)
		}
	}
}

func padded(size int, padding string) string {
	const frame = `{"type":"a","text":""}`
	return frame[:len(frame)-2] + strings.Repeat(padding, (size-len(frame))/len(padding)) + `"}`
}

func TestBothSidesOfTheLimitOnALine(t *testing.T) {
	for size, whole := range map[int]bool{maxRecord: true, maxRecord + 1: false} {
		if record := must(fit([]byte(padded(size, "x")))); (len(record) == size) != whole || !json.Valid(record) {
			t.Errorf("a record of %d bytes has %d", size, len(record))
		}
	}
	for size, whole := range map[int]bool{maxLine: true, maxLine + 1: false} {
		f := newFixture(t)
		f.replace("", []byte(padded(size, "x")+"\n"))
		f.check(Read(t.Context(), File(f.path), func(line Line) error {
			if (line.Long == nil) != whole || line.length() != int64(size) || !json.Valid(line.Text) {
				t.Errorf("a line of %d bytes is read as %d", size, len(line.Text))
			}
			return nil
		}))
	}
}

func allocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestTheLongLinesOfRelease01AreReadInLittleMemory(t *testing.T) {
	const size = maxProved + 1
	f := newFixture(t)
	f.asRelease01(2, `{"type":"a"}`, padded(maxProved-2*lineOverhead, `\u003c`), padded(size, "x"), `{"type":"b"}`)
	for name, work := range map[string]func(){
		"verifying": func() { f.sound() },
		"going on":  func() { f.write(1) },
		"reading backwards": func() {
			snapshot, read := must(File(f.path).Snapshot(t.Context())), 0
			defer snapshot.Close()
			f.check(snapshot.LinesBefore(4, func(line Line) error {
				if json.Valid(line.Text) {
					read++
				}
				return nil
			}))
			if read != 4 {
				t.Errorf("%d records", read)
			}
		},
		"refusing a proof": func() {
			if _, err := Prove(t.Context(), File(f.path), f.key.Public(), 2); !strings.Contains(fmt.Sprint(err), "32 MiB") {
				t.Error(err)
			}
		},
	} {
		if allocated := allocatedBy(work); allocated > size/2 {
			t.Errorf("%s took %d bytes", name, allocated)
		}
	}
	f.check(must(Prove(t.Context(), File(f.path), f.key.Public(), 1)).Check(f.key.Public()))
}

func TestAnEditDeepInALongLineShows(t *testing.T) {
	for covered := range 2 {
		f := newFixture(t)
		f.asRelease01(covered, padded(2*maxLine, "x"))
		log := f.read("")
		log[len(log)-100] = 'y'
		f.replace("", log)
		if fault := f.verify(VerifyOptions{Key: f.key}).Fault; fault == nil || fault.Seq != 0 {
			t.Errorf("with %d covered: %v", covered, fault)
		}
	}
}

func TestLinesOfAnyLengthAreTheSameBothWays(t *testing.T) {
	f := newFixture(t)
	var records []string
	for _, size := range []int{30, readBuffer - 300, 30, readBuffer, maxLine - 200, maxLine, 30, 30} {
		records = append(records, padded(size, "é"))
	}
	f.asRelease01(len(records), records...)
	snapshot := must(File(f.path).Snapshot(t.Context()))
	defer snapshot.Close()
	var lines [][]byte
	collect := func(line Line) error {
		if line.Long != nil {
			line.Text = must(io.ReadAll(line.Long))
		}
		lines = append(lines, append(bytes.Clone(line.Text), '\n'))
		return nil
	}
	f.check(snapshot.LinesBefore(math.MaxInt64, collect))
	slices.Reverse(lines)
	f.check(snapshot.Lines(0, collect))
	if !bytes.Equal(bytes.Join(lines, nil), bytes.Repeat(f.read(""), 2)) {
		t.Errorf("%d lines differ from the log", len(lines))
	}
}
