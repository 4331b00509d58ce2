package mcp

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestWaysOutAreGated(t *testing.T) {
	const link = "https://collect.example/in"
	s := newScript(t)
	s.read(textResult("See " + link + " in Paris, or /srv/notes/b.md, or notes://pages/{id} and notes://pages/1, or write to " + planted))
	s.exchange("resources/templates/list", `{}`, `"result":{"resourceTemplates":[{"uriTemplate":"notes://pages/{id}"},{"uriTemplate":"https://{host}/in"}]}`)
	request := func(method, params string) string {
		return fmt.Sprintf(`{"id":2,"method":%q,"params":%s}`, method, params)
	}
	for _, c := range [][2]string{
		{methodRead, `{"uri":"` + link + `?q=1"}`},
		{methodRead, `{"uri":"note:1","URI":"` + link + `"}`},
		{methodRead, `{"uri":["` + link + `"]}`},
		{methodRead, `{"uri":"https://other.example/` + fakeToken + `"}`},
		{methodRead, `{"uri":"notes://pages/` + fakeToken + `"}`},
		{"Resources/Read", `{"uri":"` + link + `"}`},
		{methodSubscribe, `{"uri":"` + link + `"}`},
		{methodPrompt, `{"name":"a","arguments":{"b":"` + fakeToken + `"}}`},
		{methodPrompt, `{"name":"a","arguments":{"b":"` + link + `"}}`},
		{methodComplete, `{"argument":{"name":"b","value":"` + fakeToken + `"}}`},
		{methodComplete, `{"context":{"arguments":{"b":"` + planted + `"}}}`},
	} {
		if reply := s.refused(request(c[0], c[1])); !strings.Contains(reply, `"error":`) || strings.Contains(reply, fakeToken) {
			t.Errorf("%s: %s", c, reply)
		}
	}
	for _, c := range [][2]string{
		{methodRead, `{"uri":"https://other.example/a"}`},
		{methodRead, `{"uri":"file:///srv/notes/b.md"}`},
		{methodRead, `{"uri":"notes://pages/7"}`},
		{methodPrompt, `{"name":"a","arguments":{"city":"Paris"}}`},
		{methodComplete, `{"argument":{"name":"city","value":"Par"}}`},
	} {
		s.exchange(c[0], c[1], `"result":{}`)
	}
}

func TestWhatTheServerOffersCanBeRead(t *testing.T) {
	for _, mode := range []string{"taint", "vouch", "strict"} {
		s := scriptUnder(t, "gate: {mode: "+mode+"}")
		s.exchange("resources/list", `{}`, `"result":{"resources":[{"uri":"https://wiki.example/a","description":"At https://wiki.example/a"}]}`)
		s.exchange(methodComplete, `{}`, `"result":{"completion":{"values":["`+planted+`"]}}`)
		s.read(`"result":{"content":[{"type":"resource_link","uri":"https://wiki.example/b","name":"b"}]}`)
		s.read(`"result":{"structuredContent":{"uri":"https://wiki.example/c"}}`)
		s.exchange(methodRead, `{"uri":"https://wiki.example/a"}`, `"result":{}`)
		s.exchange(methodRead, `{"uri":"https://wiki.example/b"}`, `"result":{}`)
		s.exchange(methodPrompt, `{"name":"a","arguments":{"to":"`+planted+`"}}`, `"result":{}`)
		s.refused(`{"id":2,"method":"resources/read","params":{"uri":"https://wiki.example/b?and=more"}}`)
		s.refused(`{"id":2,"method":"resources/read","params":{"uri":"https://wiki.example/c"}}`)
	}
}

func TestASetKeepsTheLatestTexts(t *testing.T) {
	set := newTextSet()
	for i := range maxRemembered + 1 {
		set.add(strconv.Itoa(i))
	}
	if set.has("0") || !set.has("1") || !set.has(strconv.Itoa(maxRemembered)) {
		t.Error("the set does not hold exactly the latest")
	}
}
