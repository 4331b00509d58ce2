package gate

// Store keeps the entries of one session, in order, for several processes. Entries
// hold what the agent read and can grant trust, so a store must keep them secret
// and authentic. Each [Session] needs a Store of its own, and calls one method at a time.
type Store interface {
	// Lock excludes the other processes until Unlock. It returns an id that changes
	// when the session is reset, after which Read starts from the beginning.
	Lock() (id string, err error)
	Unlock()
	// Read, under the lock, passes take each entry that this Store has neither read
	// nor appended. It fails if one is missing or not authentic. take keeps no entry.
	Read(take func(entry []byte)) error
	// Append adds an entry, after a Read that succeeded under the same lock.
	Append(entry []byte, outlastsReset bool) error
	// Abandon makes every Read fail, in every process, until the session is reset.
	// It is called with or without the lock when an entry could not be appended. The
	// store of vouchgate.OpenSessionFile needs no reset: it goes on with a [GapText].
	Abandon() error
}

// SnapshotStore is a [Store] that also keeps one snapshot, so that a process that
// joins need not index every entry again. A snapshot is as secret as the entries and
// grants as much trust. It is only a cache: a store may drop it at any time, and must
// drop it on a reset. Both methods are called under the lock.
type SnapshotStore interface {
	Store
	// Restore, before the first Read of a session, passes restore the snapshot if
	// there is an authentic one. restore keeps the bytes and may change them. If it
	// reports true, Read starts after the entries that the snapshot covers.
	Restore(restore func(snapshot []byte) bool)
	// Save, after a Read that succeeded, replaces the snapshot by one that covers
	// every entry so far. It may keep the bytes and change them.
	Save(snapshot []byte)
}
