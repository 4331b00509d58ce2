package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// CheckWritable fails if the state folder cannot be made, or no file can be written in it.
func CheckWritable() error {
	dir, err := Path()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return err
	}
	_, err = probe.WriteString("\n")
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

// UseSpare makes a private folder among the temporary files the state folder. It is the same
// for all of a user's processes, so those that fall back on it still find each other.
func UseSpare() (string, error) {
	dir := filepath.Join(os.TempDir(), "vouchgate-state-"+strconv.Itoa(max(os.Geteuid(), 0))) // on Windows each user has their own
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() { // anyone may have put a link there
		return "", fmt.Errorf("%s is not a plain folder", dir)
	}
	if err := makePrivate(dir); err != nil {
		return "", err
	}
	return dir, Use(dir)
}
