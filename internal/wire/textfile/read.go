package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrTooLarge says that input is over its limit.
var ErrTooLarge = errors.New("it is larger than the limit")

// ReadAll reads at most limit bytes. With [ErrTooLarge], it returns the start of the input.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	const sample = 1 << 20
	size, wanted := sizeOf(r), limit+1
	if size > limit {
		wanted = sample
	}
	var read bytes.Buffer
	read.Grow(int(min(size, wanted)) + bytes.MinRead) // growing by steps would take twice the memory
	n, err := read.ReadFrom(io.LimitReader(r, wanted))
	if err == nil && max(size, n) > limit {
		err = fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
	}
	return read.Bytes(), err
}

// ReadFile is [ReadAll] for a file, which its errors name.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read
	data, err := ReadAll(file, limit)
	if errors.Is(err, ErrTooLarge) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return data, err
}

// ReadRegular is [ReadFile] for a path that nobody typed. It never waits for a pipe or a device.
func ReadRegular(path string, limit int64) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return ReadFile(path, limit)
}

// sizeOf returns the size of a regular file, and otherwise 0.
func sizeOf(r io.Reader) int64 {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
