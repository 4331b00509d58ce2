package session

import "io/fs"

const noFollow = 0

// othersCanWrite does not read access lists. What others write fails its seal.
func othersCanWrite(fs.FileInfo) bool { return false }
