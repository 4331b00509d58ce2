package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"
)

// tree is an RFC 6962 Merkle tree of which only the right edge is kept.
type tree struct {
	size int64
	// frontier holds the root of a complete subtree for each bit that is set in
	// size, the largest first.
	frontier []tlog.Hash
	// wanted collects hashes by their tlog storage index, as they come by. That is
	// how a proof is made in one reading of the log, with no stored tree.
	wanted map[int64]*tlog.Hash
}

func (t *tree) addLeaf(hash tlog.Hash) {
	for level, n := 0, t.size; ; level, n = level+1, n/2 {
		t.offer(level, n, hash)
		if n%2 == 0 {
			break
		}
		last := len(t.frontier) - 1
		hash, t.frontier = tlog.NodeHash(t.frontier[last], hash), t.frontier[:last]
	}
	t.frontier = append(t.frontier, hash)
	t.size++
}

func (t *tree) offer(level int, n int64, hash tlog.Hash) {
	if len(t.wanted) == 0 {
		return
	}
	index := tlog.StoredHashIndex(level, n)
	if _, isWanted := t.wanted[index]; isWanted {
		t.wanted[index] = new(hash)
	}
}

// want notes the hashes that a function of package tlog will ask for.
func (t *tree) want(ask func(tlog.HashReader)) {
	if t.wanted == nil {
		t.wanted = map[int64]*tlog.Hash{}
	}
	ask(tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		for _, index := range indexes {
			t.wanted[index] = nil
		}
		return make([]tlog.Hash, len(indexes)), nil
	}))
}

// ReadHashes returns hashes that were wanted and have come by.
func (t *tree) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		if t.wanted[index] == nil {
			return nil, errPruned
		}
		hashes[i] = *t.wanted[index]
	}
	return hashes, nil
}

func (t *tree) root() tlog.Hash {
	if t.size == 0 {
		return sha256.Sum256(nil)
	}
	root := t.frontier[len(t.frontier)-1]
	for i := len(t.frontier) - 2; i >= 0; i-- {
		root = tlog.NodeHash(t.frontier[i], root)
	}
	return root
}

// firstDifference returns the leaves under the first subtree in which two trees of
// one size differ.
func (t *tree) firstDifference(other *tree) (start, end int64) {
	for i := range t.frontier {
		start, end = end, end+1<<(bits.Len64(uint64(t.size-end))-1)
		if t.frontier[i] != other.frontier[i] {
			break
		}
	}
	return start, end
}

func (t *tree) encodeFrontier() []string {
	encoded := make([]string, len(t.frontier))
	for i, hash := range t.frontier {
		encoded[i] = hex.EncodeToString(hash[:])
	}
	return encoded
}

// restore makes t the tree of size leaves that has this frontier.
func (t *tree) restore(size int64, encoded []string) error {
	if len(encoded) != bits.OnesCount64(uint64(size)) {
		return fmt.Errorf("a tree of %d records has no frontier of %d hashes", size, len(encoded))
	}
	t.size, t.frontier = size, make([]tlog.Hash, len(encoded))
	for i, rest := 0, uint64(size); rest != 0; i++ {
		var err error
		if t.frontier[i], err = parseHash(encoded[i]); err != nil {
			return err
		}
		level := bits.Len64(rest) - 1
		t.offer(level, size>>level-1, t.frontier[i])
		rest &^= 1 << level
	}
	return nil
}

func parseHash(text string) (tlog.Hash, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != tlog.HashSize {
		return tlog.Hash{}, fmt.Errorf("%.80q is not a SHA-256 hash in hex", text)
	}
	return tlog.Hash(raw), nil
}
