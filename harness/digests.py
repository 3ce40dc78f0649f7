"""Canonical bytes and their digests."""

import hashlib
import json
from pathlib import Path


def canonical(value: object) -> bytes:
    """JSON with keys sorted at every depth, no spaces, and UTF-8 unescaped."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
