package ledger

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

// The test runs itself again in a mount namespace, where it can fill a real
// file system of its own.
func TestAFullDiskLosesNothingAndRaisesNoAlarm(t *testing.T) {
	if os.Getenv("LEDGER_TEST_NAMESPACE") == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "LEDGER_TEST_NAMESPACE=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		out, err := cmd.CombinedOutput()
		if exit, ran := errors.AsType[*exec.ExitError](err); err != nil && (!ran || exit.ExitCode() == cannotMount) {
			testenv.Missing(t, "needs to mount a tmpfs in a user namespace: %v", err)
		} else if err != nil {
			t.Errorf("%s", out)
		}
		return
	}

	f := newFixture(t)
	folder := filepath.Dir(f.path)
	if syscall.Mount("none", folder, "tmpfs", 0, "size=256k") != nil {
		os.Exit(cannotMount)
	}
	defer func() { f.check(syscall.Unmount(folder, 0)) }()
	f.replace(".ballast", make([]byte, 64<<10))
	f.config.MaxBytes = 1 << 20
	l := f.open()
	var acknowledged []string
	for i, failures := 0, 0; failures < 10; i++ {
		if err := l.Record(t.Context(), refusal(fmt.Sprint(i))); errors.Is(err, syscall.ENOSPC) {
			failures++
			f.sound()
		} else {
			f.check(err)
			acknowledged = append(acknowledged, fmt.Sprint(i))
		}
	}
	if err := l.Checkpoint(); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("a checkpoint on a full disk: %v", err)
	}
	f.sound()
	f.check(os.Remove(f.path + ".ballast"))
	f.check(l.Record(t.Context(), refusal("after")))
	f.check(l.Close())
	ids := f.callIDs()
	for _, id := range append(acknowledged, "after") {
		if ids[id] != 1 {
			t.Errorf("%s was acknowledged and is there %d times", id, ids[id])
		}
	}
	if report := f.sound(); report.Uncovered != 0 || report.TornBytes != 0 {
		t.Errorf("%+v", report)
	}
}

const cannotMount = 3
