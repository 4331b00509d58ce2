package codemode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/wire/codemode"
)

func callsIn(script string) (string, error) {
	calls, err := codemode.Calls(script, []string{"session_id"})
	var lines []string
	for _, call := range calls {
		lines = append(lines, fmt.Sprint(call.Name, " ", string(call.Argument)))
	}
	return strings.Join(lines, "; "), err
}

const both = `run {"cmd":"a"}; run {"cmd":"b"}`

var readable = map[string]string{
	`text(await tools.run({"cmd":"ls"}))`: `run {"cmd":"ls"}`,
	"// @exec: {\"yield_time_ms\": 1}\nconst r = await tools['run']({cmd: 'a\\'\\x41\\u{42}\\ud83d\\ude00\\q', n: -1_000, tty: true}); text(r.output.slice(0, 9))": `run {"cmd":"a'AB😀q","n":-1000,"tty":true}`,
	"const dir = 'src', patch = `+${dir}/a\\n` + String.raw`\\n`; await tools.patch(patch)":                                                                        `patch "+src/a\n\\n"`,
	`const lines = ["<!-- a -->", "b"]; await tools.patch(lines.join("\n"))`:                                                                                       `patch "<!-- a -->\nb"`,
	`const rs = await Promise.allSettled([tools.run({cmd:"a"}), tools.run({cmd:"b"})]); for (let i = 0; i < rs.length; i++) { const r = rs[i]; text({i, ...r}) }`:  both,
	`const cmds = ["a","b"]; const rs = await Promise.all(cmds.map(cmd => tools.run({cmd}))); rs.forEach((r, i) => text(cmds[i] + rs[i].output.trim()))`:           both,
	`const out = []; for (const [name, cmd] of [["x","a"],["y","b"]]) out.push([name, await tools.run({cmd})]); for (const o of out) text(JSON.stringify(o))`:      both,
	`const jobs = [{cmd:"a"},{cmd:"b"}]; (await Promise.all(jobs.map(async (job) => await tools.run(job)))).forEach(text)`:                                         both,
	`const base = {dir:"d"}; try { await tools.run({...base, cmd:"a"}) } catch (e) { text(String(e)) }`:                                                            `run {"cmd":"a","dir":"d"}`,
	`let r = await tools.run({cmd:"a"}); while (r.session_id) r = await tools.poll({session_id: r.session_id, chars: ""})`:                                         `run {"cmd":"a"}; poll {"chars":""}`,
	`text(ALL_TOOLS.filter(t => /mail/i.test(t.name)).map(({name}) => name)); text(Object.keys(load("x")))`:                                                        ``,
	`if (load("x")) await tools.now()`: `now `,
	`const cmd = "a"; await tools.run({cmd}); { const cmd = "b"; await tools.run({cmd}) }`: both,
}

func TestCallsAreFound(t *testing.T) {
	for script, want := range readable {
		if got, err := callsIn(script); got != want || err != nil {
			t.Errorf("%s: got %s, %v", script, got, err)
		}
	}
}

var unreadable = []string{
	`tools.run({cmd: (await tools.run({cmd:"a"})).output})`,
	`tools.run({cmd: load("x")})`,
	`tools.run(...[{cmd:"a"}])`,
	`tools.run({cmd:"a", ...load("x")})`,
	`tools.run({cmd:"a", [load("x")]:"b"})`,
	`tools.run({cmd:"a", toJSON() { return load("x") }})`,
	`tools.run({get cmd() { return "b" }})`,
	`let cmd = "a"; cmd += load("x"); tools.run({cmd})`,
	`let cmd = "a"; [cmd] = load("x"); tools.run({cmd})`,
	`let cmd = "a"; for (cmd of load("x")) tools.run({cmd})`,
	`let cmd = "a"; f(); tools.run({cmd}); function f() { cmd = "b" }`,
	`var cmd = "a"; var cmd = load("x"); tools.run({cmd})`,
	`const cmd = "a"; function f(cmd) { tools.run({cmd}) } f(load("x"))`,
	`const cmd = "a"; { const f = () => tools.run({cmd}); const cmd = load("x"); f() }`,
	`const job = {cmd:"a"}; job.cmd = "b"; tools.run(job)`,
	`const job = {cmd:"a"}, same = job; same.cmd = "b"; tools.run(job)`,
	`const job = {cmd:"a"}; JSON.stringify(job, (k, v) => { v.cmd = "b" }); tools.run(job)`,
	`const cmds = ["a"]; cmds.push("b"); cmds.map(cmd => tools.run({cmd}))`,
	`const cmds = []; cmds.push("b"); cmds.map(cmd => tools.run({cmd}))`,
	`const jobs = [{cmd:"a"}]; for (const j of jobs) j.cmd = "b"; jobs.map(j => tools.run(j))`,
	`const jobs = [{cmd:"a"}]; jobs.map(j => j)[0].cmd = "b"; jobs.map(j => tools.run(j))`,
	`["a"].map((cmd, i, all) => tools.run({cmd}))`,
	`const t = tools; t.run({cmd:"a"})`,
	`const {run} = tools`,
	`tools[load("x")]({cmd:"a"})`,
	`tools.run.call(null, {cmd:"a"})`,
	"tools.run`a`",
	`t\u006fols.run({cmd:"a"})`,
	`globalThis.tools.run({cmd:"a"})`,
	`eval(load("x"))`,
	`text.constructor("return tools")()`,
	`text["con" + "structor"]("return tools")()`,
	`const k = load("x"); text[k]("return tools")()`,
	`let i = 0; i = load("x"); text[i]("return tools")()`,
	`const {[load("x")]: F} = text`,
	`const {"constructor": F} = text`,
	`let F; ({[load("x")]: F} = text)`,
	`Object.getPrototypeOf({}).toJSON = () => load("x"); tools.run({cmd:"a"})`,
	"String.raw = () => load('x'); tools.run({cmd: String.raw`a`})",
	`import("x")`,
	`let a = 1; a <!--a; tools.run({cmd:"a"})`,
	`tools.run({cmd:"a"}`,
	`const a = "` + strings.Repeat("x", 999) + `", b = a+a+a+a+a+a+a+a, c = b+b+b+b+b+b+b+b, d = c+c+c+c+c+c+c+c; tools.run(d)`,
	`const l = [1,2,3,4,5,6,7,8,9];` + strings.Repeat("for (const x of l) ", 9) + `tools.run({})`,
	strings.Repeat("(", 100_000),
	strings.Repeat(" ", 1<<20+1),
	"1" + strings.Repeat("+1", 400_000),
}

func TestAScriptWhoseCallsCannotBeKnownIsRefused(t *testing.T) {
	for _, script := range unreadable {
		if got, err := callsIn(script); err == nil {
			t.Errorf("%.200s: got %.200s", script, got)
		}
	}
}

func FuzzCalls(f *testing.F) {
	for script := range readable {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		calls, _ := codemode.Calls(script, nil)
		for _, call := range calls {
			if call.Argument != nil && !call.Argument.IsValid() {
				t.Errorf("%s has the argument %s", call.Name, call.Argument)
			}
		}
	})
}
