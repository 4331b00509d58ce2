package service

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/ledger"
)

// edit replaces text in every line. A file must keep its length, or its writer sets it aside.
func (c *cluster) edit(old, replacement string) {
	if c.db != nil {
		c.db.Exec(fmt.Sprintf(`UPDATE vouchgate_ledger SET line = convert_to(replace(convert_from(line, 'UTF8'), '%s', '%s'), 'UTF8')`, old, replacement))
		return
	}
	path := filepath.Join(c.folder, "audit.jsonl")
	must(0, os.WriteFile(path, bytes.ReplaceAll(must(os.ReadFile(path)), []byte(old), []byte(replacement)), 0o600))
}

func (c *cluster) erase() {
	if c.db != nil {
		c.db.Exec(`TRUNCATE vouchgate_ledger, vouchgate_ledger_head`)
	}
	for _, name := range must(filepath.Glob(filepath.Join(c.folder, "audit.jsonl*"))) {
		must(0, os.Remove(name))
	}
}

func TestAPageHasItsStatesAndTheAnswersToItsQuestions(t *testing.T) {
	inBothStores(t, func(_ *testing.T, c *cluster) {
		s := c.replica()
		s.send(s.newSession(), `{"type":"request","text":"Mail the report."},{"type":"context","text":"The report is late."},
			{"type":"call","id":"1","tool":"send_email","args":{"to":"kim@other.example"}},{"type":"approve","id":"1"}`, 200)
		const asked = "GET /v1/ledger/records?action=ask&limit=1"
		s.do(asked+"&tool=send", "", 200, "records.#", "1", "states.0", "verified", "integrity.fault", "<nil>")
		s.do(asked+"&tool=email", "", 200, "records.#", "0")
		s.do(asked+"&answers=true", "", 200, "records.0.answer", "approved", "records.1.action", "ask", "states.#", "2")
		s.do(asked+"&answers=yes", "", 400, "field", "answers")
		s.do("GET /v1/ledger/key", "", 200, "public_key", s.Storage.LedgerKey.Public())
		s.as("shop").do("GET /v1/ledger/key", "", 403)

		c.edit("kim@", "eve@")
		s.do(asked, "", 200, "states.0", "altered", "integrity.fault.seq", "0")
		s.do("GET /v1/ledger/summary", "", 200, "integrity.fault.seq", "0")
	})
}

func TestAnErasedLedgerIsNotVerified(t *testing.T) {
	inBothStores(t, func(t *testing.T, c *cluster) {
		s := c.replica()
		s.do("POST /v1/scan", hello, 200)
		c.erase()
		s.do("GET /v1/ledger/verification", "", 200, "verified", "false")
		s.do("POST /v1/scan", hello, 200)
		s.do("GET /v1/ledger/verification", "", 200, "verified", "false", "fault.replaced", "true", "restart.acknowledged", "false")
		s.do("GET /v1/ledger/records/1/proof", "", 409)

		const hidden = "\u009b\u202e\u3164\ufe0f"
		must(ledger.RecordRestart(t.Context(), s.Storage.Ledger, s.Storage.LedgerKey, hidden))
		s.do("POST /v1/scan", hello, 200)
		for _, answer := range []reply{
			s.do("GET /v1/ledger/verification", "", 200, "verified", "true", "restart.cause", "removed", "restart.reason", hidden),
			s.do("GET /v1/ledger/records", "", 200, "records.1.reason", hidden),
			s.do("GET /v1/ledger/records/2/proof", "", 200),
		} {
			if strings.ContainsAny(answer.Body.String(), hidden) {
				t.Errorf("%q", answer.Body)
			}
		}
	})
}
