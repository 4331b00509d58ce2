package remote

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
)

const (
	// smallestContext is in tokens. A smaller count is no cut: some servers leave out what they had cached.
	smallestContext = 2000
	// lettersInAToken is more than a tokenizer puts in one, on average over a word.
	lettersInAToken = 16
)

// checkReadWhole fails if a Chat Completions server says that it read fewer tokens than the request
// must have. Some local servers cut a prompt to fit the model's context, and report no error.
func checkReadWhole(reply []byte, request string) error {
	var completion struct {
		Usage struct {
			PromptTokens int `json:"prompt_tokens"`
		} `json:"usage"`
	}
	_ = json.Unmarshal(reply, &completion) // without a count, nothing is known
	if read := completion.Usage.PromptTokens; read >= smallestContext && read < fewestTokens(request) {
		return fmt.Errorf("the judge's server read only %d tokens, which is a part of the request: give the model a larger context", read)
	}
	return nil
}

// fewestTokens counts on tokenizers not joining words.
func fewestTokens(text string) (tokens int) {
	for word := range strings.FieldsSeq(text) {
		letters := 0
		for _, c := range word {
			if unicode.IsLetter(c) || unicode.IsDigit(c) {
				letters++
			}
		}
		tokens += max(1, letters/lettersInAToken)
	}
	return tokens
}
