"""The HTTP layer. It listens on loopback only, and asks for no key."""

import contextlib
import itertools
import json
import sys
from collections.abc import Mapping, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harness.console import say
from harness.server.backends import Backend, Unanswerable, load_backend
from harness.server.batching import Batcher
from harness.server.wire import read_request, write_reply
from recompute.errors import InputError

MAX_REQUEST_BYTES = 1 << 20
ROUTES = "The routes are POST /v1/systemone and GET /v1/models."
SDK_DEFAULT_MODEL = "jev-latest"


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, backends: Mapping[str, Backend], port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), Handler)
        except OSError as error:
            raise InputError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from None
        self.batchers = {name: Batcher(backend) for name, backend in backends.items()}
        self.request_ids = itertools.count(1)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path != "/v1/models":
            return self._refuse(404, "not_found", ROUTES)
        listed = [{"name": name, "description": "A local model.", "release_date": ""} for name in self.server.batchers]
        self._send(200, {"models": listed})

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or len(length) > 12 or int(length) > MAX_REQUEST_BYTES:
            self.close_connection = True
            return self._refuse(413, "too_large", f"Send a Content-Length of at most {MAX_REQUEST_BYTES:,} bytes.")
        body = self.rfile.read(int(length))
        if self.path != "/v1/systemone":
            return self._refuse(404, "not_found", ROUTES)
        try:
            self._answer(self._decompressed(body))
        except Unanswerable as error:
            self._send(422, {"detail": [{"loc": ["body"], "msg": str(error), "type": "value_error"}]})
        except ConnectionError:
            raise
        except Exception as error:
            say(f"The model failed: {error!r}")
            self._refuse(500, "model_failed", type(error).__name__)

    def _answer(self, body: bytes) -> None:
        model, prompt = read_request(body)
        if model == SDK_DEFAULT_MODEL:
            # A client that pins nothing gets the first model, and the reply says which that is.
            model = next(iter(self.server.batchers))
        if model not in self.server.batchers:
            return self._refuse(404, "not_found", f"This server has {', '.join(self.server.batchers)}, not {model}.")
        self._send(200, write_reply(model, self.server.batchers[model].score(prompt)))

    def _decompressed(self, body: bytes) -> bytes:
        """TypeSafe's SDK compresses all but small requests."""
        encoding = self.headers.get("Content-Encoding", "identity")
        if encoding == "identity":
            return body
        import pyarrow as pa

        try:
            plain: bytes = pa.CompressedInputStream(pa.BufferReader(body), encoding).read(MAX_REQUEST_BYTES + 1)
        except (ValueError, OSError, pa.ArrowException):
            raise Unanswerable(f"the body cannot be read as {encoding}") from None
        if len(plain) > MAX_REQUEST_BYTES:
            raise Unanswerable(f"the body is over {MAX_REQUEST_BYTES:,} bytes")
        return plain

    def _refuse(self, status: int, kind: str, message: str) -> None:
        self._send(status, {"detail": {"error_type": kind, "message": message}})

    def _send(self, status: int, fields: dict[str, Any]) -> None:
        body = json.dumps(fields, separators=(",", ":"), allow_nan=False).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("x-typesafe-request-id", f"local-{next(self.server.request_ids)}")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The client keeps the record."""


def serve_forever(models: Sequence[str], port: int, threads: int) -> None:
    with Server({name: load_backend(name, threads) for name in models}, port) as server:
        print(f"Serving {', '.join(server.batchers)} at {server.url}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
