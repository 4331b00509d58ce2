//go:build unix

package testenv

import (
	"os"
	"os/exec"
	"syscall"
)

// leaveRoot hands a command and its folder to nobody, since PostgreSQL refuses to run as root.
func leaveRoot(cmd *exec.Cmd, folder string) error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return os.Chown(folder, nobody, nobody)
}
