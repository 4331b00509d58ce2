"""Whole ledgers, and proofs of one record."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._checkpoint import Checkpoint, Restart, open_checkpoint, verify_checkpoint
from ._errors import TamperError
from ._ids import check_record
from ._lines import MAX_LINE, Line, lines_of
from ._merkle import HASH_SIZE, Tree, leaf_hash, verify_inclusion

_LINK = re.compile(rb'\{"seq":(0|[1-9][0-9]{0,18}),"prev":"([0-9a-f]{64})"')
_MAX_CHECKPOINT = 64 << 10
_MAX_PROVED = 32 << 20


@dataclass(frozen=True)
class Report:
    records: int
    """The records that are there, of which `uncovered` are not signed yet."""
    uncovered: int
    pruned: int
    checkpoint: Checkpoint
    restart: Restart | None = None
    """Set if the ledger replaced another, which an operator has acknowledged."""


def _read_record(line: bytes) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        raise TamperError("it is not JSON") from None
    if record.get("type") == "decision":
        check_record(record)
    return record


def _pruned_tree(record: Mapping[str, Any], seq: int, head: Checkpoint) -> Tree:
    try:
        frontier = [bytes.fromhex(text) for text in record["frontier"]]
    except (KeyError, TypeError, ValueError):
        frontier = []
    declared = (
        record.get("type") == "segment"
        and seq <= head.pruned_before
        and seq < head.size
    )
    if not declared or len(frontier) != seq.bit_count():
        raise TamperError(
            "the records before it are missing, and no rotation declares that"
        )
    return Tree(seq, frontier)


class _Reading:
    def __init__(self, head: Checkpoint, sizes: set[int]) -> None:
        self.head, self.sizes = head, sizes
        self.tree, self.last, self.pruned = Tree(), bytes(HASH_SIZE), 0
        self.roots = {0: self.tree.root()}
        restart = head.restart
        self.awaits_operator = restart is not None and not restart.acknowledged

    def take(self, line: Line) -> None:
        if not (link := _LINK.match(line.text)) or not line.ended:
            raise TamperError("it is not a whole line of a ledger")
        seq, prev = int(link[1]), bytes.fromhex(link[2].decode())
        # Of a long line, only the hashes are checked.
        record = _read_record(line.text) if len(line.text) <= MAX_LINE else {}
        # Only a checkpoint over a restart can say that it was acknowledged.
        if record.get("type") == "restart":
            self.awaits_operator |= self.head.restart is None or seq >= self.head.size
        if self.tree.size == 0 and seq > 0:
            self.tree, self.last, self.pruned = (
                _pruned_tree(record, seq, self.head),
                prev,
                seq,
            )
            self.roots[seq] = self.tree.root()
        if (seq, prev) != (self.tree.size, self.last):
            raise TamperError(
                "it does not follow from the line before: one was altered, moved or removed"
            )
        self.last = line.leaf
        self.tree.add(self.last)
        if self.tree.size in self.sizes:
            self.roots[self.tree.size] = self.tree.root()


def _read_head(log: Path, public_key: str) -> Checkpoint:
    try:
        with log.with_name(log.name + ".checkpoint").open("rb") as file:
            signed = file.read(_MAX_CHECKPOINT + 1)
    except FileNotFoundError:
        log.stat()
        raise TamperError("the checkpoint is missing") from None
    if len(signed) > _MAX_CHECKPOINT:
        raise TamperError("the checkpoint is damaged: it is larger than 64 KiB")
    return open_checkpoint(signed.decode(errors="replace"), public_key)


def verify_ledger(
    path: str | os.PathLike[str], public_key: str, *, since: str | None = None
) -> Report:
    """Checks a ledger's files, in constant memory. Copy them first if a writer may rotate them.

    `since` is an earlier checkpoint that was kept elsewhere. Nothing else shows a
    roll-back, or a history that was rewritten with the key.
    """
    log = Path(path).resolve()
    head = _read_head(log, public_key)
    earlier = head if since is None else verify_checkpoint(since, public_key)
    reading = _Reading(head, {head.size, earlier.size})
    for line in lines_of(log):
        seq = reading.tree.size
        if seq >= head.size and (line.has_zero or not line.ended):
            break  # a crash tore it
        try:
            reading.take(line)
        except TamperError as fault:
            raise TamperError(f"record {seq}: {fault}") from None
    if reading.roots.get(head.size) != head.root:
        raise TamperError(
            "the records are not those of the checkpoint: some were altered or cut off"
        )
    if reading.awaits_operator:
        raise TamperError(
            "this ledger replaced another. It fails verification until an operator who "
            "knows why runs, on its writers' machine: vouchgate audit restart FILE"
        )
    if earlier.origin != head.origin or earlier.size > head.size:
        raise TamperError(
            "the ledger was replaced or rolled back since the earlier checkpoint"
        )
    if earlier.size not in reading.roots:
        raise ValueError(
            "the earlier checkpoint cannot be compared, since its records were pruned"
        )
    if reading.roots[earlier.size] != earlier.root:
        raise TamperError("history was rewritten since the earlier checkpoint")
    size = reading.tree.size
    records, uncovered = size - reading.pruned, size - head.size
    return Report(records, uncovered, reading.pruned, head, head.restart)


def verify_proof(proof: Mapping[str, Any], public_key: str) -> dict[str, Any]:
    """Checks what "vouchgate audit prove" wrote, and returns the record that it proves."""
    if (proof.get("type"), proof.get("schema_version")) != ("inclusion_proof", "1.0"):
        raise ValueError("that is not an inclusion proof of version 1.0")
    if len(str(proof.get("record"))) > _MAX_PROVED:
        raise ValueError("the record is longer than the 32 MiB that a proof holds")
    head = open_checkpoint(str(proof.get("checkpoint")), public_key)
    try:
        line, path = (
            proof["record"].encode(),
            [bytes.fromhex(text) for text in proof["hashes"]],
        )
        verify_inclusion(leaf_hash(line), proof["seq"], head.size, path, head.root)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise TamperError("the proof is damaged") from None
    return _read_record(line)
