package hosts

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// Binary returns a full path by which a host can start this program for good.
func Binary() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if isTemporary(self) {
		return "", errors.New(`this binary is a temporary one from "go run": build it with "go install" or "go build", and run that`)
	}
	// A package manager's link on the PATH outlasts the version that it points to.
	if link, err := exec.LookPath("vouchgate"); err == nil && filepath.IsAbs(link) {
		linked, _ := os.Stat(link)
		if running, err := os.Stat(self); err == nil && os.SameFile(linked, running) {
			return link, nil
		}
	}
	return self, nil
}

// isTemporary knows the Go command's work folder and its build cache.
func isTemporary(binary string) bool {
	return regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{64}-d)/[^/]+$`).MatchString(filepath.ToSlash(binary))
}
