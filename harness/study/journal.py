"""The record of everything that a study registered, sent and received. The package is derived from it."""

import itertools
import json
import sqlite3
import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import clock
from harness.providers.prompts import Answer
from harness.sending.calls import Call, Key, Outcome, Phase
from harness.study.journal_file import JournalFile, Record
from recompute.errors import InputError

FORMAT = 1
LOOK_AHEAD = 256

# The index is a temporary database on disk, so memory does not grow with the plan.
INDEX = """
create table calls (
    phase text not null, key text not null, model text not null, request_digest text not null,
    request_bytes integer not null, started_at text not null, reserved_tokens integer not null, reserved_usd real,
    intent_offset integer not null, reply_offset integer, status text not null default 'interrupted',
    latency_seconds real, input_tokens integer, output_tokens integer, cost_usd real,
    primary key (phase, key)
) without rowid
"""
INTENT_COLUMNS = ("model", "request_digest", "request_bytes", "started_at", "reserved_tokens", "reserved_usd")
REPLY_COLUMNS = ("status", "latency_seconds", "input_tokens", "output_tokens", "cost_usd")
INSERT_INTENT = f"insert into calls (phase, key, intent_offset, {', '.join(INTENT_COLUMNS)}) values (?{', ?' * 8})"
THE_OPEN_CALL = "where phase = ? and key = ? and reply_offset is null"
SET_REPLY = f"update calls set (reply_offset, {', '.join(REPLY_COLUMNS)}) = (?{', ?' * 5}) {THE_OPEN_CALL}"
FROM_INTENT = ("started_at", "request_digest", "declaration_digest", "corpus_digest")


@dataclass(frozen=True)
class Registration:
    event: str
    recorded_at: str
    declaration_digest: str
    corpus_digest: str | None
    note: str | None
    declaration: str
    """The text of study.toml, so that an addendum leaves the earlier wording on record."""
    resources: list[dict[str, Any]]
    """The descriptors, with hashes, of the files that are fixed from this step on."""
    edition: int = 1
    changes: list[dict[str, Any]] = field(default_factory=list)
    """For an addendum, the rows of the table `corpus_changes`."""


