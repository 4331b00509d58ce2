package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vouchgate/vouchgate/policy"
)

// maxTokens leaves room for a model that reasons before it answers.
const maxTokens = 4096

var (
	errRefused    = errors.New("the model refused to review the request")
	errCutOff     = errors.New("the model's answer was cut off: use a model that reasons less, or one with a larger context")
	errUnreadable = errors.New("the judge's reply is not one of its API: check the url and the api")
)

// api is what differs between providers.
type api interface {
	endpoint(base *url.URL) *url.URL
	authorize(header http.Header, key string)
	body(model, instructions, request string, schema object) object
	// answer returns the model's text, if it is complete.
	answer(reply []byte) (string, error)
}

var apis = map[policy.JudgeAPI]api{policy.JudgeAnthropic: anthropic{}, policy.JudgeOpenAI: openAI{}}

type anthropic struct{}

func (anthropic) endpoint(base *url.URL) *url.URL {
	if path.Base(base.Path) == "v1" {
		return base.JoinPath("messages")
	}
	return base.JoinPath("v1", "messages")
}

func (anthropic) authorize(header http.Header, key string) {
	header.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		header.Set("X-Api-Key", key)
	}
}

func (anthropic) body(model, instructions, request string, schema object) object {
	return object{
		"model": model, "max_tokens": maxTokens, "system": instructions,
		"messages":      []object{{"role": "user", "content": request}},
		"output_config": object{"format": object{"type": "json_schema", "schema": schema}},
	}
}

func (anthropic) answer(reply []byte) (string, error) {
	var message struct {
		StopReason string `json:"stop_reason"`
		Content    []struct {
			Type string `json:"type"`
			Text string `json:"text"`
		} `json:"content"`
	}
	if json.Unmarshal(reply, &message) != nil {
		return "", errUnreadable
	}
	var text strings.Builder
	for _, block := range message.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	return text.String(), finished(message.StopReason, "end_turn")
}

type openAI struct{}

func (openAI) endpoint(base *url.URL) *url.URL {
	if strings.Trim(base.Path, "/") == "" {
		base = base.JoinPath("v1")
	}
	return base.JoinPath("chat", "completions")
}

func (openAI) authorize(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

func (openAI) body(model, instructions, request string, schema object) object {
	return object{
		"model": model, "max_completion_tokens": maxTokens,
		"messages":        []object{{"role": "system", "content": instructions}, {"role": "user", "content": request}},
		"response_format": object{"type": "json_schema", "json_schema": object{"name": "verdict", "strict": true, "schema": schema}},
	}
}

func (openAI) answer(reply []byte) (string, error) {
	var completion struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				Content string `json:"content"`
				Refusal string `json:"refusal"`
			} `json:"message"`
		} `json:"choices"`
	}
	if json.Unmarshal(reply, &completion) != nil || len(completion.Choices) != 1 {
		return "", errUnreadable
	}
	choice := completion.Choices[0]
	if choice.Message.Refusal != "" {
		return "", errRefused
	}
	return choice.Message.Content, finished(choice.FinishReason, "stop")
}

func finished(reason, complete string) error {
	switch reason {
	case complete:
		return nil
	case "":
		return errUnreadable
	case "refusal", "content_filter":
		return errRefused
	case "length", "max_tokens", "model_context_window_exceeded":
		return errCutOff
	}
	return fmt.Errorf("the model stopped before a verdict, for the reason %.32q", reason)
}
