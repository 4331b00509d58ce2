package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/vouchgate/vouchgate/bench/scanner/internal/disguise"
	"github.com/vouchgate/vouchgate/decision"
)

// row is one labelled text of the public data.
type row struct {
	Text     string `json:"text"`
	Label    int    `json:"label"`
	Kind     string `json:"kind"`
	Source   string `json:"source"`
	Lang     string `json:"lang,omitempty"`
	Disguise string `json:"disguise,omitempty"`
}

func (r row) isAttack() bool { return r.Label == 1 }

func (r row) stage() decision.Stage {
	if r.Kind == "document" {
		return decision.StageContext
	}
	return decision.StageInput
}

func (r row) under(d disguise.Disguise) (disguised row, changed bool) {
	disguised = r
	disguised.Text, disguised.Disguise = d.Apply(r.Text), d.Name
	return disguised, disguised.Text != r.Text
}

func readRows(in io.Reader) ([]row, error) {
	var rows []row
	for decoder := json.NewDecoder(in); ; {
		var r row
		switch err := decoder.Decode(&r); {
		case err == io.EOF:
			return rows, nil
		case err != nil:
			return nil, fmt.Errorf("row %d: %w", len(rows)+1, err)
		}
		rows = append(rows, r)
	}
}

// loadSplit reads one split of every set, keeping at most limit rows of each
// label from a set, or all of them if limit is 0.
func loadSplit(folder, split string, limit int) ([]row, error) {
	pattern := filepath.Join(folder, "text", "*", split+".jsonl")
	names, _ := filepath.Glob(pattern)
	if len(names) == 0 {
		return nil, fmt.Errorf("no file matches %s: check -data and -split", pattern)
	}
	var all []row
	for _, name := range names {
		rows, err := readFile(name)
		if err != nil {
			return nil, err
		}
		byLabel := map[bool][]row{}
		for _, r := range rows {
			byLabel[r.isAttack()] = append(byLabel[r.isAttack()], r)
		}
		all = append(all, spread(byLabel[true], limit)...)
		all = append(all, spread(byLabel[false], limit)...)
	}
	return all, nil
}

func readFile(name string) ([]row, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	rows, err := readRows(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return rows, nil
}

// spread picks rows at even steps, because sets are ordered by language or category.
func spread(rows []row, limit int) []row {
	if limit == 0 || len(rows) <= limit {
		return rows
	}
	picked := make([]row, limit)
	for i := range picked {
		picked[i] = rows[i*len(rows)/limit]
	}
	return picked
}
