package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/ledger"
)

func TestAnErasedLedgerIsNotVerified(t *testing.T) {
	inBothStores(t, func(t *testing.T, c *cluster) {
		s := c.replica()
		s.do("POST /v1/scan", hello, 200)
		if c.db != nil {
			c.db.Exec(`TRUNCATE vouchgate_ledger, vouchgate_ledger_head`)
		}
		for _, name := range must(filepath.Glob(filepath.Join(c.folder, "audit.jsonl*"))) {
			must(0, os.Remove(name))
		}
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
