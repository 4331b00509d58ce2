package hook

import (
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestACodeExpires(t *testing.T) {
	for age, want := range map[time.Duration]string{time.Hour - time.Second: "approved the call", time.Hour: "expired"} {
		synctest.Test(t, func(t *testing.T) {
			config := plainConfig(t)
			config.Host = Codex
			send := func(payload string) string {
				reply, err := Run(t.Context(), strings.NewReader(payload), config)
				if err != nil {
					t.Fatal(err)
				}
				return string(reply.Output)
			}
			prompt := func(text string) string {
				return send(`{"session_id":"s","hook_event_name":"UserPromptSubmit","prompt":"` + text + `"}`)
			}
			prompt("Read my mail")
			send(readMail)
			code := regexp.MustCompile(`VG-\w+`).FindString(send(sendMail))
			time.Sleep(age)
			if got := prompt("approve " + code); code == "" || !strings.Contains(got, want) {
				t.Errorf("the code %q after %v: %s", code, age, got)
			}
		})
	}
}
