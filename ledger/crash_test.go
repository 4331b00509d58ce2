package ledger

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// TestMain lets the test binary play a writer that acknowledges each record on
// standard output, until it is killed.
func TestMain(m *testing.M) {
	path, name := os.Getenv("LEDGER_TEST_PATH"), os.Getenv("LEDGER_TEST_WRITER")
	if name == "" {
		os.Exit(m.Run())
	}
	l := must(Open(path, must(LoadKey(os.Getenv("LEDGER_TEST_KEY"))), Config{MaxBytes: crashMaxBytes}))
	for i := 0; ; i++ {
		id := fmt.Sprint(name, "-", i)
		if err := l.Record(context.Background(), refusal(id)); err != nil {
			panic(err)
		}
		fmt.Println(id)
		time.Sleep(time.Duration(i/20) * 100 * time.Microsecond) // keeps the total below the cap
	}
}

// crashMaxBytes makes the writers rotate, and leaves them room enough never to prune.
const crashMaxBytes = 48 << 20

// callIDs counts the records of each call.
func (f *fixture) callIDs() map[string]int {
	ids := map[string]int{}
	f.check(Read(f.t.Context(), File(f.path), func(line Line) error {
		var record struct {
			CallID string `json:"call_id"`
		}
		if json.Unmarshal(line.Text, &record) == nil {
			ids[record.CallID]++
		}
		return nil
	}))
	return ids
}

func TestKilledWritersLoseNothingAndRaiseNoAlarm(t *testing.T) {
	const writers, kills = 4, 200
	f, keyPath := newFixture(t), filepath.Join(t.TempDir(), "key")
	f.key = must(CreateKey(keyPath))
	acknowledged := make([][]string, writers)
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			for life := range kills / writers {
				cmd := exec.CommandContext(t.Context(), os.Args[0])
				cmd.Env = append(os.Environ(), "LEDGER_TEST_PATH="+f.path, "LEDGER_TEST_KEY="+keyPath, fmt.Sprintf("LEDGER_TEST_WRITER=%d.%d", w, life))
				acknowledged[w] = append(acknowledged[w], runUntilKilled(t, cmd)...)
			}
		})
	}
	running.Wait()

	if report := f.sound(); report.Pruned != 0 || len(must(rotatedFiles(f.path))) == 0 {
		t.Fatalf("the writers were to rotate and not to prune: %+v", report)
	}
	ids := f.callIDs()
	for _, list := range acknowledged {
		for _, id := range list {
			if ids[id] != 1 {
				t.Fatalf("%s was acknowledged and is there %d times", id, ids[id])
			}
		}
	}
	f.config.MaxBytes = crashMaxBytes
	if report := f.write(1).sound(); report.Uncovered != 0 {
		t.Errorf("%+v", report)
	}
}

// runUntilKilled kills a writer a random time after a random number of records.
func runUntilKilled(t *testing.T, cmd *exec.Cmd) (acknowledged []string) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Error(err)
		return nil
	}
	for left := rand.IntN(40); ; left-- {
		if left == 0 {
			time.AfterFunc(rand.N(2*time.Millisecond), func() { _ = cmd.Process.Kill() })
		}
		if !lines.Scan() {
			break
		}
		acknowledged = append(acknowledged, lines.Text())
	}
	if _ = cmd.Wait(); complaints.Len() > 0 {
		t.Errorf("a writer failed: %s", &complaints)
	}
	return acknowledged
}
