package session

import "errors"

// Mend makes a session usable again after a passing fault: a process could not append,
// or died while it did. It appends entry, which must tell readers that something is
// missing. Call it after a Read that failed, under the same lock. It reports false if
// the damage is of another kind, or the file still cannot be written.
func (l *Log) Mend(entry []byte) (mended bool) {
	if !l.canMend(l.failure) || l.file.Truncate(l.offset) != nil || l.Append(entry, false) != nil {
		return false
	}
	// A process that gives up just now is covered by the entry too.
	_, _ = l.headFile.WriteAt([]byte{0}, abandonedAt) // a mark that stays is mended again
	l.head.abandoned, l.failure = false, nil
	return true
}

func (l *Log) canMend(damage error) bool {
	return l.offset > 0 && (errors.Is(damage, errAbandoned) || errors.Is(damage, errTorn))
}

// Salvage rewrites a damaged session under a new key: the entries before the damage, and
// then last, which must tell readers that the rest is missing. A session that is sound, or
// that [Log.Mend] can mend, is left as it is. Whatever else lies at path is replaced, so it must
// be in a folder of Vouchgate's own.
func Salvage(path string, last []byte) error {
	l, err := openPath(path)
	if err != nil {
		return err
	}
	return l.once(func() error {
		if l.refresh() == nil && l.over() && checkIsSession(l.path) == nil {
			return nil
		}
		kept, damage := l.keep(func(keptEntry) bool { return true })
		if damage == nil || l.canMend(damage) {
			return nil
		}
		return l.start(UntilExpiry, append(kept, keptEntry{entry: last}))
	})
}
