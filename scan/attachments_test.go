package scan_test

import (
	"testing"
	"unsafe"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/pdffile"
	"github.com/vouchgate/vouchgate/scan"
)

func TestAnAttachmentIsUnpackedOnce(t *testing.T) {
	file := pdffile.Saying("The crane is late.")
	first, _ := new(scan.Attachments).Read([]byte(file))
	again, isDocument := new(scan.Attachments).Read([]byte(file))
	if !isDocument || first.Text == "" || unsafe.StringData(first.Text) != unsafe.StringData(again.Text) {
		t.Errorf("%q was unpacked again as %q", first.Text, again.Text)
	}
	if _, isDocument := new(scan.Attachments).Read([]byte("Plain text.")); isDocument {
		t.Error("plain text was taken for a document")
	}
}

func TestJoinKeepsPartsAndFaults(t *testing.T) {
	var files scan.Attachments
	sound, _ := files.Read([]byte(pdffile.Saying("Late.")))
	whole := scan.Join(scan.Document{Text: "Before."}, sound, scan.Document{Text: "After."})
	for offset, want := range map[int]string{0: "", len("Before.\n"): "page 1", len(whole.Text) - 1: ""} {
		if got, _ := whole.Layout.Part(offset); got != want {
			t.Errorf("offset %d is in %q, want %q", offset, got, want)
		}
	}
	scanner := mustScanner(t, scan.Config{})
	damaged, _ := files.Read([]byte("%PDF-1.4"))
	if r := scanner.Scan(decision.StageContext, whole); r.Action != decision.Allow {
		t.Errorf("a sound file: %+v", r)
	}
	if r := scanner.Scan(decision.StageContext, scan.Join(damaged, whole)); r.Action != decision.Block || r.Evaluated || r.Detections[0].Rule != "file.unread" {
		t.Errorf("a damaged file: %+v", r)
	}
}
