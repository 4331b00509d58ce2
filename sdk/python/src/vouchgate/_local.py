"""The engine as a co-process."""

import collections
import contextlib
import functools
import io
import logging
import os
import select
import subprocess
import threading
import time
import uuid
from pathlib import Path
from typing import IO, cast

from ._decision import EngineError, Json, raise_refusal
from ._exchange import Exchange
from ._fork import Lock, watch_for_fork
from ._home import engine_environment
from ._wire import Begun

# An empty pipe takes a line of this size at once.
_MAX_BEGUN_LINE = 4096
# How long `begin` waits for an answer, in seconds.
_MOMENT = 0.001
_CHUNK = 64 << 10
_BROKEN = (OSError, EOFError, ValueError, KeyError, TypeError)
_log = logging.getLogger("vouchgate")


def find_engine(binary: str | os.PathLike[str] | None) -> str:
    name = "vouchgate.exe" if os.name == "nt" else "vouchgate"
    bundled = Path(__file__).parent / "bin" / name
    if chosen := binary or os.environ.get("VOUCHGATE_BINARY"):
        return os.fspath(chosen)
    if not bundled.is_file():
        raise EngineError(
            "this package holds no engine: install a wheel, or set VOUCHGATE_BINARY"
        )
    return str(bundled)


class _Process:
    """One run of the engine. Its sessions end with it, unless they have an id."""

    def __init__(self, command: list[str], timeout: float) -> None:
        pipe = subprocess.PIPE
        try:
            # A session of its own, so that Ctrl-C leaves it time to sign its ledger.
            self._child = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=engine_environment(),
                start_new_session=True,
            )
        except OSError as error:
            raise EngineError(f"cannot start the engine: {error}") from error
        self._input = cast(IO[bytes], self._child.stdin)
        self._output = cast(io.BufferedReader, self._child.stdout)
        # Windows cannot wait a moment for a pipe.
        self._poll = select.poll() if hasattr(select, "poll") else None
        if self._poll:
            self._poll.register(self._output, select.POLLIN)
        # Whoever holds the lock next reads the rest of its answers.
        self._begun: Exchange | None = None
        self._timeout, self._parent = timeout, os.getpid()
        self._lock = threading.Lock()
        self._deadline: float | None = None
        self._failure = ""
        self._complaints: collections.deque[str] = collections.deque(maxlen=3)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        threading.Thread(target=self._watch, daemon=True).start()
        watch_for_fork(self)

    def forked(self) -> None:
        """Lets go of the parent's engine, which ends only when nobody holds its input."""
        if not self._input.closed:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._input.fileno(), inheritable=False)

    def _listen(self) -> None:
        with cast(IO[bytes], self._child.stderr) as lines:
            for line in lines:
                self._complaints.append(line.decode(errors="replace").strip())
                _log.warning("%s", self._complaints[-1])

    def _watch(self) -> None:
        while self._child.poll() is None:
            deadline = self._deadline
            if deadline is not None and time.monotonic() > deadline:
                self._stop(f"the engine did not answer within {self._timeout} seconds")
            time.sleep(0.1)

    def _stop(self, cause: str) -> None:
        self._failure = self._failure or cause
        self._child.kill()

    @property
    def usable(self) -> bool:
        inherited = self._parent != os.getpid()
        return not (self._failure or inherited) and self._child.returncode is None

    def exchange(self, event: Json) -> list[Json]:
        exchange = Exchange(event)
        if self._parent != os.getpid():
            raise EngineError("only a session that has an id outlasts a fork")
        with self._lock:
            self._finish_begun()
            return self._complete(exchange, exchange.line)

    def _complete(self, exchange: Exchange, unsent: bytes) -> list[Json]:
        self._deadline = time.monotonic() + self._timeout
        try:
            self._input.write(unsent)
            self._input.flush()
            while not exchange.is_done:
                exchange.take(self._output.read1(_CHUNK))
            return exchange.answers
        except _BROKEN:
            raise self._ended() from None
        except BaseException:  # the next answer would be taken for another's
            self._stop("the engine was interrupted")
            raise
        finally:
            self._deadline = None

    def begin(self, event: Json) -> Begun | None:
        """Sends a small event to an idle engine, and waits a moment for its answers.

        It returns None if it has sent nothing. An error is left for `exchange` or `finish`.
        """
        try:
            if len(event.get("text", "")) > _MAX_BEGUN_LINE:
                return None
            exchange = Exchange(event)
        except Exception:  # noqa: BLE001
            return None
        if len(exchange.line) > _MAX_BEGUN_LINE or not self._lock.acquire(False):
            return None
        try:
            if self._begun or not (self._poll and self.usable):
                return None
            self._input.write(exchange.line)
            self._input.flush()
            until = time.monotonic() + _MOMENT
            while not exchange.is_done:
                if time.monotonic() > until or not self._poll.poll(1000 * _MOMENT):
                    self._begun = exchange
                    break
                exchange.take(self._output.read1(_CHUNK))
        except _BROKEN:
            self._child.kill()
            self._output.close()  # so that nothing more is taken for an answer
        except BaseException:
            self._stop("the engine was interrupted")
            raise
        finally:
            self._lock.release()
        answers = exchange.answers if exchange.is_done else None
        return Begun(answers, functools.partial(self._finish, exchange))

    def _finish(self, exchange: Exchange) -> list[Json]:
        with self._lock:
            if self._begun is exchange:
                self._finish_begun()
            if not exchange.is_done:
                raise self._ended()
            return exchange.answers

    def _finish_begun(self) -> None:
        exchange, self._begun = self._begun, None
        if exchange:
            self._complete(exchange, b"")

    def _ended(self) -> EngineError:
        self._child.kill()
        self._listener.join(1)
        said = "; ".join(self._complaints) or f"status {self._child.wait()}"
        self._stop(f"the engine ended ({said})")
        return EngineError(f"{self._failure}, so nothing may go ahead in its sessions")

    def close(self) -> None:
        if self._parent != os.getpid():
            return
        with self._lock:
            with contextlib.suppress(EngineError):  # whoever began it is told
                self._finish_begun()
            self._failure = self._failure or "the guard is closed"
            with contextlib.suppress(OSError):
                self._input.close()
            try:
                self._child.wait(self._timeout)
            except subprocess.TimeoutExpired:
                self._child.kill()
            self._output.close()


