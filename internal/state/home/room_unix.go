//go:build linux || darwin || freebsd

package home

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// CheckRoom reports why no file could be made in a folder, without making one.
func CheckRoom(folder string) error {
	if err := unix.Access(folder, unix.W_OK|unix.X_OK); err != nil {
		return fmt.Errorf("no file can be made in %s: %w", folder, err)
	}
	var disk unix.Statfs_t
	if unix.Statfs(folder, &disk) != nil {
		return nil
	}
	// A file system that sets no bound gives zero for its size.
	noBlocks, noInodes := disk.Blocks > 0 && disk.Bavail <= 0, disk.Files > 0 && disk.Ffree <= 0
	if noBlocks || noInodes {
		return fmt.Errorf("the disk of %s is full", folder)
	}
	return nil
}
