//go:build !(linux || darwin || freebsd)

package home

import "os"

// CheckRoom reports a folder that is not there. Here, only writing could tell more.
func CheckRoom(folder string) error {
	_, err := os.Stat(folder)
	return err
}
