//go:build !unix

package fileowner

import "io/fs"

// NoFollow does not exist here.
const NoFollow = 0

// Of knows nothing where a file inherits an access list from its folder.
func Of(fs.FileInfo) (user, group int, known bool) { return 0, 0, false }
