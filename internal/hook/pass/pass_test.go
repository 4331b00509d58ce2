package pass

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
)

func TestPassServesOneCallOnceAndExpires(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	t.Setenv("VOUCHGATE_HOME", state)
	args := []byte(`{"to":"a","id":9007199254740993}`)
	leave := func() {
		if err := Leave("mail_send", args); err != nil {
			t.Fatal(err)
		}
	}
	leave()
	if Take("mail_send", []byte(`{"to":"a","id":9007199254740992}`)) || Take("other", args) {
		t.Error("it served another call")
	}
	if !Take("mail.send", []byte(`{"id": 9007199254740993, "to": "\u0061"}`)) || Take("mail_send", args) {
		t.Error("it must serve exactly once")
	}
	for age, serves := range map[time.Duration]bool{lifetime - time.Minute: true, lifetime: false} {
		leave()
		if err := os.Chtimes(pathOf(state, "mail_send", args), time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		if Take("mail_send", args) != serves {
			t.Errorf("after %v, want it to serve: %v", age, serves)
		}
	}
}

func TestNamedValuesMustAllBeCovered(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	args := []byte(`{"to":"a","cc":"b"}`)
	to := decision.Provenance{Argument: "to", Value: "a", Origin: decision.OriginUser}
	cc := decision.Provenance{Argument: "cc", Value: "b", Origin: decision.OriginUnseen}
	for i, values := range [][]decision.Provenance{{to}, {to, cc}, {{Argument: "cc", Value: "a"}}} {
		if err := LeaveNamed("mail", args, []decision.Provenance{to, cc}); err != nil {
			t.Fatal(err)
		}
		if Take("mail", args) || TakeNamed("mail", args, values) != (i == 0) || TakeNamed("mail", args, values) {
			t.Errorf("%v: only the user's value passes, once, and as no answer to a question", values)
		}
	}
}
