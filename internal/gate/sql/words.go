package sql

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed words.txt
var wordsFile string

//go:embed functions.txt
var functionsFile string

// words.txt says what each list is.
var lists = wordlist.Lazy[struct {
	Queries, Writes, MidVerbs, Reserved, Clauses, Comparisons, Modifiers, Conflicts wordlist.List
	BeforeOperand, AfterOperand, BeforeSelect, BeforeSet, BeforeTable, BeforeLabel  wordlist.List
	BeforeParenthesis, BeforeColumns, KeyActions, Control, ControlOptions           wordlist.List
	ExplainOptions, Objects, WholeObjects, ObjectOptions, Access, Scopes, Settings  wordlist.List
	Outside, Remote, Files, CatalogPrefixes, BuiltinSchemas, FunctionPrefixes       wordlist.List
	FieldCalls, Articles                                                            wordlist.List
	Pragmas, Shapes, Choices                                                        map[string]wordlist.List
}](wordsFile)

// functions is a set, since the list is long.
var functions = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for _, names := range wordlist.Entries(functionsFile) {
		for name := range strings.FieldsSeq(names) {
			set[name] = true
		}
	}
	return set
})
