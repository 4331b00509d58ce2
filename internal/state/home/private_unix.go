//go:build unix

package home

import (
	"fmt"
	"os"
	"syscall"
)

func makePrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", dir)
	}
	switch mode := info.Mode(); {
	case mode&0o002 != 0:
		return fmt.Errorf("anyone can write to %s", dir)
	case mode&0o077 != 0:
		return os.Chmod(dir, mode&^0o077)
	}
	return nil
}
