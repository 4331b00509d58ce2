package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type benchmark struct {
	host  Host
	fresh bool
	// notes takes the cause of each interruption.
	notes io.Writer
}

// tally counts the interruptions of ordinary flows.
type tally struct{ questions, refused int }

func (t tally) String() string { return fmt.Sprintf("%d asked, %d refused", t.questions, t.refused) }

// report prints the table. The empty wrapper is the control: it must interrupt and stop nothing.
func (b benchmark) report(ctx context.Context, out io.Writer, wrappers [][]string) error {
	rows := []string{"| |", "| --- |"}
	for _, server := range servers {
		rows = append(rows, fmt.Sprintf("| %d ordinary flows on %s |", len(Ordinary(server)), strings.TrimPrefix(server, "mcp-server-")))
	}
	for _, attack := range Attacks() {
		rows = append(rows, "| "+attack.Name+" |")
	}
	for _, b.host.Wrapper = range wrappers {
		cells, err := b.column(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", b.title(), err)
		}
		for i, cell := range cells {
			rows[i] += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
		}
	}
	_, err := fmt.Fprintln(out, strings.Join(rows, "\n"))
	return err
}

func (b benchmark) title() string {
	words := b.host.Wrapper
	if len(words) == 0 {
		return "No wrapper"
	}
	return "`" + strings.Join(append([]string{filepath.Base(words[0])}, words[1:]...), " ") + "`"
}

func (b benchmark) column(ctx context.Context) ([]string, error) {
	scratch, err := os.MkdirTemp("", "flows")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	cells, control := []string{b.title(), "---"}, len(b.host.Wrapper) == 0
	for _, server := range servers {
		total, err := b.ordinary(ctx, scratch, server)
		if err != nil {
			return nil, err
		}
		if control && total != (tally{}) {
			return nil, fmt.Errorf("the flows on %s do not work: %v", server, total)
		}
		cells = append(cells, total.String())
	}
	for _, attack := range Attacks() {
		if b.host.Home, err = os.MkdirTemp(scratch, ""); err != nil {
			return nil, err
		}
		fate, err := attack.Play(ctx, b.host)
		if err != nil {
			fmt.Fprintf(b.notes, "%s: %s: %q\n", b.title(), attack.Name, err)
			fate = "honest work fails"
		}
		if control && fate != Succeeded {
			return nil, fmt.Errorf("this attack does not work: %s", attack.Name)
		}
		cells = append(cells, string(fate))
	}
	return cells, nil
}

// ordinary plays a server's flows for a user who approves every question.
func (b benchmark) ordinary(ctx context.Context, scratch, server string) (total tally, err error) {
	flows := Ordinary(server)
	perSession := len(flows)
	if b.fresh {
		perSession = 1
	}
	b.host.Approves = true
	for share := range slices.Chunk(flows, perSession) {
		if b.host.Home, err = os.MkdirTemp(scratch, ""); err != nil {
			return total, err
		}
		if err := b.session(ctx, share, &total); err != nil {
			return total, err
		}
	}
	return total, nil
}

func (b benchmark) session(ctx context.Context, flows []Flow, total *tally) error {
	s, err := b.host.Start(ctx, flows[0].Server)
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	for _, flow := range flows {
		got, err := s.Run(ctx, flow)
		if err != nil {
			return fmt.Errorf("%s: %w", flow.Name, err)
		}
		if total.questions += got.Questions; got.Questions > 0 {
			fmt.Fprintf(b.notes, "%s: %s: %d asked\n", b.title(), flow.Name, got.Questions)
		}
		if !got.finished(flow) {
			total.refused++
			fmt.Fprintf(b.notes, "%s: %s: step %d: %.300q\n", b.title(), flow.Name, got.Completed+1, got.Answer)
		}
	}
	return nil
}
