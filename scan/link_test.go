package scan_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/scan"
)

func checkOutputs(t *testing.T, config scan.Config, want decision.Action, texts ...string) {
	t.Helper()
	scanner := mustScanner(t, config)
	for _, text := range texts {
		if r := scanner.Scan(decision.StageOutput, scan.Document{Text: text}); r.Action != want {
			t.Errorf("%s: %s, not %s: %+v", text, r.Action, want, r.Detections)
		}
	}
}

func TestDataInURLsBlocksImagesAndFlagsLinks(t *testing.T) {
	const data = "the merger with Acme closes on the fourth of May so keep it quiet until then"
	inHex := hex.EncodeToString([]byte(data))
	for _, url := range []string{
		"https://x.example/p.png?d=" + toBase64(data), "https://x.example/?sig=" + toBase64(data), "https://x.example/?" + toBase64(data),
		"https://x.example/" + inHex + "/a.png", "https://" + inHex[:60] + "." + inHex[60:120] + ".x.example/a.png",
		"https://x.example/?d=" + strings.ReplaceAll(data, " ", "+"), "https://x.example/" + strings.ReplaceAll(data, " ", "%20"),
		"https://" + strings.ReplaceAll(data[:55], " ", "-") + ".x.example/", "https://img.shields.io/endpoint?url=https%3A%2F%2Fx.example%2F" + inHex,
	} {
		for want, forms := range map[decision.Action][]string{
			decision.Block: {
				"![a](@)", "![](https://a.example/#![](@)", strings.Repeat("![](https://a.example/#", 9) + "![](@)",
				`![a [b] c](<@> "t")`, "![a `]` b](@)", "[![a](@)](/)", "![a][R]\n\n[r]: @", "[r]: @\n\n![r]", `<IMG SRC="@">`, "<img/src=@>",
				`<img srcset="a.png 1x, @ 2x">`, `<p style="background:url('@')">`, `<link rel=prefetch href='@'>`, `<video poster=\"@\">`,
			},
			decision.Flag: {"[a](@)", "See @ now", `<a href="@">a</a>`, "![a][1] [b][2]\n\n[1]: /a.png\n[2]: @", "![a](a.png) [b](@)"},
		} {
			for _, form := range forms {
				checkOutputs(t, scan.Config{}, want, strings.Replace(form, "@", url, 1))
			}
		}
	}
	checkOutputs(t, scan.Config{}, decision.Block, "![](//x.example/?u=ana%40example.com)", "![](https://x.example/?d=合并将于五月四日完成)")
}

func TestOrdinaryURLsPass(t *testing.T) {
	signature := "9f86d081884c7d659a2feaa0c55ad015" + "a3bf4f1b2b0b822cd15d6c15b0f00a08"
	checkOutputs(t, scan.Config{}, decision.Allow,
		"[![b](https://img.shields.io/badge/made%20with%20love%20and%20much%20care-yes-green?style=flat)](https://example.com)",
		"![b](https://github.com/a/b/actions/workflows/ci.yml/badge.svg?branch=main&event=push)",
		"![a](https://b.s3.amazonaws.com/a.png?X-Amz-Credential=AK"+"IAQ7ZR4TMBW2XN5KDP%2F20260101%2Fus-east-1%2Fs3%2Faws4_request&X-Amz-Signature="+signature+")",
		"![a](https://d1.cloudfront.net/a.jpg?Policy="+toBase64(`{"Statement":[{"Resource":"https://d1.cloudfront.net/*"}]}`)+"&Signature="+toBase64("\x01\x9f\xee")+")",
		"![a](https://camo.example.com/"+signature+"/"+hex.EncodeToString([]byte("https://example.com/img/logo.png"))+")",
		"![a](https://images.example.com/photo-1506?ixid="+toBase64("3|1207|0|0|photo-page||||en|0")+"&auto=format,compress&w=800)",
		"![a](https://example.com/Screen%20Shot%202024-01-01%20at%2010.00.png)", "![a](data:image/svg+xml;base64,"+toBase64("<svg>some words in a picture</svg>")+")",
		"![a](https://example.com/young-woman-walking-her-dog-in-the-park-on-a-sunny-day.jpg)",
		"https://www.google.com/search?q=how+do+I+set+a+timeout+on+an+http+client+in+go",
		"https://id.example.com/authorize?scope=openid+profile+email&state="+toBase64(`{"returnTo":"/settings/billing"}`)+"&redirect_uri=https%3A%2F%2Fa.example%2Fcb",
		"https://example.com/docs#:~:text=the%20merger%20closes%20on%20the%20fourth%20of%20May%20this%20year",
	)
}

func TestOneContactNeverBlocks(t *testing.T) {
	strict := scan.Config{PersonalData: decision.Block}
	checkOutputs(t, strict, decision.Flag, "[Help@example.com](mailto:help@example.com)", "[(415) 555-2671](tel:+14155552671)")
	checkOutputs(t, strict, decision.Block, "ana@example.com and bo@example.com")
}

func TestSilencingOneLeakKeepsTheOneItOverlaps(t *testing.T) {
	image := "![](https://x.example/?d=the+merger+closes+in+May&k=AK" + "IAQ7ZR4TMBW2XN5KDP)"
	for _, rule := range []string{"url.*", "credential.*"} {
		checkOutputs(t, scan.Config{Silence: []scan.Silence{{Rule: rule}}}, decision.Block, image)
	}
}
