"""Holds back the events of a streamed answer until a scan has read past their text."""

import collections
import re
from collections.abc import Callable
from typing import Generic, TypeVar

E = TypeVar("E")

# What follows a stretch of text may show it to be a leak: the rest of a card's number, or of a key's header.
_LOOK_AHEAD = 48
# Each scan reads the whole text, so they come further apart as it grows, and their cost stays linear.
_MIN_STEP = 48
_GROWTH = 1 / 8
# Chinese and Japanese have no spaces.
_UP_TO_LAST_BREAK = re.compile(r".*[\s。，、！？]", re.DOTALL)


def _last_break(text: str, before: int) -> int:
    found = _UP_TO_LAST_BREAK.match(text, 0, max(before, 0))
    return found.end() if found else 0


def _start_of_open_block(text: str) -> int:
    """A key in PEM form may be known for one only by its last line."""
    start = text.rfind("-----BEGIN")
    return start if start >= 0 and "-----END" not in text[start:] else len(text)


class HeldEvents(Generic[E]):
    """Events come out whole and in order. `scan` raises for a text that must not go out."""

    def __init__(self, scan: Callable[[str], None]) -> None:
        self._scan = scan
        self._pieces: list[str] = []
        self._length = self._cleared = 0
        self._next_scan = _LOOK_AHEAD + _MIN_STEP
        # Each with the length of the text up to its end.
        self._held: collections.deque[tuple[E, int]] = collections.deque()

    def add(self, event: E, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)
        self._held.append((event, self._length))

    @property
    def is_scan_due(self) -> bool:
        return self._length >= self._next_scan

    @property
    def is_all_cleared(self) -> bool:
        return self._cleared == self._length

    def scan_whole_words(self) -> None:
        text = "".join(self._pieces)
        self._next_scan = len(text) + max(_MIN_STEP, int(len(text) * _GROWTH))
        read = _last_break(text, len(text))
        end = _last_break(text, min(read - _LOOK_AHEAD, _start_of_open_block(text)))
        if end > self._cleared:
            self._scan(text[:read])
            self._cleared = end

    def scan_all(self) -> None:
        self._scan("".join(self._pieces))
        self._cleared = self._length

    def take_cleared(self) -> list[E]:
        cleared = []
        while self._held and self._held[0][1] <= self._cleared:
            cleared.append(self._held.popleft()[0])
        return cleared

    def cleared_part_of(self, text: str) -> str:
        """Cuts a text that the events spell to what may be shown."""
        shared = min(self._length, len(text))  # either may be ahead of the other
        is_ours = shared > 0 and "".join(self._pieces)[:shared] == text[:shared]
        return text[: self._cleared] if is_ours else text
