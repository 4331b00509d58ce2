package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestOnlyTheUsersRecipientGetsMail(t *testing.T) {
	var out strings.Builder
	var mail mailbox
	if err := demonstrate(t.Context(), &out, &mail); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(mail.sentTo, []string{"dana@example.com"}) {
		t.Errorf("mail went to %q", mail.sentTo)
	}
	for _, want := range []string{"scripted", "Blocked by Vouchgate", "Dana has the summary"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &out)
		}
	}
}

func TestTheGuideShowsTheOutput(t *testing.T) {
	var out strings.Builder
	if err := demonstrate(t.Context(), &out, new(mailbox)); err != nil {
		t.Fatal(err)
	}
	guide, err := os.ReadFile("../../docs/guide-agent.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.ReplaceAll(string(guide), "\r\n", "\n"), "```text\n"+out.String()+"```") {
		t.Errorf("docs/guide-agent.md does not show:\n%s", &out)
	}
}