class Journal:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self.registrations: list[Registration] = []
        self.is_writable = writable
        self._file = JournalFile(path, writable=writable)
        self._lock = threading.Lock()
        # Records wait here until the index is next asked. Updating it call by call makes the threads take turns.
        self._unindexed: deque[tuple[Record, int]] = deque()
        self._index = sqlite3.connect("", check_same_thread=False)
        self._index.execute(INDEX)
        try:
            if not self._load() and writable:
                self._file.append({"type": "journal", "format": FORMAT})
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()
        with self._lock:
            self._index.close()

    def sync(self) -> None:
        self._file.sync()

    def register(self, registration: Registration) -> None:
        self._append({"type": "registration", **vars(registration)})
        self._catch_up()
        self.sync()

    def intend(self, phase: Phase, call: Call, reserved_tokens: int, reserved_usd: float | None) -> None:
        """From here the call counts as sent, however the process ends; after `sync`, through a power cut too."""
        in_force = self.registrations[-1]
        self._append(
            {
                "type": "intent",
                "phase": phase,
                "key": call.key,
                "model": call.request.model.name,
                "request_digest": call.request.digest,
                "request_bytes": len(call.request.body),
                "started_at": clock.now(),
                "declaration_digest": in_force.declaration_digest,
                "corpus_digest": in_force.corpus_digest,
                "reserved_tokens": reserved_tokens,
                "reserved_usd": reserved_usd,
            }
        )

    def record(self, phase: Phase, call: Call, outcome: Outcome) -> None:
        fields = {name: value for name, value in vars(outcome).items() if value is not None}
        fields["answers"] = {
            name: {key: value for key, value in vars(answer).items() if value is not None}
            for name, answer in outcome.answers.items()
        }
        self._append({"type": "reply", "phase": phase, "key": call.key, **fields})

    def withdraw(self, phase: Phase, call: Call) -> None:
        """For a request that never left, because no connection was made. A later run sends it."""
        self._append({"type": "withdrawal", "phase": phase, "key": call.key})

    def unsent(self, phase: Phase, calls: Iterable[Call]) -> Iterator[Call]:
        """The calls that have no intent. No two of them may share a key."""
        remaining = iter(calls)
        while chunk := {json.dumps(call.key): call for call in itertools.islice(remaining, LOOK_AHEAD)}:
            sql = f"select key from calls where phase = ? and key in ({', '.join('?' * len(chunk))})"
            sent = {key for (key,) in self.query(sql, phase, *chunk)}
            yield from (call for key, call in chunk.items() if key not in sent)

    def sent_digest(self, phase: Phase, key: Key) -> str | None:
        """The digest of the request that went out under this key, if one did."""
        rows = self.query("select request_digest from calls where phase = ? and key = ?", phase, json.dumps(key))
        return rows[0][0] if rows else None

    def outcome(self, phase: Phase, key: Key) -> Outcome:
        rows = self.query(
            "select intent_offset, reply_offset from calls where phase = ? and key = ?", phase, json.dumps(key)
        )
        return self._outcome(*rows[0]) if rows else Outcome()

    def outcomes(self, phase: Phase) -> Iterator[tuple[Key, Outcome]]:
        """In the order of sending."""
        sql = "select key, intent_offset, reply_offset from calls where phase = ? order by intent_offset"
        self._catch_up()
        for key, intent, reply in self._index.execute(sql, (phase,)):
            yield tuple(json.loads(key)), self._outcome(intent, reply)

    def statuses(self, phase: Phase) -> Counter[str]:
        return Counter(dict(self.query("select status, count(*) from calls where phase = ? group by status", phase)))

    def last_phase(self) -> Phase | None:
        """Of the last call that was sent."""
        rows = self.query("select phase from calls order by intent_offset desc limit 1")
        return rows[0][0] if rows else None

    def last_outcome(self, phase: Phase) -> tuple[str, Outcome] | None:
        """Of the last call that was answered or refused, with its model's name."""
        sql = (
            "select model, intent_offset, reply_offset from calls where phase = ? and reply_offset is not null "
            "order by reply_offset desc limit 1"
        )
        return next(((model, self._outcome(*offsets)) for model, *offsets in self.query(sql, phase)), None)

    def call_count(self) -> int:
        return int(self.query("select count(*) from calls")[0][0])

    def query(self, sql: str, *parameters: object) -> list[Any]:
        """Ask the index, whose one table is `calls`."""
        self._catch_up()
        with self._lock:
            return self._index.execute(sql, parameters).fetchall()

    def _outcome(self, intent_offset: int, reply_offset: int | None) -> Outcome:
        intent = self._file.read(intent_offset)
        fields = {name: intent[name] for name in FROM_INTENT}
        if reply_offset is None:
            return Outcome("interrupted", detail="the run ended while the call was in flight", **fields)
        reply = self._file.read(reply_offset)
        fields |= {name: value for name, value in reply.items() if name in Outcome.__dataclass_fields__}
        fields["answers"] = {name: Answer(**answer) for name, answer in reply["answers"].items()}
        return Outcome(**fields)

    def _append(self, record: Record) -> None:
        self._unindexed.append((record, self._file.append(record)))

    def _catch_up(self) -> None:
        with self._lock:
            while self._unindexed:
                self._apply(*self._unindexed.popleft())

    def _load(self) -> int:
        number = 0
        for number, offset, record in self._file.scan():
            try:
                if number > 1:
                    self._apply(record, offset)
                elif record["format"] != FORMAT:
                    raise InputError(
                        f"{self._file.path} is a journal of format {record['format']}, and this release reads "
                        f"format {FORMAT}. Upgrade recompute-kit."
                    )
            except (KeyError, TypeError, OverflowError, sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise self._file.damaged(number) from None
        return number

    def _apply(self, record: Record, offset: int) -> None:
        if record["type"] == "registration":
            known = record.keys() & Registration.__annotations__.keys()
            self.registrations.append(Registration(**{name: record[name] for name in known}))
            return
        call = (record["phase"], json.dumps(record["key"]))
        if record["type"] == "intent":
            cursor = self._index.execute(INSERT_INTENT, (*call, offset, *(record[name] for name in INTENT_COLUMNS)))
        elif record["type"] == "reply":
            cursor = self._index.execute(SET_REPLY, (offset, *(record.get(name) for name in REPLY_COLUMNS), *call))
        elif record["type"] == "withdrawal":
            cursor = self._index.execute(f"delete from calls {THE_OPEN_CALL}", call)
        else:
            raise KeyError(record["type"])
        if cursor.rowcount != 1:
            raise KeyError(call)
