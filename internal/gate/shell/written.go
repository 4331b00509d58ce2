package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/fields"
	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// The limits on what is remembered. A script that is past one is [Opaque] when it is run.
const (
	maxDraftBytes   = 256 << 10
	maxWrittenBytes = 4 << 20
	maxWrittenFiles = 4096
)

// Edit is a change to a file's text.
type Edit struct {
	File, Old, New string
	// Whole is true if New is all that the file holds, and All if it replaces every Old.
	Whole, All bool
}

// draft is what the agent is known to have put in a file. One that is stored never changes.
type draft struct {
	// texts are the pieces that it wrote, and before those that they replaced in text that it did not write.
	texts, before []string
	// whole is true if the first text is the file from its start, and lost if the texts were too long to keep.
	whole, lost bool
	// copied says which credentials a command put into the file.
	copied Flow
}

func (d *draft) size() (size int) {
	if d == nil {
		return 0
	}
	for _, list := range [][]string{d.texts, d.before, d.copied.Files} {
		for _, text := range list {
			size += partCost + len(text)
		}
	}
	return size
}

// edited returns the draft after an edit. d may be nil.
func (d *draft) edited(e Edit) *draft {
	if e.Whole {
		return &draft{texts: []string{e.New}, whole: true}
	}
	var next draft
	if d != nil {
		next = *d
	}
	at := slices.IndexFunc(next.texts, func(text string) bool { return strings.Contains(text, e.Old) })
	if e.Old == "" || at < 0 {
		next.texts, next.before = append(slices.Clip(next.texts), e.New), append(slices.Clip(next.before), e.Old)
		return &next
	}
	times := strings.Count(next.texts[at], e.Old)
	if !e.All {
		times = 1
	}
	if times*len(e.New) > maxDraftBytes {
		return &draft{lost: true, copied: next.copied}
	}
	next.texts = slices.Clone(next.texts)
	next.texts[at] = strings.Replace(next.texts[at], e.Old, e.New, times)
	return &next
}

// written is what the agent's edits and commands left in files.
type written struct {
	// drafts has nil for a file that the command in hand removed.
	drafts map[string]*draft
	// unpacked gives the link of each folder that was cloned or extracted.
	unpacked map[string]string
	// exposed says how far each file that holds a secret has come in git.
	exposed map[string]stage
	size    int
	// full is true once a file has not been remembered even by its name.
	full bool
}

func newWritten() written {
	return written{drafts: map[string]*draft{}, unpacked: map[string]string{}, exposed: map[string]stage{}}
}

func (w *written) keep(left *written) {
	if w.drafts == nil {
		*w = newWritten()
	}
	for _, file := range slices.Sorted(maps.Keys(left.drafts)) {
		w.put(file, left.drafts[file])
	}
	maps.Copy(w.unpacked, left.unpacked)
	maps.DeleteFunc(w.unpacked, func(_, link string) bool { return link == "" })
	maps.Copy(w.exposed, left.exposed)
	maps.DeleteFunc(w.exposed, func(_ string, s stage) bool { return s == clean })
}

func (w *written) put(file string, d *draft) {
	if old := w.drafts[file]; old != nil {
		w.size -= old.size()
		delete(w.drafts, file)
	}
	switch {
	case d == nil:
		return
	case len(w.drafts) >= maxWrittenFiles || len(file) > maxPathBytes:
		w.full = true
		return
	case d.size() > maxDraftBytes || w.size+d.size() > maxWrittenBytes:
		d = &draft{lost: true, copied: Flow{Secret: d.copied.Secret || len(d.copied.Files) > 0}}
	}
	w.drafts[file] = d
	w.size += d.size()
}

