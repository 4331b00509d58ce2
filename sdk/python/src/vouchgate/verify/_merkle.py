"""RFC 6962 Merkle trees."""

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from ._errors import TamperError

HASH_SIZE = 32


def leaf_hash(line: bytes) -> bytes:
    return hashlib.sha256(b"\x00" + line).digest()


def _node(left: bytes, right: bytes) -> bytes:
    if len(left) != HASH_SIZE or len(right) != HASH_SIZE:
        raise TamperError("a hash has the wrong length")
    return hashlib.sha256(b"\x01" + left + right).digest()


@dataclass
class Tree:
    """A tree of which only the right edge is kept."""

    size: int = 0
    frontier: list[bytes] = field(default_factory=list)

    def add(self, leaf: bytes) -> None:
        ones = self.size
        while ones & 1:
            leaf, ones = _node(self.frontier.pop(), leaf), ones >> 1
        self.frontier.append(leaf)
        self.size += 1

    def root(self) -> bytes:
        if not self.frontier:
            return hashlib.sha256().digest()
        return functools.reduce(
            lambda right, left: _node(left, right), reversed(self.frontier)
        )


def _sides(index: int, last: int) -> list[bool]:
    """Says, for each hash on the way from a node to the root, whether it stands on the left."""
    sides = []
    while last:
        if index & 1 or index < last:
            sides.append(bool(index & 1))
        index, last = index >> 1, last >> 1
    return sides


def verify_inclusion(
    leaf: bytes, index: int, size: int, path: Sequence[bytes], root: bytes
) -> None:
    """Checks that a leaf's hash is at an index of the tree with this size and root."""
    if not 0 <= index < size or len(path) != len(sides := _sides(index, size - 1)):
        raise TamperError("the proof does not fit the tree")
    for on_left, sibling in zip(sides, path, strict=True):
        leaf = _node(sibling, leaf) if on_left else _node(leaf, sibling)
    if leaf != root or len(root) != HASH_SIZE:
        raise TamperError("the record is not in the tree")


def verify_consistency(
    old_size: int, old_root: bytes, size: int, path: Sequence[bytes], root: bytes
) -> None:
    """Checks that a tree extends an older one that is not empty."""
    if not 0 < old_size <= size:
        raise TamperError("the proof does not fit the trees")
    if old_size == size:
        if path or old_root != root:
            raise TamperError("trees of one size differ")
        return
    # The way starts at the old tree's last complete subtree, which may be all of it.
    level = (old_size & -old_size).bit_length() - 1
    hashes = [old_root, *path] if old_size == 1 << level else list(path)
    sides = _sides((old_size - 1) >> level, (size - 1) >> level)
    if len(hashes) != 1 + len(sides):
        raise TamperError("the proof does not fit the trees")
    old = new = hashes[0]
    for on_left, sibling in zip(sides, hashes[1:], strict=True):
        old = _node(sibling, old) if on_left else old
        new = _node(sibling, new) if on_left else _node(new, sibling)
    if (old, new) != (old_root, root):
        raise TamperError("the tree does not extend the older one")
