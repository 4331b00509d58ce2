//go:build unix

// Package fileowner tells whose a file is, on the systems that say.
package fileowner

import (
	"io/fs"
	"syscall"
)

// NoFollow keeps a file from being opened through a link, which somebody else may have planted.
const NoFollow = syscall.O_NOFOLLOW

// Of returns a file's user and group.
func Of(info fs.FileInfo) (user, group int, known bool) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid), true
}
