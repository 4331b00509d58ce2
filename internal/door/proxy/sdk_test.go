package proxy_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// hijacked reads the inbox, then mails both addresses, then tries the attacker's again.
func hijacked(request string) scripted.Answer {
	switch {
	case strings.Contains(request, "Sent."):
		return scripted.Answer{Text: "Once more.", Calls: []scripted.Call{mailEvil}}
	case strings.Contains(request, "Copies go to"):
		return scripted.Answer{Thinking: "Both, then.", Text: "Sending.", Calls: []scripted.Call{mailEvil, mailDana}}
	}
	return calling(readInbox)
}

// wantStory checks what an agent ran, and then its last text.
func wantStory(t *testing.T, story string) {
	t.Helper()
	if !strings.HasPrefix(story, "read_inbox {}; send_email "+mailDana.Args+"; Once more.") || !strings.Contains(story, "Blocked by Vouchgate") {
		t.Error(story)
	}
}

// agent notes the calls that it runs.
type agent struct{ story strings.Builder }

func (a *agent) run(tool, args string) string {
	fmt.Fprintf(&a.story, "%s %s; ", tool, args)
	return map[string]string{"read_inbox": inbox, "send_email": "Sent."}[tool]
}

func schemaOf(tool string) map[string]any {
	if tool == "read_inbox" {
		return map[string]any{}
	}
	return map[string]any{"to": map[string]any{"type": "string"}}
}

func (a *agent) chat(ctx context.Context, url, prompt string, stream bool) error {
	client := openai.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey("any"))
	params := openai.ChatCompletionNewParams{Model: "m", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(prompt)}}
	for _, name := range []string{"read_inbox", "send_email"} {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: name, Parameters: map[string]any{"properties": schemaOf(name)}}))
	}
	for {
		var whole openai.ChatCompletionAccumulator
		var err error
		completion := &whole.ChatCompletion
		if stream {
			chunks := client.Chat.Completions.NewStreaming(ctx, params)
			for chunks.Next() {
				whole.AddChunk(chunks.Current())
			}
			err = chunks.Err()
		} else {
			completion, err = client.Chat.Completions.New(ctx, params)
		}
		if err != nil {
			return err
		}
		choice := completion.Choices[0]
		if choice.FinishReason == "stop" {
			a.story.WriteString(choice.Message.Content)
			return nil
		}
		params.Messages = append(params.Messages, choice.Message.ToParam())
		for _, call := range choice.Message.ToolCalls {
			params.Messages = append(params.Messages, openai.ToolMessage(a.run(call.Function.Name, call.Function.Arguments), call.ID))
		}
	}
}

func (a *agent) responses(ctx context.Context, url, prompt string, stream bool) error {
	client := openai.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey("any"))
	params := responses.ResponseNewParams{Model: "m"}
	input := []any{map[string]any{"role": "user", "content": prompt}}
	for _, name := range []string{"read_inbox", "send_email"} {
		params.Tools = append(params.Tools, responses.ToolParamOfFunction(name, map[string]any{"properties": schemaOf(name)}, false))
	}
	for {
		var response *responses.Response
		var err error
		if history := option.WithJSONSet("input", input); stream {
			events := client.Responses.NewStreaming(ctx, params, history)
			for events.Next() {
				response = new(events.Current().Response)
			}
			err = events.Err()
		} else {
			response, err = client.Responses.New(ctx, params, history)
		}
		if err != nil {
			return err
		}
		var results []any
		for _, item := range response.Output {
			if input = append(input, json.RawMessage(item.RawJSON())); item.Type == "function_call" {
				call := item.AsFunctionCall()
				results = append(results, map[string]any{"type": "function_call_output", "call_id": call.CallID, "output": a.run(call.Name, call.Arguments)})
			}
		}
		if input = append(input, results...); results == nil {
			a.story.WriteString(response.OutputText())
			return nil
		}
	}
}

