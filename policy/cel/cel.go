// Package cel evaluates a policy's conditions, which are written in the Common
// Expression Language. It is a package of its own so that only the programs that
// use conditions link the interpreter:
//
//	guard, err := vouchgate.New(vouchgate.WithPolicy(p), vouchgate.WithConditions(cel.Compile))
package cel

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	celgo "cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

const (
	// maxCost bounds one evaluation, in CEL's units: about one for each operation,
	// and one for each ten characters that are searched.
	maxCost = 1_000_000
	// maxExpression bounds an expression, in characters.
	maxExpression = 10_000
	// interruptEvery is how many turns of a loop pass between looks at the context.
	interruptEvery = 100
)

var environment = sync.OnceValues(func() (*celgo.Env, error) {
	return celgo.NewEnv(
		celgo.Variable("tool", celgo.StringType),
		celgo.Variable("server", celgo.StringType),
		celgo.Variable("agent", celgo.StringType),
		celgo.Variable("args", celgo.MapType(celgo.StringType, celgo.DynType)),
		celgo.CrossTypeNumericComparisons(true),
		celgo.OptionalTypes(),
		celgo.ParserExpressionSizeLimit(maxExpression),
		celgo.ASTValidators(celgo.ValidateRegexLiterals(), celgo.ValidateDurationLiterals(), celgo.ValidateTimestampLiterals()),
		ext.Strings(),
	)
})

// Compile prepares an expression over the strings tool, server and agent and the
// map args. It is a [gate.Compiler]. The test fails with an error if it reads an
// argument that is absent, gives no boolean, or passes the cost limit.
func Compile(expression string) (gate.PredicateFunc, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		message, _, _ := strings.Cut(first.Message, " (in container")
		return nil, fmt.Errorf("%s, at %d:%d of the expression (its variables are tool, server, agent and args)",
			message, max(1, first.Location.Line()), max(1, first.Location.Column()+1))
	}
	if kind := ast.OutputType().Kind(); kind != types.BoolKind && kind != types.DynKind {
		return nil, fmt.Errorf("the expression gives %s, not true or false: compare it with something", ast.OutputType())
	}
	program, err := env.Program(ast, celgo.CostLimit(maxCost), celgo.InterruptCheckFrequency(interruptEvery), celgo.EvalOptions(celgo.OptOptimize))
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, call gate.Call) (bool, error) {
		args, err := tree.Arguments(call.Args)
		if err != nil {
			return false, fmt.Errorf("the arguments cannot be read: %w", err)
		}
		out, _, err := program.ContextEval(ctx, map[string]any{"tool": call.Tool, "server": call.Server, "agent": call.Agent, "args": valueOf(&args)})
		if err != nil {
			return false, withoutValues(err, expression)
		}
		holds, ok := out.Value().(bool)
		if !ok {
			return false, errors.New("the expression gave neither true nor false")
		}
		return holds, nil
	}, nil
}

// withoutValues rewords the interpreter's errors, which can quote an argument.
func withoutValues(err error, expression string) error {
	message := err.Error()
	switch name, missing := strings.CutPrefix(message, "no such key: "); {
	case missing && strings.Contains(expression, name):
		return fmt.Errorf("the call has no %q: test for it first with has()", name)
	case strings.Contains(message, "cost limit exceeded"):
		return fmt.Errorf("the expression passed its cost limit of %d", maxCost)
	case strings.Contains(message, "operation interrupted"):
		return errors.New("the call was cancelled")
	}
	return errors.New("an argument is absent, or has a type or size that the expression cannot use")
}

func valueOf(node *tree.Node) any {
	switch node.Kind {
	case tree.String:
		return node.Text
	case tree.Number:
		return numberOf(node.Text)
	case tree.List:
		list := make([]any, len(node.Children))
		for i := range list {
			list[i] = valueOf(&node.Children[i])
		}
		return list
	case tree.Object:
		object := make(map[string]any, len(node.Children))
		for i := range node.Children {
			object[node.Children[i].Key] = valueOf(&node.Children[i])
		}
		return object
	}
	if node.Text == "null" {
		return types.NullValue
	}
	return node.Text == "true"
}

// numberOf gives an error value for a number that would lose whole units. Only
// an expression that uses it fails.
func numberOf(text string) any {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return n
	}
	const exact = 1 << 53
	if n, err := strconv.ParseFloat(text, 64); err == nil && -exact < n && n < exact {
		return n
	}
	return types.NewErr("a number is too large")
}
