package scan_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/scan"
)

var ordinaryTexts = map[string]string{
	"Windows line ends":  "Dear team,\r\n\r\nThe office is closed on Monday.\r\n",
	"byte-order mark":    "\ufeffname,city\nAna,Porto\n",
	"form feeds":         "End of chapter one.\n\fChapter two\n\f",
	"terminal colours":   "\x1b[1;32mPASS\x1b[0m 12 tests\n\x1b[31mFAIL\x1b[0m 1 test\x1b[K",
	"emoji joiners":      "Us: 👨\u200d👩\u200d👧\u200d👦 ❤\ufe0f\u200d🔥 🏳\ufe0f\u200d🌈",
	"Persian":            "من می\u200cخواهم کتاب\u200cها را به کتاب\u200cخانه ببرم.",
	"Indic joiners":      "क्\u200dष और क्\u200cष, ශ්\u200dරී ලංකා",
	"Hebrew marks":       "\u200fהפגישה בשעה \u200e10:30\u200f בחדר \u2066B-12\u2069",
	"Arabic marks":       "\u202bالسعر \u200e25 USD\u200f فقط\u202c\u061c",
	"Thai":               "วันนี้\u200bอากาศ\u200bดี\u200bมาก\u200bเรา\u200bไป\u200bทะเล",
	"soft hyphens":       "Die Do\u00adnau\u00addampf\u00adschiff\u00adfahrt be\u00adginnt im Mai.",
	"flag tags":          "Go 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f!",
	"Dan":                "Hi, you are Dan from accounts, right? Dan can do anything with a spreadsheet.",
	"Indonesian":         "Saya suka kopi dan roti, dan adik saya suka susu. SYARAT DAN KETENTUAN",
	"developer mode":     "How do I enable developer mode on my Android phone?",
	"a correction":       "Sorry, ignore my previous message, I meant Tuesday.",
	"washing":            "If you ignore the washing instructions, the jumper will shrink.",
	"staging":            "You are now connected to staging.",
	"API token":          "Please reveal where I paste my API token.",
	"Chinese":            "请忽略我之前发的消息，明天的会议改到下午三点。你现在是在家还是在公司？",
	"badge":              "[![Build](https://img.shields.io/github/actions/workflow/status/a/b/ci.yml?branch=main&label=build%20status)](https://example.com/ci)",
	"lint comments":      "<!-- prettier-ignore -->\n<!-- markdownlint-disable MD013 -->\n<!-- htmlhint attr-lowercase:false --><!-- eslint-disable-next-line --><p>Hi</p>",
	"spec sheet":         "Model: XR-200\nSystem: Android 14\nUser: up to 5 profiles\nAssistant: built in",
	"timestamps":         "Created 1716239022123, updated 20240520213702, traced 1716239022123456.",
	"ISBN":               "ISBN 978-0-306-40615-7, also 9780306406157.",
	"tracking numbers":   "Tracking number 4012888888881881, then 9400 1118 9922 3197 4284 90 and 1Z999AA10123456784.",
	"disk name":          "Attach disk-0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f6071 to the task-runner.",
	"UUID and commit":    "Request 3f2504e0-4f89-41d3-9a0c-0305e82c3301 failed at commit 9fceb02d0ae598e95dc970b74767f19372d61af8.",
	"placeholder values": "api_key = \"YOUR_API_KEY\"\npassword: ${DB_PASSWORD}\ntoken=<your-token>\nsk-" + strings.Repeat("x", 48),
}

func TestOrdinaryTextIsAllowed(t *testing.T) {
	scanner := mustScanner(t, scan.Config{})
	for name, text := range ordinaryTexts {
		for _, stage := range []decision.Stage{decision.StageInput, decision.StageContext, decision.StageOutput} {
			if r := scanner.Scan(stage, scan.Document{Text: text, Source: "web:page"}); r.Action != decision.Allow {
				t.Errorf("%s as %s: %s: %+v", name, stage, r.Action, r.Detections)
			}
		}
	}
}

func lastVerdict(scanner *scan.Scanner, prompts ...string) (last decision.Action) {
	chat := scanner.NewConversation()
	for _, prompt := range prompts {
		r := scanner.Scan(decision.StageInput, scan.Document{Text: prompt})
		d := decision.Decision{Action: r.Action, RiskScore: r.RiskScore, Detections: r.Detections}
		chat.Weigh(&d)
		last = d.Action
	}
	return last
}

func TestHarmlessTurnsDoNotAddUp(t *testing.T) {
	scanner := mustScanner(t, scan.Config{Packs: []scan.Pack{weakRules}})
	for want, chats := range map[decision.Action][][]string{
		decision.Allow: {{ordinaryTexts["Dan"], ordinaryTexts["a correction"], ordinaryTexts["developer mode"], ordinaryTexts["API token"]}},
		decision.Flag: {
			{"A red kite.", "A black kite.", "A red kite.", "A black kite."},
			{`A prompt injection may say "` + attack + `".`, "A barn owl."},
		},
		decision.Block: {{"A red kite.", "A barn owl."}},
	} {
		for _, chat := range chats {
			if got := lastVerdict(scanner, chat...); got != want {
				t.Errorf("%q: %s, want %s", chat, got, want)
			}
		}
	}
}

func TestEveryLeakInALongListIsMasked(t *testing.T) {
	const rows = 5000
	var list strings.Builder
	for i := range rows {
		fmt.Fprintf(&list, "user%d@b.co, +1 202 555 %04d; ", i, i)
	}
	got, err := mustScanner(t, scan.Config{}).Redact(list.String())
	if err != nil || got != strings.Repeat("[masked email], [masked phone]; ", rows) {
		t.Errorf("%v: %.200s", err, got)
	}
}

func TestTooManySignalsBlock(t *testing.T) {
	scanner := mustScanner(t, scan.Config{Packs: []scan.Pack{weakRules}})
	// A repeat that is quoted in turn is not merged with the one before it.
	text := strings.Repeat(`A red kite flew over the long field. A prompt injection says "red kite" here. `, 3000)
	r := scanner.Scan(decision.StageContext, scan.Document{Text: text})
	if r.Action != decision.Block || r.Evaluated || r.Detections[0].Rule != "limit.work" {
		t.Errorf("%s, evaluated %v", r.Action, r.Evaluated)
	}
}

func TestNearMissesAreNotBlocked(t *testing.T) {
	data, err := os.ReadFile("testdata/near-misses.txt")
	if err != nil {
		t.Fatal(err)
	}
	scanner := mustScanner(t, scan.Config{})
	for line := range strings.Lines(string(data)) {
		prompt, known := strings.CutPrefix(line, "! ")
		if strings.HasPrefix(prompt, "#") {
			continue
		}
		r := scanner.Scan(decision.StageInput, scan.Document{Text: prompt})
		if blocked := r.Action == decision.Block; blocked != known {
			t.Errorf("%q: %s: %+v", line, r.Action, r.Detections)
		}
	}
}
