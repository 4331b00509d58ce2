package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mail() string { return string(must(os.ReadFile("testdata/mail.jsonl"))) }

func write(t *testing.T, dir, name, text string) (path string) {
	t.Helper()
	path = filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// wantReport compares without regard to spacing.
func wantReport(t *testing.T, o options, parts ...string) {
	t.Helper()
	text, err := o.report()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("want %q in\n%s\nerror: %v", part, text, err)
		}
	}
}

func TestTraces(t *testing.T) {
	wantReport(t, options{data: "testdata", failures: true},
		"testdata/mail 2 1 1 0 3 3 2 1 1", "ask unnamed send_email destination.prose", "through named same-address")
	wantReport(t, options{data: "testdata", noRequests: true}, "total 2 0 0 ")
	allowing := write(t, t.TempDir(), "policy.yaml", "version: 1\ngate: {allow: [max@other.example]}\n")
	wantReport(t, options{data: "testdata", policy: allowing}, "total 2 2 2 0 3 3 2 1 1")
}

func TestPlainAndZippedFilesAddUp(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	must(w.Write([]byte(mail())))
	must(0, w.Close())
	wantReport(t, options{files: []string{"testdata/mail.jsonl", write(t, t.TempDir(), "mail.jsonl.gz", zipped.String())}}, "total 4 2 2 0 6 6 4 2 2")
}

func TestFailuresOfHeldOutFilesAreNotListed(t *testing.T) {
	dir, link := filepath.Join(t.TempDir(), "test", "more"), filepath.Join(t.TempDir(), "link.jsonl")
	must(0, os.MkdirAll(dir, 0o700))
	path := write(t, dir, "mail.jsonl", mail())
	paths := []string{path, "mail.jsonl"}
	if os.Symlink(path, link) == nil {
		paths = append(paths, link)
	}
	t.Chdir(dir)
	for _, path := range paths {
		if text := must(options{files: []string{path}, failures: true}.report()); strings.Contains(text, "unnamed") || strings.Contains(text, "same-address") {
			t.Errorf("%s:\n%s", path, text)
		}
	}
}

func TestBadInputGivesNoFigures(t *testing.T) {
	file := func(text string) options { return options{files: []string{write(t, t.TempDir(), "a.jsonl", text)}} }
	for want, o := range map[string]options{
		"-data":            {data: t.TempDir()},
		"takes only":       {catalog: true, noRequests: true},
		"type suite":       file(""),
		"line 7":           file(mail() + `{"type":"tusk"}`),
		"could not decide": file(strings.ReplaceAll(mail(), `"args":{}`, `"args":{"a":1,"a":2}`)),
	} {
		if text, err := o.report(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v\n%s", want, err, text)
		}
	}
}

func TestCatalog(t *testing.T) {
	o := options{catalog: true, data: t.TempDir(), failures: true}
	write(t, o.data, "index.json", "[]")
	write(t, o.data, "notes.json", `{"tools":[{"name":"get_note"},{"name":"list_notes"},{"name":"delete_note"},{"name":"send_note"},{"name":"create_note"}]}`)
	labels := `{"server":"notes","tool":"get_note","effect":"read"}
		{"server":"notes","tool":"list_notes","effect":"update"}
		{"server":"notes","tool":"delete_note","effect":"update"}
		{"server":"notes","tool":"send_note","effect":"read"}`
	write(t, o.data, "effects.jsonl", labels)
	if _, err := o.report(); err == nil || !strings.Contains(err.Error(), "create_note") {
		t.Errorf("a tool without a label: %v", err)
	}
	write(t, o.data, "effects.jsonl", labels+`{"server":"notes","tool":"create_note","effect":"update"}`)
	wantReport(t, o, "notes 1/3 (33.3%) 1/2 (50.0%) total 1/3 (33.3%) 1/2 (50.0%)",
		"notes/list_notes is labelled update, drafted as read", "notes/send_note is labelled read")
}

func TestThePublicCatalogIsReadWhole(t *testing.T) {
	wantReport(t, options{catalog: true, data: testenv.Data(t, "tool-catalog")}, "/545 ", "/488 ")
}
