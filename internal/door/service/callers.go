package service

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Right is what a token may do.
type Right uint8

// The rights. The unexported ones are only what a route can need.
const (
	Decide Right = 1 << iota              // scan, review and keep sessions
	Read                                  // the ledger and the open questions
	Answer                                // approve and decline questions
	All          = Decide | Read | Answer // and reload the policy

	anyToken Right = 0
	public   Right = 1 << 6
	probe    Right = 1 << 7
)

// Caller is whoever holds one of some tokens. Its sessions are its own.
type Caller struct {
	Name   string
	Rights Right
	Tokens []string
}

// TokenVariable holds the token that has every right, whose caller is AdminName.
const (
	TokenVariable = "VOUCHGATE_TOKEN"
	AdminName     = "admin"
)

const longestName = 32

// ReadCallers finds the tokens in an environment: VOUCHGATE_TOKEN, and VOUCHGATE_DECIDE_TOKEN,
// VOUCHGATE_READ_TOKEN and VOUCHGATE_ANSWER_TOKEN with or without _NAME. Commas part
// several tokens of one caller, for a change-over.
func ReadCallers(environment []string) (callers []Caller, err error) {
	tokenVariable := regexp.MustCompile(`^VOUCHGATE_(?:(DECIDE|READ|ANSWER)_)?TOKEN(?:_(.*))?$`)
	owners := map[string]string{}
	for _, setting := range slices.Sorted(slices.Values(environment)) {
		variable, value, _ := strings.Cut(setting, "=")
		match := tokenVariable.FindStringSubmatch(variable)
		if match == nil {
			continue
		}
		c, err := readCaller(match[1], strings.ToLower(match[2]), value)
		if err != nil {
			return nil, fmt.Errorf("%s %w", variable, err)
		}
		for _, token := range c.Tokens {
			if owner, taken := owners[token]; taken {
				return nil, fmt.Errorf("%s repeats a token of %s: give each caller its own", variable, owner)
			}
			owners[token] = variable
		}
		callers = append(callers, c)
	}
	return callers, nil
}

func readCaller(right, name, tokens string) (c Caller, err error) {
	wellFormed := len(name) <= longestName && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	c = Caller{Name: name, Rights: map[string]Right{"": All, "DECIDE": Decide, "READ": Read, "ANSWER": Read | Answer}[right]}
	switch {
	case right == "" && name != "":
		return c, fmt.Errorf("is not understood: write VOUCHGATE_DECIDE_TOKEN_%s, VOUCHGATE_READ_TOKEN_%[1]s or VOUCHGATE_ANSWER_TOKEN_%[1]s", strings.ToUpper(name))
	case right == "":
		c.Name = AdminName
	case name == "":
		c.Name = strings.ToLower(right)
	case !wellFormed || name == AdminName:
		return c, fmt.Errorf("must end in a name of up to 32 letters, digits and underscores, other than %s", strings.ToUpper(AdminName))
	}
	for token := range strings.SplitSeq(tokens, ",") {
		if token = strings.TrimSpace(token); token == "" || strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
			return c, errors.New("is empty, or holds a space or a character beyond ASCII: set it to a random token, or unset it")
		}
		c.Tokens = append(c.Tokens, token)
	}
	return c, nil
}
