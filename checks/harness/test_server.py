"""The local server's HTTP layer and batching, over a stand-in model."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from checks.harness.support import harness, replay_study, statuses
from harness.providers.prompts import Choice
from harness.server.backends import Unanswerable
from harness.server.http import Server
from recompute.errors import InputError

NOUL = {"q": {"type": "noul", "instructions": "Late?"}}


class StandIn:
    max_batch = 8

    def __init__(self):
        self.started, self.free = threading.Event(), threading.Event()
        self.free.set()

    def count_tokens(self, prompt):
        if prompt.state == "too long":
            raise Unanswerable("over 512 tokens")
        return len(prompt.state)

    def score(self, prompts):
        self.started.set()
        self.free.wait(10)
        if prompts[0].state == "crash":
            raise MemoryError
        return [
            {
                n: dict(zip(q.options, (0.1, 0.9), strict=True)) if isinstance(q, Choice) else 0.123456
                for n, q in prompt.questions.items()
            }
            for prompt in prompts
        ]


@pytest.fixture
def server():
    model = StandIn()
    with Server({"m-1": model}, 0) as server:
        server.model = model
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with httpx.Client(base_url=server.url, trust_env=False) as server.client:
            yield server
        server.shutdown()


def post(server, **fields):
    return server.client.post("/v1/systemone", json={"model": "m-1", "state": "hello", "questions": NOUL} | fields)


def test_typesafes_sdk_works_against_it(server):
    sdk = pytest.importorskip("typesafe_sdk")
    client = sdk.TypeSafeClient(api_key="unused", base_url=server.url)
    questions = {"late": sdk.Noul(instructions="Late?"), "desk": sdk.Choice(criteria={"a": "Sales", "b": None})}

    reply = client.system_one("long enough to be compressed " * 100, questions)

    assert (reply.model, reply.usage.input_tokens, reply.answers["late"].noul) == ("m-1", 2900, 0.1235)
    assert (reply.answers["desk"].choice, reply.answers["desk"].confidence) == ("b", 0.8)
    assert [model.name for model in client.models.list().models] == ["m-1"]
    with pytest.raises(sdk.TypeSafeUnprocessableEntityError, match="over 512 tokens"):
        client.system_one("too long", questions)


def test_the_harness_works_against_it(tmp_path, server):
    root = replay_study(tmp_path, server.url)
    harness("run", root)
    assert statuses(root) == {"ok": 6}


def test_whatever_is_queued_is_one_batch_and_a_bad_prompt_fails_alone(server):
    server.model.free.clear()
    with ThreadPoolExecutor(5) as clients:
        replies = [clients.submit(post, server)]
        assert server.model.started.wait(10)
        replies += [clients.submit(post, server, state=state) for state in ("a", "b", "c", "too long")]
        while server.batchers["m-1"]._queue.qsize() < 4:
            time.sleep(0.002)
        server.model.free.set()
    assert [reply.result().json().get("batch_size") for reply in replies] == [1, 3, 3, 3, None]


def test_bad_requests_are_refused_and_the_server_lives(server):
    assert post(server, model="other").status_code == 404
    assert post(server, state="crash").status_code == 500
    for fields in ({"state": 3}, {"questions": {}}, {"questions": {"q": {"type": "score"}}}, {"questions": {"q": 1}}):
        assert post(server, **fields).status_code == 422
    assert server.client.post("/v1/systemone", content=b"{").status_code == 422
    assert server.client.post("/v1/systemone", content=b"{", headers={"Content-Encoding": "zstd"}).status_code == 422
    assert post(server).status_code == 200


def test_it_listens_on_loopback_and_names_a_busy_port(server):
    assert server.server_address[0] == "127.0.0.1"
    with pytest.raises(InputError, match="Choose another with --port"):
        Server({}, server.server_port)
