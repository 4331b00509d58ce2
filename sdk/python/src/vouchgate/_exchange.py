"""One event's line to a local engine, and the lines that answer it."""

import json

from ._decision import EngineError, Json
from ._wire import encode

_ANSWERED = ("call", "trace", "scan", "note")
# Follows an event that has no answer, so that its end, and any refusal of it, is seen.
_FENCE = b'{"type":"trace","tool":"-","args":{}}\n'
# The engine could not tell whose a longer line was, and would doubt every session.
_MAX_LINE = 128 << 20


class Exchange:
    def __init__(self, event: Json) -> None:
        self._is_fenced = event["type"] not in _ANSWERED
        self.line = encode(event) + (b"\n" + _FENCE if self._is_fenced else b"\n")
        if len(self.line) > _MAX_LINE:
            raise EngineError(
                f"an event is longer than {_MAX_LINE >> 20} MiB: send less at a time"
            )
        self.answers: list[Json] = []
        self.is_done = False
        self._pieces: list[bytes] = []

    def take(self, output: bytes) -> None:
        """Takes more of what the engine wrote. It raises if that has ended or is no answer."""
        if not output:
            raise EOFError
        self._pieces.append(output)
        if not output.endswith(b"\n"):
            return
        self.answers += map(json.loads, b"".join(self._pieces)[:-1].split(b"\n"))
        self._pieces.clear()
        if not self._is_fenced:
            self.is_done = True
        elif self.answers[-1]["type"] == "trace":
            self.answers.pop()
            self.is_done = True
