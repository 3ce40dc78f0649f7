"""One HTTP exchange for one call: no retries and no redirects. Only this module sees a key."""

import contextlib
import json
import os
import re
import time
import urllib.request
from collections import deque
from email.utils import parsedate_to_datetime

import httpx

from harness.providers.addresses import is_loopback
from harness.providers.models import Model, Request
from harness.sending.calls import Outcome
from harness.sending.replies import read_reply
from recompute.errors import InputError

MAX_REPLY_BYTES = 1 << 20
CONNECT_SECONDS = 10
SHORTEST_SECRET = 8  # Shorter keys are placeholders for local servers, and would match ordinary text.
HEADERS = {
    "Content-Type": "application/json",
    "Accept": "application/json",
    "Accept-Encoding": "identity",
    "User-Agent": "recompute-kit",
}
NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


class Unreachable(Exception):
    """No connection was made, so the request has not been sent."""


class Endpoint:
    def __init__(self, model: Model, timeout_seconds: float) -> None:
        key = _key(model)
        spellings = {key, json.dumps(key)[1:-1], key.replace("/", "\\/")}
        self._secrets = spellings if len(key) >= SHORTEST_SECRET else set()
        try:
            self._url = httpx.URL(model.base_url + model.api.path)
        except (httpx.InvalidURL, ValueError) as error:
            raise InputError(f"The base_url of {model.name} cannot be used: {error}.") from None
        self._headers = httpx.Headers({"Host": self._url.netloc.decode(), **HEADERS, **model.api.headers(key)}).raw
        self._seconds = timeout_seconds
        self._timeout = httpx.Timeout(timeout_seconds, connect=min(timeout_seconds, CONNECT_SECONDS)).as_dict()
        self._tls = httpx.create_ssl_context()
        self._may_use_proxy = not is_loopback(model.base_url) and bool(urllib.request.getproxies())
        # One connection to a call in flight. Threads that share a client's pool spend their time waiting on it.
        self._idle: deque[httpx.HTTPTransport | httpx.Client] = deque([self._connect()])
        self.resume_at = 0.0
        """The monotonic time until which the server has asked to be left alone."""

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def send(self, request: Request) -> Outcome:
        outgoing = httpx.Request(
            "POST",
            self._url,
            headers=[*self._headers, (b"Content-Length", b"%d" % len(request.body))],
            stream=httpx.ByteStream(request.body),
            extensions={"timeout": self._timeout},
        )
        connection = self._connection()
        received = bytearray()
        start = time.perf_counter()
        try:
            if isinstance(connection, httpx.Client):
                response = connection.send(outgoing, stream=True)
            else:
                response = connection.handle_request(outgoing)
            try:
                self._receive(response, received, start + self._seconds)
            finally:
                response.close()
        except NEVER_LEFT as error:
            raise Unreachable(f"{self._url} cannot be reached ({self._redacted(str(error))})") from None
        except httpx.TimeoutException:
            return self._failure("timeout", f"no whole reply in {self._seconds:g} s", received)
        except httpx.DecodingError:
            return self._failure("malformed", "the reply is not compressed as it says", received)
        except httpx.HTTPError as error:
            return self._failure("connection_lost", str(error), received)
        finally:
            self._idle.append(connection)
        seconds = round(time.perf_counter() - start, 6)
        if len(received) > MAX_REPLY_BYTES:
            return self._failure("reply_too_large", f"over {MAX_REPLY_BYTES:,} bytes; the start is kept", received)
        headers = {name.decode("latin-1").lower(): self._text(value) for name, value in response.headers.raw}
        if response.status_code != 200:
            self.resume_at = max(self.resume_at, _resume_at(headers))
        return read_reply(request, response.status_code, headers, self._text(received), seconds)

    def _connection(self) -> httpx.HTTPTransport | httpx.Client:
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    def _connect(self) -> httpx.HTTPTransport | httpx.Client:
        """A client reads the environment's proxy settings. Where there are none, its bare transport is faster."""
        # Idle connections are dropped before servers drop them: losing that race would fail a call.
        limits = httpx.Limits(keepalive_expiry=2)
        if not self._may_use_proxy:
            return httpx.HTTPTransport(verify=self._tls, limits=limits)
        try:
            return httpx.Client(verify=self._tls, limits=limits)
        except (ImportError, ValueError, httpx.InvalidURL):
            raise InputError(
                "The proxy settings in the environment cannot be used. Set HTTPS_PROXY to an HTTP proxy, or unset it."
            ) from None

    def _receive(self, response: httpx.Response, received: bytearray, deadline: float) -> None:
        for chunk in response.iter_bytes():
            received += chunk
            if len(received) > MAX_REPLY_BYTES:
                return
            # httpx times each read, so a reply that trickles in would otherwise never time out.
            if time.perf_counter() > deadline:
                raise httpx.ReadTimeout("deadline")

    def _failure(self, status: str, detail: str, received: bytearray) -> Outcome:
        return Outcome(status, detail=self._redacted(detail)[:300], reply=self._text(received)[:4096] or None)

    def _text(self, received: bytes | bytearray) -> str:
        return self._redacted(received.decode(errors="backslashreplace"))

    def _redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text


def _resume_at(headers: dict[str, str]) -> float:
    """The monotonic time that Retry-After names, in seconds or as a date. Without one, 0."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", headers.get(name, "")):
            return time.monotonic() + float(headers[name]) * unit
    with contextlib.suppress(ValueError, KeyError, OverflowError):
        # The server's own date, where it gives one, takes a difference between the clocks out.
        now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        return time.monotonic() + parsedate_to_datetime(headers["retry-after"]).timestamp() - now
    return 0.0


def _key(model: Model) -> str:
    if not model.key_env:
        return ""
    key = os.environ.get(model.key_env, "").strip()
    if not key and not is_loopback(model.base_url):
        raise InputError(
            f"{model.key_env} is not set, and {model.name} takes its key from it. "
            'For a server that needs no key, declare key_env = "".'
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(f"{model.key_env} holds a space or a character outside ASCII, so it cannot be a key.")
    return key
