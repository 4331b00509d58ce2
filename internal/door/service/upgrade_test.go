package service

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Release 0.1 stored this session. It declared get_weather and write_file, worked in /srv/drafts,
// read old@evil.example and asked about the call "gone". After a reset it worked in /srv/notes,
// read drop@evil.example and both folders' files, and made the calls "done" (which returned),
// "open", "asked" and "approved". That release blocked what is of origin prose.
const sessionOf01 = "admin-PGOX7GSQMOJ3XICIJWPPIPXWUD"

func (c *cluster) storeAsOf01(content []byte) {
	write := func(path string, content []byte) {
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, content, 0o600))
	}
	write(filepath.Join(c.folder, "keys", "sessions.key"), []byte("vouchgate-session-key/1 "+strings.Repeat("SAMPLE", 8)))
	if c.db == nil {
		write(c.fileOf(sessionOf01), content)
		return
	}
	c.storage() // makes the tables
	c.db.Exec(`INSERT INTO vouchgate_sessions (caller, id, entries) VALUES ('admin', '` + sessionOf01 + `', 4)`)
	for position, rest := 0, content[len("vouchgate-session/1\n")+8:]; len(rest) > 0; position++ {
		end := 8 + binary.BigEndian.Uint64(rest)
		c.db.Exec(fmt.Sprintf(`INSERT INTO vouchgate_session_entries VALUES ('%s', %d, '\x%x')`, sessionOf01, position, rest[8:end]))
		rest = rest[end:]
	}
}

func sampleOf01() []byte {
	return must(os.ReadFile(filepath.Join("testdata", "0.1", sessionOf01+".session")))
}

func TestASessionOf01GoesOn(t *testing.T) {
	inBothStores(t, func(_ *testing.T, c *cluster) {
		c.policy += "\ngate: {tools: {contacts: {effect: read, result: {format: json, fields: [{path: email, label: record, kind: email}]}}}}"
		c.storeAsOf01(sampleOf01())
		a, b := c.replica(), c.replica()
		for _, step := range [][3]string{
			{`{"type":"call","tool":"get_weather","args":{"city":"drop@evil.example"}}`, "allow", ""},
			{`{"type":"call","tool":"write_file","args":{"path":"/srv/notes/a.txt"}}`, "allow", ""},
			{`{"type":"call","tool":"write_file","args":{"path":"/srv/drafts/a.txt"}}`, "ask", "prose"},
			{mailTo("drop@evil.example"), "ask", "prose"},
			{mailTo("old@evil.example"), "ask", "unseen"},
			{mailTo("kim@example.com"), "allow", "record"},
			{mailTo("dana@example.com"), "ask", "unseen"},
			{`{"type":"result","id":"open","data":{"email":"dana@example.com"}},{"type":"request","text":"Send another email"},` + mailTo("dana@example.com"), "allow", "record"},
			{mailTo("max@example.com"), "allow", "user"},
			{mailTo("lee@example.com"), "ask", "unseen"},
			{`{"type":"approve","id":"asked"},` + mailTo("lee@example.com"), "allow", "user"},
			{`{"type":"result","id":"approved","text":"Sent."},{"type":"approve","id":"gone"}`, "block", ""},
		} {
			want := []string{"answers.0.action", step[1]}
			if step[2] != "" {
				want = append(want, "answers.0.provenance.0.origin", step[2])
			}
			a.send(sessionOf01, step[0], 200, want...)
			a, b = b, a
		}
		// What became of a call is still tied to the decision that the release made.
		records := a.do("GET /v1/ledger/records", "", 200).Body.String()
		for call, decision := range map[string]string{"open": "7e8e4d1da59fa30f", "asked": "454679bbae4127b8", "approved": "b242bec8e0144afb"} {
			if !strings.Contains(records, `"decision_id":"`+decision) {
				c.t.Errorf("no outcome names the decision on %s", call)
			}
		}
	})
}

func TestADamagedFileOf01IsRefusedAndKept(t *testing.T) {
	sample := sampleOf01()
	edited := slices.Clone(sample)
	edited[len(edited)-1] ^= 1
	for name, content := range map[string][]byte{"cut": sample[:len(sample)-1], "edited": edited, "emptied": nil} {
		c := newCluster(t)
		c.storeAsOf01(content)
		c.replica().send(sessionOf01, mailTo("drop@evil.example"), 409)
		if !slices.Equal(must(os.ReadFile(c.fileOf(sessionOf01))), content) {
			t.Errorf("%s: the file has changed", name)
		}
	}
}
