"""What a forked worker must not share with its parent."""

import os
import threading
import weakref
from typing import Protocol


class Inheritable(Protocol):
    def forked(self) -> None:
        """Runs in the child, before any other code of its own."""


_watched: "weakref.WeakSet[Inheritable]" = weakref.WeakSet()


def watch_for_fork(owner: Inheritable) -> None:
    _watched.add(owner)


def _tell_all() -> None:
    for owner in list(_watched):
        owner.forked()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_tell_all)


class Lock:
    """A lock that is free in a forked child, where the thread that held it is gone."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        watch_for_fork(self)

    def forked(self) -> None:
        self._lock = threading.Lock()

    def take_if_free(self) -> bool:
        return self._lock.acquire(blocking=False)

    def release(self) -> None:
        self._lock.release()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()
