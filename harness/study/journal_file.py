"""An append-only file of JSON lines that has one writer and survives a crash."""

import contextlib
import json
import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from harness.console import say
from recompute.errors import InputError

Record = dict[str, Any]
_encode = json.JSONEncoder(separators=(",", ":")).encode


class JournalFile:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path = path
        self._writer = _open_locked(path) if writable else None
        self._reader = path.open("rb")
        self._size = 0
        self._failure: OSError | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._failure = OSError("the journal is closed")
            self._reader.close()
            if self._writer is not None:
                os.close(self._writer)

    def scan(self) -> Iterator[tuple[int, int, Record]]:
        """Each record with its line number and offset. A writer mends a torn last line; a reader passes over it."""
        for number, line in enumerate(self._reader, 1):
            is_last = not line.endswith(b"\n")
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                if not is_last:
                    raise self.damaged(number) from None
                self._drop_tail(number)
                return
            offset = self._size
            self._size += len(line)
            yield number, offset, record
            if is_last:
                if self._writer is not None:
                    self._write(b"\n")
                return

    def damaged(self, line: int) -> InputError:
        return InputError(
            f"{self.path}, line {line}: the record is damaged, so what was sent is no longer known. "
            "Nothing was changed. Restore the journal from a copy."
        )

    def read(self, offset: int) -> Record:
        self._reader.seek(offset)
        record: Record = json.loads(self._reader.readline().decode())
        return record

    def append(self, record: Mapping[str, Any]) -> int:
        """Returns the record's offset. From here it outlives the process; after `sync`, a power cut too."""
        return self._write(_encode(record).encode() + b"\n")

    def sync(self) -> None:
        assert self._writer is not None
        getattr(os, "fdatasync", os.fsync)(self._writer)

    def _write(self, line: bytes) -> int:
        assert self._writer is not None
        with self._lock:
            if self._failure:
                raise self._failure
            offset, written = self._size, 0
            try:
                while written < len(line):
                    written += os.write(self._writer, line[written:])
            except OSError as error:
                # Take back the part that was written. If that fails too, nothing may follow it.
                self._failure = error
                with contextlib.suppress(OSError):
                    os.ftruncate(self._writer, offset)
                    self._failure = None
                raise OSError(error.errno, error.strerror, str(self.path)) from None
            self._size += written
            return offset

    def _drop_tail(self, line: int) -> None:
        if self._writer is not None:
            os.ftruncate(self._writer, self._size)
            # The reader may have buffered the bytes that are gone.
            self._reader.close()
            self._reader = self.path.open("rb")
            say(f"{self.path}, line {line}: dropped a torn last line, left by a crash or a full disk.")


def is_being_written(path: Path) -> bool:
    with path.open("rb") as file:
        return not _lock(file.fileno())


def _open_locked(path: Path) -> int:
    path.parent.mkdir(exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0), 0o666)
    # `status` takes the lock for an instant, to learn whether a run holds it.
    for _ in range(5):
        if _lock(descriptor):
            return descriptor
        time.sleep(0.02)
    os.close(descriptor)
    raise InputError(
        f"Another harness command is already running on {path.parent.parent}. Wait for it to end, or stop it."
    )


def _lock(descriptor: int) -> bool:
    """The lock belongs to the open file, so the system releases it however the process ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, 1 << 40, os.SEEK_SET)  # Past any record, since this lock bars readers too.
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
