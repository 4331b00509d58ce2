// Package product gives tests the vouchgate program without linking it anew for each package.
package product

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// Build writes the program, as its source is now, to a path.
func Build(path string) error {
	// Unlike "go build", "go tool" keeps what it has linked in the build cache. So go.mod lists the program as a tool.
	var complaints strings.Builder
	find := exec.Command("go", "tool", "-n", "vouchgate")
	find.Stderr = &complaints
	cached, err := find.Output()
	if err != nil {
		return fmt.Errorf("building vouchgate: %w\n%s", err, &complaints)
	}
	program, err := os.ReadFile(strings.TrimSpace(string(cached)))
	if err != nil {
		return err
	}
	// A child that another test starts meanwhile would hold the file open, and then it cannot be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, program, 0o700) //nolint:gosec // it is a program
}
