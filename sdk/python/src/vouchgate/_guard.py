"""The way in."""

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, TypedDict, Unpack

from ._conversation import Conversation
from ._decision import Decision, Document, Json, Protected, Stage, stronger
from ._local import LocalEngine
from ._remote import RemoteEngine
from ._session import D, Session, as_decision, text_event
from ._wire import Engine

_MAX_ID = 1024
# Not None, since an id that the caller failed to find must not mean a clean session.
NO_ID: Any = object()


class Options(TypedDict, total=False):
    """Either `url` and `token` for a service, or the rest for a local engine."""

    url: str
    token: str
    policy: str | os.PathLike[str]
    audit: str | os.PathLike[str]
    mode: str
    allow: Iterable[str]
    binary: str | os.PathLike[str]
    timeout: float


def _engine_for(options: Options) -> Engine:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option {unknown.pop()!r}")
    timeout = options.get("timeout", 120)
    if "url" in options:
        if local := options.keys() - {"url", "token", "timeout"}:
            raise ValueError(f"a service has its own {local.pop()}: leave that out")
        token = options.get("token", os.environ.get("VOUCHGATE_TOKEN", ""))
        return RemoteEngine(options["url"], token, timeout)
    if "token" in options:
        raise ValueError("token is for a service: give its url too")
    if isinstance(options.get("allow"), str):
        raise TypeError("allow takes a list of destinations")
    flags = [f"--allow={destination}" for destination in options.get("allow", ())]
    for name, value in options.items():
        if name in ("policy", "audit", "mode"):
            if not isinstance(
                value, str | os.PathLike
            ):  # None must not mean the defaults
                raise TypeError(f"{name} takes a string or a path")
            flags.append(f"--{name}={os.fspath(value)}")
    return LocalEngine(options.get("binary"), flags, timeout)


def text_to_scan(text: Document | str, stage: Stage | None) -> Json:
    stage = stage or ("context" if isinstance(text, Document) else "input")
    return {**text_event(text), "stage": stage}


class Guard:
    """Scans texts and opens sessions. Threads may share it.

    If the engine is missing, ends or stalls, a method raises EngineError.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        self._engine = _engine_for(options)
        self._gaps: set[str] = set()

    def scan(self, text: Document | str, stage: Stage | None = None) -> Decision:
        """Decides on a text. A string is a prompt, and a Document context, unless `stage` says otherwise."""
        return as_decision(self._engine.scan(text_to_scan(text, stage)))

    def _admit(self, prompt: str, documents: Sequence[Document | str]) -> Decision:
        decisions = [self.scan(document, "context") for document in documents]
        return functools.reduce(stronger, decisions, self.scan(prompt, "input"))

    def _release(self, answer: str, earlier: Decision) -> Protected:
        decision = stronger(earlier, self.scan(answer, "output"))
        return Protected(answer if decision else None, decision)

    def protect(
        self,
        prompt: str,
        documents: Sequence[D],
        model: Callable[[str, Sequence[D]], str],
    ) -> Protected:
        """Scans the prompt and the documents, calls the model if they pass, and scans its answer."""
        documents = as_list(documents)
        if not (decision := self._admit(prompt, documents)):
            return Protected(None, decision)
        return self._release(model(prompt, documents), decision)

    def wrap(
        self, model: Callable[[str, Sequence[D]], str]
    ) -> Callable[[str, Sequence[D]], str]:
        """Returns a model that runs under `protect`, and raises BlockedError."""

        @functools.wraps(model)
        def guarded(prompt: str, documents: Sequence[D] = ()) -> str:
            return self.protect(prompt, documents, model).unwrap()

        return guarded

    def session(self, *, id: str = NO_ID) -> Session:
        """Starts a conversation, or takes up that of `id` where any process left it.

        Close it, best in a `with` block. Whoever gives an id joins its conversation, so
        never let one user choose another's.
        """
        if id is NO_ID:
            return Session(Conversation(self._engine, None, self._gaps))
        if not isinstance(id, str):
            raise TypeError("id takes a string: give the id of the conversation")
        if not 0 < len(id.encode()) <= _MAX_ID:
            raise ValueError(f"a session's id must have 1 to {_MAX_ID} bytes")
        return Session(Conversation(self._engine, id, self._gaps))

    def close(self) -> None:
        """Ends a local engine, which then signs its ledger."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def as_list(documents: Sequence[D]) -> list[D]:
    if isinstance(documents, str):  # each letter would pass
        raise TypeError("documents takes a list")
    return list(documents)
