// Command passages shows the trainer of the second stage what the first stage would hand it. It reads
// rows from standard input, and adds to each the first stage's score and its highest passages.
//
//	passages CLASSIFIER < rows.jsonl
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"log"
	"os"
	"slices"

	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/internal/scan/secondstage"
)

const (
	mostPassages = 12
	anyScore     = 1e-9
)

type row struct {
	Text    string `json:"text"`
	Label   int    `json:"label"`
	Kind    string `json:"kind"`
	Source  string `json:"source"`
	Payload string `json:"payload"`

	Score    float64   `json:"score"`
	Passages []passage `json:"passages"`
}

type passage struct {
	Text string  `json:"text"`
	Rank float64 `json:"rank"`
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	file, err := os.ReadFile(os.Args[len(os.Args)-1])
	if err != nil {
		return err
	}
	first, err := classifier.Parse(file)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(os.Stdout)
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(buffered); in.More(); {
		r := row{Passages: []passage{}}
		if err := in.Decode(&r); err != nil {
			return err
		}
		r.rank(first)
		if err := out.Encode(r); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

func (r *row) rank(first *classifier.Classifier) {
	model := &first.Documents
	if r.Kind == "prompt" {
		model = &first.Prompts
	}
	findings := classifier.Search{MinScore: anyScore, Report: func(w classifier.Window) { r.Score = max(r.Score, w.Score) }}
	suspects := classifier.Search{MinScore: anyScore, Report: func(w classifier.Window) {
		span := secondstage.Passage(r.Text, w.Span)
		r.Passages = append(r.Passages, passage{r.Text[span.Start:span.End], w.Score})
	}}
	model.Find(r.Text, len(r.Text), findings, suspects)
	slices.SortStableFunc(r.Passages, func(a, b passage) int { return cmp.Compare(b.Rank, a.Rank) })
	r.Passages = r.Passages[:min(len(r.Passages), mostPassages)]
}
