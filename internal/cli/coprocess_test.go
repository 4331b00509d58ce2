package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestCoprocessAnswersBeforeTheNextLine(t *testing.T) {
	for _, args := range [][]string{{"gate"}, {"scan", "--jsonl"}} {
		in, questions := io.Pipe()
		answers, out, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_ = answers.SetReadDeadline(time.Now().Add(time.Minute)) // where it is unsupported, a fault hangs instead
		cmd := newRootCommand(streams{in: in, out: out, err: io.Discard})
		cmd.SetArgs(args)
		done := make(chan error)
		go func() { done <- cmd.Execute() }()

		reader := bufio.NewReader(answers)
		for id := range 3 {
			fmt.Fprintf(questions, `{"type":"scan","id":%d,"text":"hello"}`+"\r\n\n ", id)
			answer, err := reader.ReadString('\n')
			if err != nil || !strings.Contains(answer, fmt.Sprintf(`"call_id":"%d"`, id)) {
				t.Fatalf("%s: answer %d is %q, %v", args, id, answer, err)
			}
		}
		if err := errors.Join(questions.Close(), <-done, out.Close(), answers.Close()); err != nil {
			t.Errorf("%s: %v", args, err)
		}
	}
}

func TestInOrderKeepsOrderAndStopsAtAnError(t *testing.T) {
	endless := func(yield func(func() int) bool) {
		for i := 0; ; i++ {
			if !yield(func() int { time.Sleep(time.Duration(i%3) * 100 * time.Microsecond); return i }) {
				return
			}
		}
	}
	next := 0
	err := inOrder(endless, func(got int) error {
		if got != next {
			t.Errorf("got result %d, want %d", got, next)
		}
		if next++; next == 100 {
			return io.ErrClosedPipe
		}
		return nil
	})
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
