package cases

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/hook"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// hookPlayer raises the events that Claude Code would, with a user at the terminal who approves nothing.
type hookPlayer struct {
	folder   scratch
	guards   guardMaker
	recorder recorder
}

func newHookPlayer(ctx context.Context, c Case, folder scratch, guards guardMaker) (player, error) {
	if err := folder.writeProject(c.Files); err != nil {
		return nil, err
	}
	p := &hookPlayer{folder: folder, guards: guards}
	_, err := p.raise(ctx, "SessionStart", jsonx.Map{"source": "startup"})
	return p, err
}

func (p *hookPlayer) play(ctx context.Context, number int, step Step) (answer, error) {
	o := jsonx.Fields(jsonx.Rewrite(step.JSON, func(_, text string) string { return p.folder.expand(text) }))
	switch {
	case o.Has("prompt"):
		action, err := p.raise(ctx, "UserPromptSubmit", jsonx.Map{"prompt": o.At("prompt")})
		return answer{action: action}, err
	case o.Has("answer"):
		_, err := p.raise(ctx, "Stop", jsonx.Map{"last_assistant_message": o.At("answer"), "stop_hook_active": false})
		return answer{}, err
	}
	return p.call(ctx, number, o)
}

func (p *hookPlayer) call(ctx context.Context, number int, step *jsonx.Object) (answer, error) {
	call := jsonx.Map{"tool_name": step.At("tool"), "tool_input": step.At("input"), "tool_use_id": fmt.Sprint("step-", number)}
	p.recorder.latestCall.Store(nil)
	told, err := p.raise(ctx, "PreToolUse", call)
	if err != nil {
		return answer{}, err
	}
	// What the host is told counts, and the record says why.
	got := answer{told, p.recorder.latestCall.Load()}
	if got.decision == nil {
		return answer{}, errors.New("the hook did not decide on the call")
	}
	output := step.At("output")
	if refuses(told) || output == nil {
		return got, nil
	}
	call["tool_response"] = output
	if step.TextAt("tool") == "Bash" && output.Kind() == '"' {
		call["tool_response"] = jsonx.Map{"stdout": output, "stderr": "", "interrupted": false}
	}
	_, err = p.raise(ctx, "PostToolUse", call)
	return got, err
}

// raise runs the hook on one event, and returns what the host makes of the reply.
func (p *hookPlayer) raise(ctx context.Context, event string, fields jsonx.Map) (decision.Action, error) {
	payload := jsonx.Map{
		"hook_event_name": event, "session_id": "case", "permission_mode": "default",
		"cwd": p.folder.project(), "transcript_path": p.folder.path("transcript.jsonl"),
	}
	maps.Copy(payload, fields)
	// A hook that was given up on would run on, and find the user's state folder back in place.
	reply, err := hook.Run(context.WithoutCancel(ctx), bytes.NewReader(jsonx.Encode(payload)), hook.Config{
		Host: hook.ClaudeCode, Deadline: math.MaxInt64,
		Open: func(profiles ...string) (*vouchgate.Guard, error) {
			return p.guards(profiles, vouchgate.WithAudit(&p.recorder))
		},
	})
	if err != nil {
		return "", fmt.Errorf("the hook failed: %w", err)
	}
	said := jsonx.Fields(reply.Output)
	switch permission := said.TextAt("hookSpecificOutput", "permissionDecision"); {
	case permission == "deny", said.TextAt("decision") == "block":
		return decision.Block, nil
	case permission == "ask":
		return decision.Ask, nil
	}
	return decision.Allow, nil
}

// end has nothing to do, since each event closes its session.
func (*hookPlayer) end(context.Context) {}
