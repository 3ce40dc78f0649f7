"""Canonical bytes and their digests."""

import hashlib
import json


def canonical(value: object) -> bytes:
    """JSON with keys sorted at every depth, no spaces, and UTF-8 unescaped."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def drawn(*parts: object) -> int:
    """A seeded random number, by hash, which no release of Python will change."""
    return int(digest(canonical(parts)), 16)
