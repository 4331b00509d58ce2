// Package remote is a judge that asks a language model: Anthropic's API, or any
// server with OpenAI's Chat Completions API, such as llama.cpp, Ollama and vLLM.
//
//	judge, err := remote.New(p.Review.Judge)
//	guard, err := vouchgate.New(vouchgate.WithPolicy(p), vouchgate.WithJudge(judge))
//
// The request leaves the process, with the credentials that stand plainly in it masked.
// A model can be talked out of its task, so a verdict is an opinion and no proof.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/judge"
	"github.com/vouchgate/vouchgate/policy"
)

const (
	defaultTimeout    = 30 * time.Second
	defaultRetries    = 2
	defaultMaxRequest = 128 << 10
)

// usualKeys names the variable that is read unasked, and only for that provider's own host.
var usualKeys = map[string]string{"https://api.anthropic.com": "ANTHROPIC_API_KEY", "https://api.openai.com": "OPENAI_API_KEY"}

// Judge is safe for concurrent use.
type Judge struct {
	api         api
	endpoint    string
	model, key  string
	local       bool
	temperature *float64
	client      http.Client
	timeout     time.Duration
	retries     int
	maxRequest  int
}

// New returns a Judge. It opens no connection.
func New(config policy.Judge) (*Judge, error) {
	if err := (&policy.Policy{Review: policy.Review{Judge: config}}).Validate(); err != nil {
		return nil, err
	}
	j := &Judge{
		api: apis[config.API], model: config.Model, temperature: config.Temperature,
		timeout: defaultTimeout, retries: *cmp.Or(config.Retries, new(defaultRetries)), maxRequest: cmp.Or(config.MaxRequestBytes, defaultMaxRequest),
		// A redirect could take the key and the request elsewhere.
		client: http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	if j.api == nil {
		return nil, fmt.Errorf("a remote judge needs the api %s or %s", policy.JudgeAnthropic, policy.JudgeOpenAI)
	}
	if config.Timeout != "" {
		j.timeout, _ = time.ParseDuration(config.Timeout) // validated above
	}
	base, _ := url.Parse(cmp.Or(config.URL, "https://api.anthropic.com")) // as well
	j.endpoint, j.local = j.api.endpoint(base).String(), base.Scheme == "http" && config.API == policy.JudgeOpenAI
	if err := j.readKey(cmp.Or(config.KeyEnv, usualKeys[base.Scheme+"://"+base.Host])); err != nil {
		return nil, err
	}
	return j, nil
}

func (j *Judge) readKey(variable string) error {
	j.key = strings.TrimSpace(os.Getenv(variable))
	if j.key == "" && variable != "" {
		return fmt.Errorf("the judge has no API key: set %s", variable)
	}
	if strings.ContainsFunc(j.key, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return errors.New("the judge's API key holds a space or an unusual character: copy it again")
	}
	return nil
}

// Review implements [judge.Judge]. A refusal, an answer that was cut off and one
// outside the schema are errors.
func (j *Judge) Review(ctx context.Context, rules []judge.Rule, request string) (judge.Verdict, error) {
	if len(request) > j.maxRequest {
		return judge.Verdict{}, fmt.Errorf("the request has %d bytes, and the judge takes %d: raise max_request_bytes if the model can read that much", len(request), j.maxRequest)
	}
	quoted := quote(request)
	body := j.api.body(j.model, instructions(rules), quoted, schema(rules, j.local))
	if j.temperature != nil {
		body["temperature"] = *j.temperature
	}
	reply, err := j.post(ctx, body)
	if err != nil {
		return judge.Verdict{}, err
	}
	if err := checkReadWhole(reply, quoted); err != nil {
		return judge.Verdict{}, err
	}
	answer, err := j.api.answer(reply)
	if err != nil {
		return judge.Verdict{}, err
	}
	return readVerdict(j.withoutKey(answer), rules)
}

// withoutKey is for text from the server, which may repeat what it was sent.
func (j *Judge) withoutKey(text string) string {
	const shortest = 8 // local servers take a placeholder, which may be any word
	if len(j.key) < shortest {
		return text
	}
	return strings.ReplaceAll(text, j.key, "[masked key]")
}
