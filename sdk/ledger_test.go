package sdk_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/vouchgate/vouchgate/ledger"
)

// files is a ledger's files by their suffix.
type files map[string]string

func (f files) write(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	for suffix, content := range f {
		must(0, os.WriteFile(path+suffix, []byte(content), 0o600))
	}
	return path
}

// grow returns the files after further records, from a number on.
func (f files) grow(t *testing.T, key *ledger.Key, config ledger.Config, from, to int) files {
	path := f.write(t)
	l := must(ledger.Open(path, key, config))
	for n := from; n < to; n++ {
		must(0, l.Record(t.Context(), sealed(n, time.Unix(1000, 0))))
	}
	must(0, l.Close())
	return filesAt(path)
}

// acknowledge returns the files after an operator's word on their restart.
func (f files) acknowledge(t *testing.T, key *ledger.Key) files {
	path := f.write(t)
	must(ledger.RecordRestart(t.Context(), ledger.File(path), key, ""))
	return filesAt(path)
}

// extend returns the files with a line that anyone could add, given its members.
func (f files) extend(members string) files {
	lines := strings.Split(f[""], "\n")
	prev := tlog.RecordHash([]byte(lines[len(lines)-2]))
	return f.with("", f[""]+fmt.Sprintf(`{"seq":%d,"prev":"%x",%s}`+"\n", len(lines)-1, prev[:], members))
}

func filesAt(path string) files {
	grown := files{}
	for _, name := range must(filepath.Glob(path + "*")) {
		grown[strings.TrimPrefix(name, path)] = string(must(os.ReadFile(name)))
	}
	return grown
}

// with returns a copy in which one file is changed, or left out if it becomes empty.
func (f files) with(suffix, content string) files {
	changed := maps.Clone(f)
	if changed[suffix] = content; content == "" {
		delete(changed, suffix)
	}
	return changed
}

