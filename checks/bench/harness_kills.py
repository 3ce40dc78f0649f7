"""Kill `harness run` at random moments, and check that nothing recorded is lost and nothing is sent twice.

python -m checks.bench.harness_kills [KILLS]
"""

import hashlib
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from checks.harness.mock import Mock, steady
from checks.harness.support import assert_valid, harness, replay_study, rows


def recorded_replies(journal):
    whole_lines = journal.read_bytes().split(b"\n")[:-1]
    return {tuple(r["key"]): r.get("reply") for r in map(json.loads, whole_lines) if r["type"] == "reply"}


def kill_repeatedly(folder, kills, seed=0):
    """Four kills in five land among the calls. The others land in start-up, or while the package is written."""
    chance = random.Random(seed)
    with Mock(lambda seen: time.sleep(random.uniform(0, 0.004)) or steady(seen)) as mock:
        edits = [("sweeps = 1", "sweeps = 3"), ("arms = 2", "arms = 5")]
        root = replay_study(folder, mock.url, items=4 * kills, edits=edits)
        journal, recorded, landed = root / "journal/trial.jsonl", {}, 0
        while landed < kills:
            moment = chance.choices(["calls", "start", "package"], [8, 1, 1])[0]
            target = len(mock.seen) + chance.randint(1, 40)
            limit = ["--max-calls", "5"] if moment == "package" else []
            command = [sys.executable, "-m", "harness", "run", root, *limit]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                while process.poll() is None and (
                    (moment == "calls" and len(mock.seen) < target)
                    or (moment == "package" and not (root / "journal/trial.staging/responses").exists())
                ):
                    time.sleep(0.0005)
                time.sleep(chance.uniform(0, {"calls": 0.003, "start": 0.4, "package": 0.03}[moment]))
                process.kill()
            assert process.returncode <= 0, "a resumed run failed"
            landed += process.returncode < 0
            now = recorded_replies(journal)
            assert recorded.items() <= now.items(), "a recorded reply was lost"
            recorded = now
        harness("run", root)
    return _verify(root, recorded, mock.seen) | {"kills": landed}


def _verify(root, recorded, seen):
    calls = {(call["item"], call["sweep"], call["arm"]): call for call in rows(root, "calls")}
    assert all(calls[key]["reply"] == reply for key, reply in recorded.items()), "a recorded reply was lost"
    outcomes = Counter(call["status"] for call in calls.values())
    assert set(outcomes) <= {"ok", "interrupted"}
    # An item's calls have the same bytes, so the server can only count them: never more than were planned.
    arrived = Counter(hashlib.sha256(request.raw).hexdigest() for request in seen)
    answered = Counter(key[0] for key, call in calls.items() if call["status"] == "ok")
    for item, planned in Counter(key[0] for key in calls).items():
        assert answered[item] <= arrived[item] <= planned, "a call was sent twice"
    assert len({call["request_id"] for call in calls.values()} - {None}) == outcomes["ok"]
    assert_valid(root)
    return {"planned": len(calls), "arrived": len(seen), **outcomes}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(kill_repeatedly(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 50)))
