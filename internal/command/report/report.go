// Package report fills in the templates of what commands print for people. Whatever a
// template inserts passes [printable.Line], so outside text can add no line and no escape code.
package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// Safe is text that is inserted as it is, such as that with colours.
type Safe string

// Write fills in a template of package text/template, and writes it whole or not at all. Beside
// funcs, it has count, join and words, and "written", the number of bytes so far.
func Write(out io.Writer, source string, data any, funcs template.FuncMap) error {
	var text bytes.Buffer
	main := template.Must(template.New("report").Funcs(funcs).Funcs(template.FuncMap{
		"printable": makePrintable,
		"count":     printable.Count,
		"join":      strings.Join,
		"words":     func(s string) string { return strings.Join(strings.Fields(s), " ") },
		"written":   text.Len,
	}).Parse(source))
	for _, part := range main.Templates() {
		escapeInsertions(part.Root)
	}
	if err := main.Execute(&text, data); err != nil {
		return err
	}
	_, err := text.WriteTo(out)
	return err
}

func makePrintable(value any) Safe {
	if text, ok := value.(Safe); ok {
		return text
	}
	return Safe(printable.Line(fmt.Sprint(value)))
}

// escapeInsertions turns each {{value}} into {{value | printable}}, as package html/template does for pages.
func escapeInsertions(lists ...*parse.ListNode) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, node := range list.Nodes {
			switch node := node.(type) {
			case *parse.ActionNode:
				if len(node.Pipe.Decl) == 0 { // an assignment inserts nothing
					escape := &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier("printable")}}
					node.Pipe.Cmds = append(node.Pipe.Cmds, escape)
				}
			case *parse.IfNode:
				escapeInsertions(node.List, node.ElseList)
			case *parse.RangeNode:
				escapeInsertions(node.List, node.ElseList)
			case *parse.WithNode:
				escapeInsertions(node.List, node.ElseList)
			}
		}
	}
}
