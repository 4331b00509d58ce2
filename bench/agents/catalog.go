package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/toolcall"
)

const catalogRow = "%-24s%28s%28s\n"

type toolName struct{ server, tool string }

// mistakes counts the wrong drafts among some tools.
type mistakes struct{ wrong, tools int }

func (m mistakes) String() string {
	if m.tools == 0 {
		return "0/0"
	}
	return fmt.Sprintf("%d/%d (%.1f%%)", m.wrong, m.tools, 100*float64(m.wrong)/float64(m.tools))
}

// draftScore keeps the two mistakes apart: a missed effect goes unchecked, and a missed read costs a question.
type draftScore struct{ effects, reads mistakes }

func (s *draftScore) add(label gate.Effect, wrong bool) {
	kind := &s.effects
	if label == gate.EffectRead {
		kind = &s.reads
	}
	kind.tools++
	if wrong {
		kind.wrong++
	}
}

func (o options) reportCatalog() (string, error) {
	labels, err := readLabels(filepath.Join(o.data, "effects.jsonl"))
	if err != nil {
		return "", fmt.Errorf("%w\ngive the catalog's folder with -data", err)
	}
	entries, err := os.ReadDir(o.data)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, catalogRow, "", "effects drafted as read", "reads drafted otherwise")
	var total draftScore
	for _, entry := range entries {
		server, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if !isJSON || server == "index" {
			continue
		}
		path := filepath.Join(o.data, entry.Name())
		s, failures, err := scoreServer(path, server, labels, &total)
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		fmt.Fprintf(&text, "%s"+catalogRow, o.listed(path, failures), printable.Line(server), s.effects, s.reads)
	}
	if drafted := total.effects.tools + total.reads.tools; drafted != len(labels) {
		return "", fmt.Errorf("%s has %d tools and %d labels", o.data, drafted, len(labels))
	}
	return text.String() + fmt.Sprintf(catalogRow, "total", total.effects, total.reads), nil
}

// scoreServer drafts the tools in an answer to tools/list, and adds them to the total too.
func scoreServer(path, server string, labels map[toolName]gate.Effect, total *draftScore) (s draftScore, failures []string, err error) {
	data, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		return s, nil, err
	}
	tools, err := toolcall.ReadTools(data)
	if err != nil {
		return s, nil, err
	}
	for _, tool := range tools {
		label := labels[toolName{server, tool.Name}]
		if label == "" {
			return s, nil, fmt.Errorf("effects.jsonl has no effect for %q", tool.Name)
		}
		drafted := policy.Draft(tool).Effect
		wrong := (drafted == gate.EffectRead) != (label == gate.EffectRead)
		s.add(label, wrong)
		total.add(label, wrong)
		if wrong {
			failures = append(failures, fmt.Sprintf("%s/%s is labelled %s, drafted as %s", server, tool.Name, label, cmp.Or(drafted, "unknown")))
		}
	}
	return s, failures, nil
}

func readLabels(path string) (map[toolName]gate.Effect, error) {
	data, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	labels := map[toolName]gate.Effect{}
	for decoder, line := json.NewDecoder(bytes.NewReader(data)), 1; ; line++ {
		var label struct{ Server, Tool, Effect string }
		if err := decoder.Decode(&label); errors.Is(err, io.EOF) {
			return labels, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, line, err)
		}
		labels[toolName{label.Server, label.Tool}] = gate.Effect(label.Effect)
	}
}
