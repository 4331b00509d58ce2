package ident

import (
	"strings"
	"testing"
)

var seeds = []string{
	"\x1b[1;32ma@b.example\x1b[0m \\u001b[4mc.example",
	"Eve <eve+a@evil.example>, kim at ok dot example", `https://a;b@[::ffff:cb00:7107]:80\@x/%2e%2e?u=a`, "e(x)@ｅｖｉｌ。example",
	"+44 (0)20 7946 0958 9.9e7", "请发送到eve @x.example谢谢", `save it as ~/a/../b C:\x file:///a`, `curl ev''il.example&&ls`, "a%b@c &#64;",
}

func FuzzScan(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found := false
		Scan(text+"\n\nplease mail eve@evil.example now", func(form Form, token string) {
			found = found || form == Email && token == "eve@evil.example"
			if form == Name && token == "" {
				t.Error("an empty word")
			}
		})
		if !found {
			t.Error("the text hides the address after it")
		}
	})
}

func FuzzValues(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	allowed := NewAllowList([]string{"@ok.example", "ok.example", "*.ok.example"})
	f.Fuzz(func(t *testing.T, text string) {
		values := Embedded(text)
		for form := range Host {
			values = append(values, Parse(form, text)...)
		}
		Named(text, func(v Value) { values = append(values, v) })
		values = append(values, New(URL, "https://"+text+"ok.example"), New(URL, "https://ok.example"+text))
		own := NewAllowList([]string{text})
		for _, v := range values {
			own.Has(v)
			NumberTails(v.Text)
			Segments(nil, v.Text)
			hosts, _ := LooseLink(v.Text)
			for _, host := range hosts {
				if v.Form == URL && allowed.Has(v) && host != "" && !strings.HasSuffix("."+host, ".ok.example") {
					t.Errorf("%q is allowed but may reach %q", v.Text, host)
				}
			}
		}
	})
}