class LocalEngine:
    """Starts the engine when it is first needed, and again after it has ended."""

    def __init__(
        self, binary: str | os.PathLike[str] | None, flags: list[str], timeout: float
    ) -> None:
        self._binary, self._flags, self._timeout = binary, flags, timeout
        self._lock = Lock()
        self._process: _Process | None = None
        self._closed = False

    def running(self) -> _Process:
        with self._lock:
            if self._closed:
                raise EngineError("the guard is closed")
            if self._process is None or not self._process.usable:
                if self._process:
                    self._process.close()
                command = [find_engine(self._binary), "gate", *self._flags]
                self._process = _Process(command, self._timeout)
            return self._process

    def scan(self, text: Json) -> Json:
        return self.running().exchange({"type": "scan", **text})[0]

    def begin_scan(self, text: Json) -> Begun | None:
        process = self._process
        return process.begin({"type": "scan", **text}) if process else None

    def open(self, stored_id: str | None) -> "_LocalChannel | _StoredChannel":
        if stored_id is None:
            return _LocalChannel(self.running())
        return _StoredChannel(self, stored_id)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                self._process.close()


class _LocalChannel:
    def __init__(self, process: _Process) -> None:
        self.process, self._name = process, uuid.uuid4().hex

    def send(self, event: Json) -> list[Json]:
        return self.process.exchange({**event, "session": self._name})

    def begin(self, event: Json) -> Begun | None:
        return self.process.begin({**event, "session": self._name})

    def close(self) -> None:
        self.send({"type": "close"})

    def forget(self) -> None:
        raise_refusal(self.send({"type": "reset"}))


class _StoredChannel:
    """Opens a stored session in whichever run of the engine is the present one."""

    def __init__(self, engine: LocalEngine, stored_id: str) -> None:
        self._engine, self._id = engine, stored_id
        self._channel: _LocalChannel | None = None

    def _opened(self) -> _LocalChannel:
        if self._channel is None or not self._channel.process.usable:
            channel = _LocalChannel(self._engine.running())
            if refusals := channel.send({"type": "open", "id": self._id}):
                channel.close()
                raise_refusal(refusals)
            self._channel = channel
        return self._channel

    def send(self, event: Json) -> list[Json]:
        return self._opened().send(event)

    def begin(self, event: Json) -> Begun | None:
        return self._channel.begin(event) if self._channel else None

    def close(self) -> None:
        if self._channel:
            self._channel.close()

    def forget(self) -> None:
        self._opened().forget()