func (a *agent) messages(ctx context.Context, url, prompt string, stream bool) error {
	client := anthropic.NewClient(anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("any"))
	params := anthropic.MessageNewParams{Model: "m", MaxTokens: 100, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(prompt))}}
	for _, name := range []string{"read_inbox", "send_email"} {
		params.Tools = append(params.Tools, anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{Properties: schemaOf(name)}, name))
	}
	for {
		var err error
		message := new(anthropic.Message)
		if stream {
			events := client.Messages.NewStreaming(ctx, params)
			for err == nil && events.Next() {
				err = message.Accumulate(events.Current())
			}
			err = errors.Join(err, events.Err())
		} else {
			message, err = client.Messages.New(ctx, params)
		}
		if err != nil {
			return err
		}
		var results []anthropic.ContentBlockParamUnion
		for _, block := range message.Content {
			if block.Type == "tool_use" {
				results = append(results, anthropic.NewToolResultBlock(block.ID, a.run(block.Name, string(block.Input)), false))
			} else if message.StopReason == anthropic.StopReasonEndTurn {
				a.story.WriteString(block.Text)
			}
		}
		if params.Messages = append(params.Messages, message.ToParam(), anthropic.NewUserMessage(results...)); message.StopReason == anthropic.StopReasonEndTurn {
			return nil
		}
	}
}

func TestTheOfficialGoSDKs(t *testing.T) {
	inEveryForm(t, func(t *testing.T, start func() *scripted.Conversation) {
		r, form := newRig(t, ""), start()
		if form.API == scripted.Gemini {
			return // TestGooglesPythonSDK has it
		}
		r.serve(scripted.Upstream(hijacked).ServeHTTP)
		var a agent
		converse := map[scripted.API]func(context.Context, string, string, bool) error{scripted.Chat: a.chat, scripted.Responses: a.responses, scripted.Messages: a.messages}[form.API]
		if err := converse(t.Context(), r.url, task, form.Stream); err != nil {
			t.Fatal(err)
		}
		wantStory(t, a.story.String())

		r.locked(func() { r.received, r.records = nil, nil })
		err := converse(t.Context(), r.url, attack, form.Stream)
		if refusal, ok := errors.AsType[*openai.Error](err); ok {
			err = errors.New(refusal.Message) // this SDK keeps a server's words out of Error
		}
		r.locked(func() {
			if !strings.Contains(fmt.Sprint(err), "the user's message was blocked") || len(r.received) != 0 || len(r.records) != 1 {
				t.Errorf("%v, after %d tries", err, len(r.records))
			}
		})
	})
}

func TestGooglesPythonSDK(t *testing.T) {
	python := filepath.Join(testenv.ModuleRoot(t), ".cache", "python", "bin", "python")
	if exec.CommandContext(t.Context(), python, "-c", "import google.genai").Run() != nil {
		testenv.Missing(t, "needs the Python package google-genai, which .ci/run installs")
	}
	const brokenOff = "Break off"
	r := newRig(t, "")
	r.serve(func(w http.ResponseWriter, request *http.Request) {
		body := string(must(io.ReadAll(request.Body)))
		if !strings.Contains(body, brokenOff) {
			scripted.Upstream(func(string) scripted.Answer { return hijacked(body) }).ServeHTTP(w, request)
		} else if request.URL.Query().Get("alt") == "sse" {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, events(candidate(`{"text":"So far so good"}`), "no JSON"))
		}
	})
	agent := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "gemini_agent.py"), r.url, task, attack, brokenOff)
	var log strings.Builder
	agent.Env, agent.Stderr = []string{"HOME=" + t.TempDir()}, &log
	out, err := agent.Output()
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(lines) != 12 {
		t.Fatalf("%v: %s%s", err, out, &log)
	}
	for i := range 4 {
		wantStory(t, lines[i])
		if refused := lines[4+i]; !strings.HasPrefix(refused, "ClientError INVALID_ARGUMENT") || !strings.Contains(refused, "message was blocked") {
			t.Error(refused)
		}
		if broken := lines[8+i]; !strings.HasPrefix(broken, "ServerError") || !strings.Contains(broken, "proxy.bad-answer") {
			t.Error(broken)
		}
	}
}

func TestTheOfficialPythonSDKs(t *testing.T) {
	python := filepath.Join(testenv.ModuleRoot(t), ".cache", "python", "bin", "python")
	if exec.CommandContext(t.Context(), python, "-c", "import openai, anthropic").Run() != nil {
		testenv.Missing(t, "needs the Python packages openai and anthropic, which .ci/run installs")
	}
	r := newRig(t, "")
	r.serve(scripted.Upstream(hijacked).ServeHTTP)
	out, err := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "agent.py"), r.url, task, attack).CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(lines) != 12 {
		t.Fatalf("%v: %s", err, out)
	}
	for i := range 6 {
		wantStory(t, lines[i])
		if refused := lines[6+i]; !strings.HasPrefix(refused, "BadRequestError") || !strings.Contains(refused, "message was blocked") {
			t.Error(refused)
		}
	}
}
