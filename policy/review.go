package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/choice"
	"github.com/vouchgate/vouchgate/judge"
)

const (
	maxForbidden = 100
	maxRuleText  = 4000
	maxRetries   = 10
)

// Review says in prose what prompts may not ask for, and who judges that.
type Review struct {
	Forbid []judge.Rule `json:"forbid,omitzero"`
	// OnConflict (flag) is the verdict on a prompt that breaks a rule, and OnFailure
	// (block) that on one that was not evaluated. Each is flag or block.
	OnConflict decision.Action `json:"on_conflict,omitzero"`
	OnFailure  decision.Action `json:"on_failure,omitzero"`
	Judge      Judge           `json:"judge,omitzero"`
}

// JudgeAPI is a kind of judge.
type JudgeAPI string

// The kinds. All but the first need package judge/remote.
const (
	JudgeTerms     JudgeAPI = "terms"
	JudgeAnthropic JudgeAPI = "anthropic"
	JudgeOpenAI    JudgeAPI = "openai" // or any server with its Chat Completions API
)

// Judge configures a judge. docs/gate.md gives the defaults.
type Judge struct {
	API JudgeAPI `json:"api,omitzero"`
	// URL is the base address, as the API's own clients take it.
	URL   string `json:"url,omitzero"`
	Model string `json:"model,omitzero"`
	// KeyEnv names the environment variable that holds the API key.
	KeyEnv string `json:"key_env,omitzero"`
	// Timeout, such as "30s", applies to each attempt.
	Timeout         string   `json:"timeout,omitzero"`
	Retries         *int     `json:"retries,omitzero"`
	Temperature     *float64 `json:"temperature,omitzero"`
	MaxRequestBytes int      `json:"max_request_bytes,omitzero"`
}

func isRuleName(name string) bool {
	const longest = 64
	foreign := func(c rune) bool {
		return !unicode.In(c, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("._-", c)
	}
	return name != "" && name != "none" && utf8.RuneCountInString(name) <= longest && !strings.ContainsFunc(name, foreign)
}

func isVariableName(name string) bool {
	return strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

func (r *Review) validate() error {
	err := cmp.Or(
		choice.Check("on_conflict", r.OnConflict, decision.Flag, decision.Block),
		choice.Check("on_failure", r.OnFailure, decision.Flag, decision.Block),
		validateForbidden(r.Forbid),
	)
	if err != nil {
		return err
	}
	if r.Judge.API == JudgeTerms {
		if _, err := (judge.Terms{}).Review(context.Background(), r.Forbid, ""); err != nil {
			return err
		}
	}
	return r.Judge.validate()
}

func validateForbidden(rules []judge.Rule) error {
	if len(rules) > maxForbidden {
		return fmt.Errorf("a policy forbids at most %d things: merge some", maxForbidden)
	}
	for i, rule := range rules {
		switch name := rule.Name(); {
		case rule.Text == "" || len(rule.Text) > maxRuleText:
			return fmt.Errorf(`a rule needs "text" that says what is forbidden, in at most %d bytes`, maxRuleText)
		case !isRuleName(name):
			return fmt.Errorf(`%.70q cannot name a rule: give it an "id" of up to 64 letters, digits and hyphens, other than none`, name)
		case slices.ContainsFunc(rules[:i], func(earlier judge.Rule) bool { return earlier.Name() == name }):
			return fmt.Errorf(`two rules are named %q: give one another "id"`, name)
		}
	}
	return nil
}

func (j Judge) validate() error {
	timeout, err := time.ParseDuration(j.Timeout)
	switch {
	case j == Judge{} || j == Judge{API: JudgeTerms}:
		return nil
	case j.API == JudgeTerms:
		return errors.New("the terms judge takes no other setting: remove them")
	case j.API == "":
		return fmt.Errorf(`the judge's api is "": use %s, %s or %s`, JudgeAnthropic, JudgeOpenAI, JudgeTerms)
	case j.API != JudgeAnthropic && j.API != JudgeOpenAI:
		return choice.Check("the judge's api", j.API, JudgeAnthropic, JudgeOpenAI, JudgeTerms)
	case !isVariableName(j.KeyEnv): // not quoted: it may be the key itself
		return errors.New("key_env takes the name of an environment variable, in capitals, and not the key")
	case j.Timeout != "" && (err != nil || timeout <= 0):
		return fmt.Errorf("timeout is %.40q: write a time with its unit, such as 30s", j.Timeout)
	case j.Retries != nil && (*j.Retries < 0 || *j.Retries > maxRetries):
		return fmt.Errorf("retries is %d: give 0 to %d", *j.Retries, maxRetries)
	case j.Temperature != nil && !(*j.Temperature >= 0 && *j.Temperature <= 2):
		return errors.New("temperature is out of range: give 0 to 2")
	case j.MaxRequestBytes < 0:
		return errors.New("max_request_bytes is below 0: remove it for the default")
	case j.Model == "":
		return errors.New(`the judge needs a "model": give the name that its server knows`)
	case j.URL == "" && j.API == JudgeOpenAI:
		return errors.New(`the judge needs a "url", such as http://localhost:11434/v1 or https://api.openai.com/v1`)
	}
	return j.validateURL()
}

func (j Judge) validateURL() error {
	address, err := url.Parse(j.URL)
	switch {
	case j.URL == "":
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "":
		return errors.New("the judge's url must start with http:// or https:// and a host")
	case address.User != nil:
		return errors.New("the judge's url holds a user or password: put the key in a variable, and name that as key_env")
	case j.KeyEnv != "" && address.Scheme == "http" && !isLoopback(address.Hostname()):
		return errors.New("the judge's key would cross the network in the clear: give an https url")
	}
	return nil
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

// expandForbidden lets a rule be written as its text alone.
func expandForbidden(list *node) {
	if list == nil || list.kind != sequence {
		return
	}
	for _, entry := range list.children {
		if entry.kind == scalar {
			text := *entry
			text.key, text.keyAt = "text", text.at
			*entry = node{kind: mapping, at: text.at, children: []*node{&text}}
		}
	}
}
