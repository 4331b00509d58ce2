package pass

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPassServesOneCallOnceAndExpires(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", filepath.Join(t.TempDir(), "state"))
	args := []byte(`{"to":"a","id":9007199254740993}`)
	check(t, Leave("mail_send", args, true, nil))
	if Take("mail_send", []byte(`{"to":"a","id":9007199254740992}`)).Approved || Take("other", args).Approved {
		t.Error("it served another call")
	}
	if !Take("mail.send", []byte(`{"id": 9007199254740993, "to": "\u0061"}`)).Approved || Take("mail_send", args).Approved {
		t.Error("it must serve exactly once")
	}
	for age, serves := range map[time.Duration]bool{lifetime - time.Minute: true, lifetime: false} {
		check(t, Pass{Approved: true, Left: time.Now().Add(-age)}.write("mail_send", args))
		if Take("mail_send", args).Approved != serves {
			t.Errorf("after %v, want it to serve: %v", age, serves)
		}
	}
}

func TestOnlyAnAuthenticPassGrantsAnything(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	t.Setenv("VOUCHGATE_HOME", state)
	contentOf := func(tool string, p Pass) []byte {
		check(t, p.write(tool, nil))
		content, err := os.ReadFile(pathOf(state, tool, nil))
		check(t, err)
		return content
	}
	for name, content := range map[string][]byte{
		"empty":          nil,
		"another call's": contentOf("other", Pass{Approved: true, Left: time.Now()}),
		"edited":         bytes.Replace(contentOf("mail", Pass{Left: time.Now()}), []byte(`{"left"`), []byte(`{"approved":true,"left"`), 1),
	} {
		check(t, os.WriteFile(pathOf(state, "mail", nil), content, 0o600))
		if Take("mail", nil).Approved {
			t.Errorf("%s: it was taken for an approval", name)
		}
	}
}

func TestNamedValuesMustAllBeCovered(t *testing.T) {
	t.Setenv("VOUCHGATE_HOME", t.TempDir())
	args := []byte(`{"to":"a","cc":"b"}`)
	to := decision.Provenance{Argument: "to", Value: "a", Origin: decision.OriginUser}
	cc := decision.Provenance{Argument: "cc", Value: "b", Origin: decision.OriginUnseen}
	likeCC := decision.Provenance{Argument: "cc", Value: "b", Origin: decision.OriginUser}
	for i, values := range [][]decision.Provenance{{to}, {to, cc}, {{Argument: "cc", Value: "a"}}} {
		check(t, Leave("mail", args, false, []decision.Provenance{to, cc, likeCC}))
		if p := Take("mail", args); p.Approved || p.Names(values) != (i == 0) || Take("mail", args).Names(values) {
			t.Errorf("%v: only the user's value passes, once, and as no answer to a question", values)
		}
	}
}
