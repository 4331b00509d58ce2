"""The engine as a service."""

import http.client
import json
import time
from typing import Any
from urllib.parse import quote, urlsplit

from ._decision import EngineError, Json
from ._fork import watch_for_fork
from ._wire import encode

_RETRIES = 2
# After these the service has applied nothing.
_TRY_AGAIN = (429, 503)


class RemoteEngine:
    def __init__(self, url: str, token: str, timeout: float) -> None:
        self._address, self._timeout = urlsplit(url), timeout
        if self._address.scheme not in ("http", "https") or not self._address.hostname:
            raise ValueError("url must start with http:// or https:// and a host")
        if not (token and token.isascii() and token.isprintable()):
            raise ValueError(
                "the service needs a token: pass one, or set VOUCHGATE_TOKEN"
            )
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
        }
        self._idle: list[http.client.HTTPConnection] = []
        watch_for_fork(self)

    def forked(self) -> None:
        """On a connection that two processes share, each may read the other's answer."""
        self.close()

    def _once(self, method: str, path: str, body: bytes) -> tuple[int, bytes]:
        try:
            connection, reused = self._idle.pop(), True
        except IndexError:
            secure = self._address.scheme == "https"
            kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
            connection, reused = (
                kind(self._address.netloc, timeout=self._timeout),
                False,
            )
        try:
            connection.request(
                method, self._address.path.rstrip("/") + path, body, self._headers
            )
            response = connection.getresponse()
            answer = response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            if reused and isinstance(
                error, ConnectionError
            ):  # it was idle for too long
                return self._once(method, path, body)
            raise EngineError(
                f"the service did not answer, so nothing may go ahead: {error}"
            ) from error
        self._idle.append(connection)
        return answer

    def request(self, method: str, path: str, body: Json | None = None) -> Any:
        data = encode(body) if body else b""
        status, content = self._once(method, path, data)
        for _ in range(_RETRIES):
            if status in _TRY_AGAIN:
                time.sleep(1)
                status, content = self._once(method, path, data)
        try:
            answer = json.loads(content or b"{}")
            if status < 300:
                return answer
            detail = answer["detail"]
        except (ValueError, KeyError, TypeError):
            detail = "is this Vouchgate's address?"
        raise EngineError(f"the service answered with status {status}: {detail}")

    def scan(self, text: Json) -> Json:
        record: Json = self.request("POST", "/v1/scan", text)
        return record

    def begin_scan(self, text: Json) -> None:
        """A service never answers within a moment."""

    def open(self, stored_id: str | None) -> "_RemoteChannel":
        stored = stored_id is not None
        body = {"id": stored_id} if stored else None
        name = self.request("POST", "/v1/sessions", body)["id"]
        return _RemoteChannel(self, "/v1/sessions/" + quote(name, safe=""), stored)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


class _RemoteChannel:
    def __init__(self, engine: RemoteEngine, path: str, stored: bool) -> None:
        self._engine, self._path, self._stored = engine, path, stored

    def send(self, event: Json) -> list[Json]:
        answers: list[Json] = self._engine.request(
            "POST", self._path + "/events", {"events": [event]}
        )["answers"]
        return answers

    def begin(self, event: Json) -> None:
        """A service never answers within a moment."""

    def close(self) -> None:
        if not self._stored:
            self.forget()

    def forget(self) -> None:
        self._engine.request("DELETE", self._path)
