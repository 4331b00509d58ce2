"""The lines of a ledger's files, in little memory however long they are."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

MAX_LINE = 1 << 20


class Line(NamedTuple):
    text: bytes
    """Without the line feed. Of a line over MAX_LINE, this is only the start."""
    leaf: bytes
    ended: bool
    has_zero: bool


def _read_line(file: BinaryIO) -> Line | None:
    if not (piece := file.readline(MAX_LINE + 1)):
        return None
    text, leaf, has_zero = piece.removesuffix(b"\n"), hashlib.sha256(b"\0"), False
    while piece:
        leaf.update(piece.removesuffix(b"\n"))
        has_zero = has_zero or b"\0" in piece
        if piece.endswith(b"\n"):
            return Line(text, leaf.digest(), True, has_zero)
        piece = file.readline(MAX_LINE)
    return Line(text, leaf.digest(), False, has_zero)


def lines_of(log: Path) -> Iterator[Line]:
    rotated = re.compile(re.escape(log.name) + r"\.[0-9]{12}")
    files = sorted(
        path for path in log.parent.iterdir() if rotated.fullmatch(path.name)
    )
    for path in [*files, log] if log.exists() else files:
        with path.open("rb") as file:
            while line := _read_line(file):
                yield line
