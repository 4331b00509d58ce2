package sdk_test

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func TestPublicNames(t *testing.T) {
	for listing, script := range map[string]string{"python": "testdata/names.py", "typescript": "testdata/names.mjs"} {
		t.Run(listing, func(t *testing.T) {
			printed := strings.TrimSpace(string(must(run(t, script).Output())))
			testenv.HoldListing(t, listing, strings.Split(strings.ReplaceAll(printed, "\r", ""), "\n"))
		})
	}
}