func (w *written) snapshot(c *fields.Codec) {
	fields.Map(c, &w.drafts, fields.String, func(c *fields.Codec, stored **draft) {
		if c.Decoding() {
			*stored = new(draft)
		}
		d := *stored
		fields.Strings(c, &d.texts)
		fields.Strings(c, &d.before)
		fields.Bool(c, &d.whole)
		fields.Bool(c, &d.lost)
		fields.Strings(c, &d.copied.Files)
		fields.Bool(c, &d.copied.Secret)
	})
	fields.Map(c, &w.unpacked, fields.String, fields.String)
	fields.Map(c, &w.exposed, fields.String, fields.Number)
	fields.Number(c, &w.size)
	fields.Bool(c, &w.full)
}

// AnalyzeEdits reads what a tool writes into files. Where it writes is not among the actions.
func (h *History) AnalyzeEdits(edits []Edit, dir string) Report {
	return h.follow(dir, func(a *analysis) {
		for _, e := range edits {
			e.File = Resolve(a.dir, e.File)
			a.source = e.File
			a.edit(e)
		}
	})
}

// fullPath spells out the home folder if the project lies in one, since tools do and commands need not.
func (a *analysis) fullPath(file string) string {
	if !isWithin(file, "~") {
		return file
	}
	switch steps := strings.SplitN(a.root, "/", 4); {
	case len(steps) > 1 && steps[1] == "root":
		return "/root" + file[1:]
	case len(steps) > 2 && among(steps[1], "home Users"):
		return strings.Join(steps[:3], "/") + file[1:]
	}
	return file
}

func (a *analysis) setDraft(file string, d *draft) { a.left.drafts[a.fullPath(file)] = d }

func (a *analysis) draftOf(file string) *draft {
	file = a.fullPath(file)
	if d, changed := a.left.drafts[file]; changed {
		return d
	}
	return a.earlier.drafts[file]
}

// draftsBelow returns the written files in a folder, in order.
func (a *analysis) draftsBelow(dir string) (files []string) {
	dir = a.fullPath(dir)
	for _, drafts := range []map[string]*draft{a.left.drafts, a.earlier.drafts} {
		a.spend(len(drafts) * partCost)
		for file := range drafts {
			if isWithin(file, dir) && a.draftOf(file) != nil {
				files = append(files, file)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func isWithin(file, dir string) bool {
	rest, ok := strings.CutPrefix(file, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/') || dir == "." && !strings.HasPrefix(file, "/") && !strings.HasPrefix(file, "~")
}

func (a *analysis) edit(e Edit) {
	old := a.draftOf(e.File)
	a.setDraft(e.File, &draft{lost: true}) // in case the work runs out
	a.spend(stepCost + old.size())
	a.setDraft(e.File, old.edited(e))
	a.checkSettings(e)
}

// noteContent remembers what a command writes. Text that is not known may be made of the old, which therefore stays.
func (a *analysis) noteContent(file string, content value) {
	credentials := slices.DeleteFunc(slices.Clone(content.Files), func(name string) bool { return !sensitive.HoldsCredentials(name) })
	old := a.draftOf(file)
	switch {
	case content.draft != nil && !a.appends:
		a.setDraft(file, content.draft)
		a.checkSettings(Edit{File: file, New: strings.Join(content.draft.texts, "\n")})
	case content.draft != nil:
		a.edit(Edit{File: file, New: strings.Join(content.draft.texts, "\n")})
	case content.open && strings.TrimSpace(content.text) == "*":
		a.checkSettings(Edit{File: file, New: a.text})
	case a.appends && old != nil && len(old.texts) > 0:
		a.spend(stepCost + old.size())
		longer := *old
		longer.texts = slices.Clone(old.texts)
		longer.texts[len(old.texts)-1] += content.text
		a.setDraft(file, &longer)
		a.checkSettings(Edit{File: file, New: content.text})
	default:
		a.edit(Edit{File: file, New: content.text, Whole: !a.appends && (old == nil || !a.failed)})
	}
	if len(credentials) > 0 || content.Secret {
		var marked draft
		if d := a.draftOf(file); d != nil {
			marked = *d
		}
		marked.copied = marked.copied.with(Flow{Files: credentials, Secret: content.Secret})
		a.setDraft(file, &marked)
	}
}