func TestLedgersAndTheirTampering(t *testing.T) {
	newKey := func() *ledger.Key { return must(ledger.CreateKey(filepath.Join(t.TempDir(), "key"))) }
	keyFile := filepath.Join(t.TempDir(), "key")
	key, small := must(ledger.CreateKey(keyFile)), ledger.Config{MaxBytes: 64 << 10}
	empty := files{}.grow(t, key, ledger.Config{}, 0, 0)
	early := empty.grow(t, key, ledger.Config{}, 0, 5)
	whole, pruned := early.grow(t, key, ledger.Config{}, 5, 11), files{}.grow(t, key, small, 0, 150)
	rebuilt := empty.grow(t, key, ledger.Config{}, 1, 12)
	log, lines := whole[""], strings.SplitAfter(whole[""], "\n")
	withLines := func(parts ...[]string) files { return whole.with("", strings.Join(slices.Concat(parts...), "")) }
	rotated := slices.Sorted(maps.Keys(pruned))[1:]
	const checkpoint = ".checkpoint"

	var c cases
	add := func(name string, isSound bool, f files, since string) {
		question, options := members{"kind": "ledger", "path": f.write(t), "key": key.Public()}, ledger.VerifyOptions{}
		if since != "" {
			question["since"], options.Since = since, []byte(since)
		}
		report, want := must(ledger.Verify(t.Context(), ledger.File(question["path"].(string)), key.Public(), options)), tampered
		if report.Fault == nil {
			restart := cmp.Or(report.Restart, &ledger.Restart{Cause: "-"})
			want = fmt.Sprint(report.Records, report.Uncovered, report.Pruned, " ", restart.Cause)
		}
		if (report.Fault == nil) != isSound {
			t.Errorf("%s: Go says %v", name, report.Fault)
		}
		c.add(name, want, question)
	}
	for name, f := range map[string]files{
		"whole": whole, "empty": empty, "pruned": pruned, "uncovered": whole.with(checkpoint, early[checkpoint]), "torn": whole.with("", log+`{"seq":11,`),
	} {
		add(name, true, f, "")
	}
	add("extends", true, whole, "\ufeff"+strings.ReplaceAll(early[checkpoint], "\n", "\r\n"))
	for name, f := range map[string]files{
		"an edit":              whole.with("", strings.Replace(log, "call-3;", "call-X;", 1)),
		"an edit at the end":   whole.with("", strings.Replace(log, "call-10;", "call-XX;", 1)),
		"a verdict":            whole.with("", strings.Replace(log, `"block"`, `"allow"`, 1)),
		"an uncovered verdict": withLines(lines[:10], []string{strings.Replace(lines[10], `"block"`, `"allow"`, 1)}).with(checkpoint, early[checkpoint]),
		"a deletion":           withLines(lines[:3], lines[4:]),
		"a repeat":             withLines(lines[:4], lines[3:]),
		"a swap":               withLines(lines[:3], lines[4:5], lines[3:4], lines[5:]),
		"the start cut":        withLines(lines[1:]),
		"the end cut":          withLines(lines[:10]),
		"the last byte cut":    whole.with("", log[:len(log)-1]),
		"other line ends":      whole.with("", strings.ReplaceAll(log, "\n", "\r\n")),
		"no log":               whole.with("", ""),
		"a rebuilt chain":      whole.with("", rebuilt[""]),
		"no checkpoint":        whole.with(checkpoint, ""),
		"an edited checkpoint": withLines(lines[:10]).with(checkpoint, strings.Replace(whole[checkpoint], "\n11\n", "\n10\n", 1)),
		"another key":          files{}.grow(t, newKey(), ledger.Config{}, 0, 3),
		"the oldest file gone": pruned.with(rotated[0], ""),
		"a middle file gone":   pruned.with(rotated[3], ""),
	} {
		add(name, false, f, "")
	}
	replaced := whole.with("", "").grow(t, key, ledger.Config{}, 0, 2)
	acknowledged := replaced.acknowledge(t, key)
	origin, _, _ := strings.Cut(replaced[checkpoint], "\n")
	fourLines, _, _ := strings.Cut(replaced[checkpoint], "restart ")
	signer := must(note.NewSigner(strings.TrimSpace(string(must(os.ReadFile(keyFile))))))
	long := whole.extend(`"type":"a","text":"` + strings.Repeat("é", 1<<20) + `"`).extend(`"type":"b"`)
	for name, f := range map[string]files{
		"acknowledged": acknowledged, "acknowledged and pruned": acknowledged.grow(t, key, small, 0, 150),
		"a long line": long, "a long torn line": whole.with("", log+strings.Repeat("x", 3<<20)),
	} {
		add(name, true, f, "")
	}
	for name, f := range map[string]files{
		"replaced":                     replaced,
		"replaced and pruned":          replaced.grow(t, key, small, 0, 150),
		"replaced under release 0.1":   replaced.with(checkpoint, string(must(note.Sign(&note.Note{Text: fourLines}, signer)))),
		"an uncovered restart":         acknowledged.extend(`"type":"restart"`),
		"a forged acknowledgement":     replaced.extend(`"type":"acknowledgement","cause":"removed","ledger":"` + origin + `"`),
		"an uncovered acknowledgement": acknowledged.with(checkpoint, replaced[checkpoint]),
		"an edited state":              replaced.with(checkpoint, strings.Replace(replaced[checkpoint], "unack", "ack", 1)),
		"the end of a long line":       long.with("", strings.Replace(long[""], `é"}`, `e"}`, 1)),
		"a huge checkpoint":            whole.with(checkpoint, strings.Repeat("x", 1<<17)),
	} {
		add(name, false, f, "")
	}
	add("a roll-back", false, early, whole[checkpoint])
	add("a rewrite with the key", false, rebuilt, early[checkpoint])
	add("another ledger", false, pruned, early[checkpoint])

	for seq := range int64(11) {
		genuine := must(ledger.Prove(t.Context(), ledger.File(whole.write(t)), key.Public(), seq))
		for name, change := range map[string]func(*ledger.Proof){
			sound:        func(*ledger.Proof) {},
			"record":     func(p *ledger.Proof) { p.Record = strings.Replace(p.Record, "call-", "call+", 1) },
			"seq":        func(p *ledger.Proof) { p.Seq ^= 1 },
			"path":       func(p *ledger.Proof) { p.Hashes = p.Hashes[1:] },
			"checkpoint": func(p *ledger.Proof) { p.Checkpoint = rebuilt[checkpoint] },
		} {
			proof, want := *genuine, sound
			if change(&proof); proof.Check(key.Public()) != nil {
				want = tampered
			}
			if (want == sound) != (name == sound) {
				t.Errorf("Go finds the proof with its %s changed %s", name, want)
			}
			c.add(fmt.Sprint("proof ", seq, " ", name), want, members{"kind": "proof", "proof": proof, "key": key.Public()})
		}
	}
	c.check(t)
}
