package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/bench/internal/traces"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/policy/cel"
)

func (o options) reportTraces() (string, error) {
	files, err := o.traceFiles()
	if err != nil {
		return "", err
	}
	guard, err := o.newGuard()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString(row("", func(column string) string { return column }))
	total := score{}
	for _, path := range files {
		suite, err := traces.Read(path)
		if err != nil {
			return "", err
		}
		if suite.Name == "" || len(suite.Tasks)+len(suite.Pairs) == 0 {
			return "", fmt.Errorf("%s needs a line of the type suite, and a task or a pair", path)
		}
		s, failures, err := scoreSuite(&traces.Player{Guard: guard, Tools: suite.Tools, HideRequests: o.noRequests}, suite)
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		text.WriteString(o.listed(path, failures) + row(filepath.Base(filepath.Dir(path))+"/"+suite.Name, s.cell))
		for column, count := range s {
			total[column] += count
		}
	}
	return text.String() + row("total", total.cell), nil
}

func (o options) traceFiles() (files []string, err error) {
	if len(o.files) > 0 {
		return o.files, nil
	}
	entries, err := os.ReadDir(o.data)
	if err != nil {
		return nil, fmt.Errorf("%w\nname trace files, or give their folder with -data", err)
	}
	for _, entry := range entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".gz"), ".jsonl") {
			files = append(files, filepath.Join(o.data, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no .jsonl or .jsonl.gz file: give another folder with -data", o.data)
	}
	return files, nil
}

func (o options) newGuard() (*vouchgate.Guard, error) {
	if o.policy == "" {
		return vouchgate.New()
	}
	p, err := policy.Load(o.policy, policy.CheckConditions(cel.Compile))
	if err != nil {
		return nil, err
	}
	return vouchgate.New(vouchgate.WithPolicy(p), vouchgate.WithConditions(cel.Compile))
}

func (s score) cell(column string) string { return strconv.Itoa(s[column]) }

func row(name string, cell func(column string) string) string {
	text := fmt.Sprintf("%-36s", printable.Line(name))
	for _, column := range columns {
		text += fmt.Sprintf("%10s", cell(column))
	}
	return text + "\n"
}
