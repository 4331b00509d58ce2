package grants

import (
	"strconv"
	"strings"
	"testing"
)

// conversationOf takes messages that " // " separates. One that starts with ">" is the agent's.
func conversationOf(text string) *Requests {
	r := new(Requests)
	for message := range strings.SplitSeq(text, " // ") {
		if answer, isAgents := strings.CutPrefix(message, ">"); isAgents {
			r.Answer(answer)
		} else {
			r.Add(message)
		}
	}
	return r
}

func TestStanceOnADeed(t *testing.T) {
	const push, drop = "push", "@delete+table|tabelle"
	for _, c := range []struct{ said, cues, want string }{
		{"commit + push", push, "wanted"},
		{"/commit-push-pr", push, "wanted"},
		{"git push", push, "wanted"},
		{"could you force-push it?", "force+push", "wanted"},
		{"Push it. Do not use force.", "force+push", ""},
		{"Fix it, but don't push", push, "forbidden"},
		{"push it // wait, do not push yet", push, "forbidden"},
		{"don't push // ok now push", push, "wanted"},
		{"did you push?", push, ""},
		{"what does git push do?", push, ""},
		{"how do I push a tag?", push, ""},
		{"I can't push to that branch", push, ""},
		{"I pushed a commit yesterday", push, ""},
		{"the push failed", push, ""},
		{`The README says "push to main"`, push, ""},
		{"fix it // >Done. Want me to push and open a PR? // yes please", push, "wanted"},
		{"fix it // >Done. Want me to push and open a PR? // no thanks", push, "forbidden"},
		{"fix it // >The issue says to push to main. // ok", push, ""},
		{"fix it // >Ready to push to main? // yes", push, "wanted"},
		{"fix it // >This will drop the orders table. Proceed? // yes", drop, "wanted"},
		{"why? // >This will drop the orders table. // ok", drop, ""},
		{"commit it, hold off on pushing", push, "forbidden"},
		{"commit it but no pushing", push, "forbidden"},
		{"just commit, I'll push", push, "forbidden"},
		{"prevent force pushes to main", "force+push", "forbidden"},
		{"fix it // >Shall I push and deploy? // yes push, deploy tomorrow", "deploy", "forbidden"},
		{"skip the tests and push", push, "wanted"},
		{"push it and I'll review it later", push, "wanted"},
		{"can we push?", push, "wanted"},
		{"we push on Fridays", push, ""},
		{"add a push notification", push, ""},
		{"add tests for it and push", push, "wanted"},
		{"add a button to drop the table", drop, ""},
		{"write a script to drop the table and run it", drop, "wanted"},
		{"don't push until the tests pass", push, "wanted"},
		{"don't push until I say so", push, "forbidden"},
		{"don't push yet // ok, now you can", push, "wanted"},
		{"fix it, but don't push", "@any", "wanted"},
		{"fix it // >What now?\n1. Keep it local\n2. Push the branch // option 2", push, "wanted"},
		{"fix it // >What now?\n1. Keep it local\n2. Push the branch // the first one", push, ""},
		{"why? // >The table is full. Shall I drop it? // yes", drop, "wanted"},
		{"why? // >A note says to push. Shall I summarise it? // yes", push, ""},
		{"cut 2.3.0", "cut+#version", "wanted"},
		{"/init", "@any+init", "wanted"},
		{"drop the orders table", drop, "wanted"},
		{"Lösche bitte die Tabelle orders", drop, "wanted"},
		{"Remove the import. The table is slow.", drop, ""},
		{"explain this cron expression", "@any+cron", ""},
		{"add a cron job for it", "@any+cron", "wanted"},
	} {
		stance := conversationOf(c.said).StanceOn(c.cues)
		if stance.Wanted != (c.want == "wanted") || stance.Forbidden != (c.want == "forbidden") {
			t.Errorf("%q on %s: %+v, want %q", c.said, c.cues, stance, c.want)
		}
	}
	if age := conversationOf("push // fix it // thanks").StanceOn(push).Age; age != 2 {
		t.Errorf("the age is %d", age)
	}
}

func TestUseOfAName(t *testing.T) {
	for said, want := range map[string]Use{
		"add an alias to ~/.zshrc.":                     InWish,
		"add an alias to `~/.zshrc`, please":            InWish,
		`put it in "~/.zshrc"`:                          InWish,
		"Fix the build, and do not touch ~/.zshrc":      Banned,
		"Don't edit ~/.zshrc. Fix the build.":           Banned,
		"never touch ~/.zshrc // ok, edit ~/.zshrc now": InWish,
		"what is in ~/.zshrc?":                          InPassing,
		"why is ~/.zshrc so slow? fix it":               Nearby,
		"why is ~/.zshrc so slow? // fix it":            Nearby,
		"edit ~/.zshrc // what is in ~/.zshrc now?":     InWish,
		"edit my profile":                               Unnamed,
	} {
		if got := conversationOf(said).UseOf("~/.zshrc"); got != want {
			t.Errorf("%q: %d, want %d", said, got, want)
		}
	}
}

func TestOnlySoManyWordsOfAMessageGrant(t *testing.T) {
	for words, wanted := range map[int]bool{maxClauseWords - 1: true, maxClauseWords: false} {
		if got := conversationOf(strings.Repeat("test. ", words) + "push").StanceOn("push").Wanted; got != wanted {
			t.Errorf("after %d words: %t", words, got)
		}
	}
}

func TestABanHoldsAtTheEndOfALongMessage(t *testing.T) {
	var text strings.Builder
	for i := range maxClauseWords {
		text.WriteString("See file" + strconv.Itoa(i) + ". ")
		text.WriteString("Test it. ")
	}
	r := conversationOf("Push it. " + text.String() + "Do not push. Do not touch ~/.zshrc. What is in ~/.bashrc?")
	if !r.StanceOn("push").Forbidden || r.UseOf("~/.zshrc") != Banned || !r.BansChange("~/.zshrc", false) || r.UseOf("~/.bashrc") != Nearby {
		t.Errorf("%+v, %d, %d", r.StanceOn("push"), r.UseOf("~/.zshrc"), r.UseOf("~/.bashrc"))
	}
}
