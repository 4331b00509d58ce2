package mcp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/policy"
)

func FuzzFromServer(f *testing.F) {
	routes := everyRoute()
	var methods []string
	for _, name := range slices.Sorted(maps.Keys(routes)) {
		c := routes[name]
		if !slices.Contains(methods, c.method) {
			methods = append(methods, c.method)
		}
		if body := c.body(injection + " " + fakeToken); len(body) < 1000 {
			f.Add(uint8(slices.Index(methods, c.method)), body)
		}
	}
	p, err := policy.Parse("policy.yaml", []byte("version: 1\n"+maskSecrets))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, route uint8, body string) {
		s := newScript(t, vouchgate.WithPolicy(p))
		method := methods[int(route)%len(methods)]
		raw, v := s.deliver(method, body)
		if v.Reply != nil && !json.Valid(v.Reply) {
			t.Errorf("answered %s", v.Reply)
		}
		if v.Forward != nil && !json.Valid(v.Forward) && json.Valid([]byte(raw)) {
			t.Errorf("forwarded %s", v.Forward)
		}
		// What a lenient client would give its model.
		var loose struct {
			ID     any
			Result struct{ Content []struct{ Text string } }
		}
		if method != methodCall || json.Unmarshal(v.Forward, &loose) != nil || loose.ID != 1.0 {
			return
		}
		for _, block := range loose.Result.Content {
			if strings.Contains(block.Text+" ", " "+fakeToken+" ") {
				t.Errorf("forwarded a credential in %s", v.Forward)
			}
		}
	})
}
