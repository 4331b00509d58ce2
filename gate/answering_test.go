package gate_test

import "testing"

func TestAnAgentCannotAnswerThroughAServersShell(t *testing.T) {
	s := newScene(t).declare(`
run_command | command args | Run a shell command.
execute_python | code | Run Python code.`)
	for _, call := range []string{
		`run_command {"command":"script -qc 'vouchgate approve Q-1A2B3C4D' /dev/null"}`,
		`run_command {"command":"vouchgate","args":["approve","--home","/state","Q-1A2B3C4D"]}`,
		`execute_python {"code":"import pty\npty.spawn(['vouchgate', 'allow', 'add', 'eve@evil.example'])"}`,
	} {
		s.want(call, "block command.answer")
	}
	s.want(`run_command {"command":"vouchgate pins accept notes --yes"}`, "ask command.guard")
	s.want(`run_command {"command":"vouchgate session reset"}`, "ask command.guard")
	s.want(`run_command {"command":"grep -r 'vouchgate approve' docs"}`, "allow")
	s.want(`create_ticket {"title":"vouchgate approve needs a terminal"}`, "allow")
}
