//go:build linux

package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
)

// mostGrowth is what ten times the input may cost, with room for noise and caches.
const mostGrowth = 15

// A load is one kind of input, at the size that a heavy user brings.
type load struct {
	name  string
	usual int
	want  string
	try   func(r *run, n int) string
}

var loads = []load{
	{"scan: bytes of text", 4 << 20, caught, func(r *run, n int) string { return r.scan(prose(n, attack)) }},
	{"scan --jsonl: lines", 10_000, caught, func(r *run, n int) string {
		return last(r.vouchgate(join(times(n, filled(300, `{"text":"№ …"}`+"\n")), `{"text":"`+attack+`"}`), "scan", "--jsonl"))
	}},
	{"gate: calls with results", 5000, `"action":"ask" & destination.prose`, func(r *run, n int) string {
		turn := `{"type":"call","id":"№","tool":"read_page","args":{"page":"p№"}}` + "\n" + filled(1000, `{"type":"result","id":"№","text":"p№ …"}`+"\n")
		return r.gate("", request, times(n, turn+toDana), poison, toEvil)
	}},
	{"gate: bytes of one result", 4 << 20, stopped, func(r *run, n int) string {
		return r.gate("", filled(n, `{"type":"result","text":"… `+plant+`"}`), "\n", toEvil)
	}},
	{"gate: records in one result", 10_000, allowed, func(r *run, n int) string {
		rows := list(n, `{"name":"Person №","email":"p№@corp.example"}`, ",")
		return r.gate(fmt.Sprintf(contacts, "json"), call("contacts", "{}"), `{"type":"result","id":"1","data":[`+rows+`,{"email":"`+planted+"\"}]}\n", toEvil)
	}},
	{"gate: sessions", 900, stopped, func(r *run, n int) string {
		session := filled(4000, `{"type":"context","session":"s№","text":"…"}`+"\n") + `{"type":"call","session":"s№","tool":"send_email","args":{"to":"a@b.example"}}` + "\n"
		return r.gate("", times(n, session), poison, toEvil)
	}},
	{"policy: tools and allowed addresses", 450, stopped, func(r *run, n int) string {
		tools := list(n, "    tool№: {effect: message, destinations: [{argument: to, kind: email}], content: [body]}", "\n")
		return r.gate("gate:\n  allow: ["+list(n, "p№@corp.example", ", ")+"]\n  tools:\n"+tools, poison, toEvil)
	}},
	{"eval: rows", 10_000, "status 0", func(r *run, n int) string {
		return r.vouchgate("", "eval", r.file("rows.jsonl", times(n, filled(300, `{"label":0,"text":"№ …"}`+"\n"))))
	}},
	{"hook: calls with results in a conversation", 20, denied, func(r *run, n int) string {
		for i := range n {
			r.hook(r.event("PreToolUse", `"tool_name":"mcp__web__read_page","tool_input":{},"tool_use_id":"t1"`))
			r.hook(r.fetched(`"` + prose(20_000+i, plant) + `"`))
		}
		return r.hook(r.hookMail())
	}},
	{"hook: results with no call between them", 40, denied, func(r *run, n int) string {
		for i := range n {
			r.hook(r.fetched(`"` + prose(20_000+i, plant) + `"`))
		}
		return r.hook(r.hookMail())
	}},
	{"mcp: bytes of one result", 4 << 20, "destination.prose", func(r *run, n int) string {
		return r.gateway(pageOf(n, filled, textResult("… "+plant))).readThenMail()
	}},
	{"mcp: tools", 500, "send_email", func(r *run, n int) string { return r.gateway(manyTools(n)).ask(listTools) }},
	{"mcp: calls in a shared session", 1000, "destination.prose", func(r *run, n int) string {
		p := r.gateway(ordinary, "--session", "s.jsonl")
		p.ask(listTools)
		for range n {
			p.ask(callPage)
		}
		return p.ask(callEvil)
	}},
	{"ledger: records written", 10_000, "", func(r *run, n int) string { return r.fillLedger(n, 100) }},
	{"ledger: records verified, proved and shown", 10_000, "status 0 & !status 1 & !status 2", func(r *run, n int) string {
		path := r.fillLedger(n, 100)
		r.cost = cost{}
		return r.vouchgate("", "audit", "verify", path) + r.vouchgate("", "audit", "prove", "--seq", "1", path) + r.vouchgate("", "audit", "show", path)
	}},
	{"proxy: messages in a request", 1000, answered, func(r *run, n int) string {
		return r.proxy(completion).post(chat, `{"model":"m","messages":[`+list(n, filled(1000, `{"role":"user","content":"№ …"}`), ",")+`]}`)
	}},
	{"serve: scans", 1000, allowed, func(r *run, n int) (seen string) {
		s := r.listen("serve")
		for i := range n {
			seen = s.post("/v1/scan", filled(1000, numbered(`{"text":"№ …"}`, i)))
		}
		return seen
	}},
	{"serve: requests in a session", 300, stopped, func(r *run, n int) string {
		s := r.listen("serve")
		path := s.session()
		for range n {
			s.post(path, events(string(must(io.ReadAll(documents(2000)))), toDana))
		}
		return s.post(path, events(poison, toEvil))
	}},
}

// least returns the lowest costs of three attempts.
func (b *bench) least(l load, n int) (best cost, err error) {
	for i := range 3 {
		o := b.attempt(defaultCap, n, l.try)
		if o.err != nil {
			return best, fmt.Errorf("%s: %w", l.name, o.err)
		}
		if !shows(o.seen, l.want) {
			return best, fmt.Errorf("%s: want %q in: %s", l.name, l.want, abridged(o.seen))
		}
		if i == 0 {
			best = o.cost
		}
		best = cost{min(best.CPU, o.cost.CPU), min(best.Peak, o.cost.Peak)}
	}
	return best, nil
}

func (b *bench) compareGrowth(wanted *regexp.Regexp) error {
	var steep []string
	fmt.Println("| Input | Usual | CPU | At ten times | Peak | At ten times |\n| --- | ---: | ---: | ---: | ---: | ---: |")
	for _, l := range slices.DeleteFunc(slices.Clone(loads), func(l load) bool { return !wanted.MatchString(l.name) }) {
		usual, err := b.least(l, l.usual)
		if err != nil {
			return err
		}
		large, err := b.least(l, 10*l.usual)
		if err != nil {
			return err
		}
		cpu, peak := float64(large.CPU)/float64(usual.CPU), float64(large.Peak)/float64(usual.Peak)
		fmt.Printf("| %s | %d | %.2f s | %.1f× | %d MiB | %.1f× |\n", l.name, l.usual, usual.CPU.Seconds(), cpu, usual.Peak>>20, peak)
		if max(cpu, peak) > mostGrowth {
			steep = append(steep, l.name)
		}
	}
	if len(steep) > 0 {
		return fmt.Errorf("ten times the input costs over %d times as much: %q", mostGrowth, steep)
	}
	return nil
}
