//go:build !unix

package atomicfile

import "os"

// keepOwner has nothing to do where a file takes its folder's permissions.
func keepOwner(*os.File, os.FileInfo) {}
