//go:build !linux && !darwin

package filelock

// Frequent is a plain [Lock] here. On Windows, an open file would keep its folder from being removed.
type Frequent struct{ *Lock }

// OpenFrequent is [Open] for a Frequent, which must be closed.
func OpenFrequent(path string) (*Frequent, error) {
	lock, err := Open(path)
	return &Frequent{lock}, err
}

// Close gives up the lock.
func (l *Frequent) Close() error { return l.Release() }
