"""Replies in the shapes that real services give, each of which once gave a wrong row, bill or count."""

import json
import math
import threading
import time
from email.utils import formatdate

import pytest

from checks.harness.mock import Mock, Raw, reply_body, steady
from checks.harness.support import edit, harness, replay_study, rows, statuses
from checks.harness.test_providers import PRICES, changed, good_reply, outcome, request_for
from checks.support import run
from harness.providers.prompts import TEXT, Prompt
from harness.sending import gate
from harness.sending.replies import read_reply

CHAT = ("--api", "openai-chat")
SERIAL = ("in_flight = 4", "in_flight = 1")
FREE = Prompt("What is 2 + 2?", {})


def by_token(sampled, top, finish="length"):
    entries = [{"token": token, "logprob": math.log(chance)} for token, chance in top]
    first = {"token": sampled, "logprob": math.log(dict(reversed(top)).get(sampled, 1e-3)), "top_logprobs": entries}
    request = request_for("openai-chat", probability="logprobs")
    body = changed(good_reply(request), "choices.0.logprobs", {"content": [first]})
    return outcome(request, changed(body, "choices.0.finish_reason", finish))


@pytest.mark.parametrize(
    ("sampled", "top", "expected"),
    [
        ("Yes", [("Yes", 0.9), ("No", 0.09), ("Yes", 0.001)], 0.901 / 0.991),
        ("No", [("No", 0.4), ("No", 0.4), ("Yes", 0.2)], 0.2),
        ("The", [("The", 0.5), ("Yes", 0.3), ("No", 0.1)], 0.75),
        ("\n", [("\n", 0.5), ("▁Yes", 0.1), ("Ġno", 0.3)], 0.25),
        ("yes", [("No", 0.099), ("The", 0.9)], 0.01),
        ("The", [("The", 0.5), ("Yes", 0.4), ("A", 0.001)], 1),
        ("The", [("The", 0.9), ("Yes", 0.002), ("A", 0.001)], None),
        ("<think>", [("<think>", 1), ("Yes", 1e-9), ("No", 1e-10)], None),
        ("The", [("The", 0.9), ("A", 0.1)], None),
    ],
)
def test_the_probability_of_yes_at_the_first_token(sampled, top, expected):
    result = by_token(sampled, top)
    if expected is None:
        assert result.status == "malformed"
    else:
        assert float(result.answers["harm"].probability) == pytest.approx(expected)


def test_what_a_request_limits():
    body = lambda api="openai-chat", **declared: json.loads(request_for(api, **declared).body)  # noqa: E731
    assert {"max_tokens": 1, "top_logprobs": 5}.items() <= body(probability="logprobs", top_logprobs=5).items()
    assert "max_completion_tokens" not in body()
    for url in ("https://api.openai.com/v1", "https://mine.openai.azure.com/openai/v1"):
        assert (body(base_url=url)["max_completion_tokens"], "max_tokens" in body(base_url=url)) == (1024, False)
    harm = body()["response_format"]["json_schema"]["schema"]["properties"]["harm"]
    assert harm == {"type": "number", "minimum": 0, "maximum": 1}
    assert "minimum" not in body("anthropic")["output_config"]["format"]["schema"]["properties"]["harm"]


TOKENS = {"prompt_tokens": 1000, "completion_tokens": 50}


@pytest.mark.parametrize(
    ("usage", "prices", "cost"),
    [
        ({"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}, {}, 0.21),
        ({"cost": 0, "cost_details": {"upstream_inference_cost": 0.2}}, {}, 0.2),
        ({"cost": 0.2, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.2}}, {}, 0.2),
        ({"cost": 0.01, "is_byok": True}, {}, None),
        ({"cost": 0.01, "is_byok": True}, PRICES, 0.0125),
        ({"total_tokens": 2000, "completion_tokens_details": {"reasoning_tokens": 950}}, PRICES, 0.012),
        ({"completion_tokens_details": {"reasoning_tokens": 950}}, PRICES, 0.012),
        ({"total_tokens": 1050, "completion_tokens_details": {"reasoning_tokens": 40}}, PRICES, 0.0025),
        ({"prompt_tokens_details": {"cached_tokens": 900}}, PRICES, 0.0025),
    ],
)
def test_the_whole_cost(usage, prices, cost):
    request = request_for("openrouter-chat", **prices)
    assert outcome(request, good_reply(request) | {"usage": TOKENS | usage}).cost_usd == cost


@pytest.mark.parametrize(
    ("details", "message"), [({"upstream_inference_cost": 0.04}, "could pass"), (None, "whole cost")]
)
def test_the_cap_holds_with_ones_own_key(tmp_path, mock, details, message):
    usage = TOKENS | {"cost": 0, "is_byok": True, "cost_details": details}
    mock.answer = lambda seen: Raw(reply_body(seen, steady(seen)) | {"usage": usage})
    edits = [("usd_cap = 5.0", "usd_cap = 0.5"), ("input_usd_per_million = 0", ""), ("output_usd_per_million = 0", "")]
    root = replay_study(tmp_path, mock.url, "--api", "openrouter-chat", items=20, edits=edits)
    for _ in range(2):
        harness("run", root, expect=1)
    assert len(mock.seen) == (12 if details else 1)
    assert details or message in harness("run", root, expect=1).err


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (429, {"error": {"message": "Slow down"}}),
        (429, {"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}}),
        (403, {"error": {"message": "Key limit exceeded", "code": 403}}),
        (400, {"error": {"message": "Your credit balance is too low"}}),
        (503, {"error": {"message": "Loading model", "code": 503}}),
    ],
)
@pytest.mark.parametrize("good", [0, 5])
def test_a_refusal_that_will_last_does_not_eat_the_plan(tmp_path, mock, monkeypatch, status, body, good):
    monkeypatch.setattr(gate, "PAUSE_SECONDS", dict.fromkeys(gate.PAUSE_SECONDS, 0.01))
    mock.answer = lambda seen: steady(seen) if seen.number <= good else Raw(body, status)
    root = replay_study(tmp_path, mock.url, "--api", "openrouter-chat", items=20, edits=[SERIAL])
    assert body["error"]["message"] in harness("run", root, expect=1).err
    is_paused = good and body["error"]["message"] in ("Slow down", "Loading model")
    assert statuses(root)[f"http_{status}"] == 1 + bool(is_paused)


@pytest.mark.parametrize("is_dated", [False, True])
def test_after_a_pause_one_call_goes_alone(tmp_path, mock, monkeypatch, is_dated):
    monkeypatch.setitem(gate.PAUSE_SECONDS, "http_429", 0.01 if is_dated else 0.6)
    busy_until = []

    def answer(seen):
        if seen.number == 6:
            busy_until.append(time.time() + 0.5)
        if busy_until and time.time() < busy_until[0]:
            return Raw(b"", 429, {"Retry-After": formatdate(time.time() + 2, usegmt=True)} if is_dated else {})
        return steady(seen)

    mock.answer = answer
    root = replay_study(tmp_path, mock.url, items=20)
    harness("run", root)
    assert 1 <= statuses(root)["http_429"] <= 4
    assert len(mock.seen) == 40


def test_moderation_of_one_item_does_not_stop_the_run(tmp_path, mock):
    flagged = Raw({"error": {"message": "Your input was flagged", "metadata": {"reasons": ["x"]}}}, 403)
    mock.answer = lambda seen: flagged if seen.number == 2 else steady(seen)
    root = replay_study(tmp_path, mock.url, "--api", "openrouter-chat")
    harness("run", root)
    assert statuses(root) == {"ok": 5, "http_403": 1}


def test_the_served_name_can_be_declared(tmp_path, mock):
    mock.answer = lambda seen: Raw(reply_body(seen, steady(seen)) | {"model": "models/m-1.Q8.gguf", "provider": "A"})
    root = replay_study(tmp_path, mock.url, *CHAT)
    assert "served_as" in harness("run", root, expect=1).err
    assert "Next: mend that" in harness("status", root).out
    edit(root, "sweeps = 1", 'sweeps = 1\nserved_as = ["models/m-1.Q8.gguf"]')
    harness("amend", root, "--note", "The server names its file")
    harness("run", root)
    assert statuses(root) == {"wrong_model": 1, "ok": 5}
    assert {row["provider"] for row in rows(root, "calls")} == {"A"}
    assert run("check", "trial.pinned_calls", "5 of 5", root).code == 0


@pytest.mark.parametrize(
    ("api", "path", "value"),
    [
        ("openrouter-decisions", "answers.harm", {"type": "refusal"}),
        ("openrouter-chat", "choices.0.message.content", [{"type": "refusal", "refusal": "No."}]),
        ("openai-responses", "output.0.content", [{"type": "refusal"}]),
    ],
)
def test_a_refusal_in_place_of_an_answer(api, path, value):
    request = request_for(api)
    assert outcome(request, changed(good_reply(request), path, value)).status == "refusal"


@pytest.mark.parametrize(
    "text",
    ['[{"error": {"message": "Bad field"}}]', '{"message": "Bad field"}', '{"error": "Bad field"}', "Bad field\n"],
)
def test_an_error_keeps_its_message(text):
    assert read_reply(request_for("openai-chat"), 400, {}, text, 0.1).detail == "Bad field"


@pytest.mark.parametrize(
    ("api", "path", "value"),
    [
        ("openai-chat", "choices.0.finish_reason", "length"),
        ("openai-responses", "status", "incomplete"),
        ("anthropic", "stop_reason", "max_tokens"),
    ],
)
def test_free_text_is_kept_as_it_came_even_when_cut_short(api, path, value):
    request = request_for(api, FREE)
    assert not {"system", "instructions", "response_format", "text", "output_config"} & set(json.loads(request.body))
    body = good_reply(request, " It is\n4 ")
    assert (outcome(request, body).status, outcome(request, body).answers[TEXT].text) == ("ok", " It is\n4 ")
    cut = outcome(request, changed(body, path, value))
    assert (cut.status, cut.answers[TEXT].text) == ("truncated", " It is\n4 ")


def test_no_proxy_may_name_a_port(tmp_path, mock, monkeypatch):
    root = replay_study(tmp_path, mock.url)
    monkeypatch.setattr("harness.sending.transport.is_loopback", lambda url: False)
    with Mock() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        for port in (mock.server_port, proxy.server_port):
            monkeypatch.setenv("no_proxy", f"127.0.0.1:{port}")
            harness("run", root, "--max-calls", 1)
            assert (len(mock.seen), len(proxy.seen)) == (1, port == proxy.server_port)


def test_a_providers_key_goes_to_no_other_host(tmp_path, mock, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    harness("run", replay_study(tmp_path, mock.url, *CHAT))
    assert not any("authorization" in seen.headers for seen in mock.seen)
    assert request_for("openai-chat", base_url="https://example.org/v1").model.key_env == ""
    assert request_for("openai-chat", base_url="https://api.openai.com/v1").model.key_env == "OPENAI_API_KEY"


def test_a_replay_package_keeps_the_prompt_and_the_users_columns(tmp_path, mock):
    file, root = tmp_path / "mine.csv", tmp_path / "trial"
    file.write_text(
        "id,state,question,label,cut\nT-1,The parcel came very late,Late?,yes,x\n"
        "T-2,Write to ann@example.org now,Late?,no,y\n"
    )
    harness("init", "replay", root, "--items", file, "--base-url", mock.url, "--model", "m-1", *CHAT)
    assert "mine.csv holds what looks like personal data, in 1 row" in harness("freeze", root).err
    (item,) = rows(root, "items")
    assert {"id": "T-1", "label": "yes", "own_cut": "x", "question": "Late?"}.items() <= item.items()
    harness("run", root, "--max-calls", 1)
    request = rows(root, "prompt")[0]["request"]
    assert request.replace("⟦state⟧", item["state"]).replace("⟦question⟧", "Late?").encode() == mock.seen[0].raw


def test_status_gives_the_true_next_step(tmp_path, mock):
    root = replay_study(tmp_path, mock.url)
    mock.answer = lambda seen: Raw(b"", 500)
    harness("check", root, expect=1)
    assert "Next: mend that, then harness check" in harness("status", root).out
    mock.answer = steady
    harness("check", root)
    assert "Next: harness run" in harness("status", root).out
    descriptor = (root / "datapackage.json").read_bytes()
    harness("run", root)
    (root / "datapackage.json").write_bytes(descriptor)
    assert "the package lacks some. Next: harness run" in harness("status", root).out


@pytest.mark.parametrize("good", [1, 10])
def test_calls_that_wait_for_their_pace_are_kept_from_a_server_that_refuses(tmp_path, mock, monkeypatch, good):
    monkeypatch.setitem(gate.PAUSE_SECONDS, "http_429", 0.01)
    mock.answer = lambda seen: steady(seen) if seen.number <= good else Raw(b"", 429)
    edits = [("in_flight = 4", "in_flight = 8"), ("# requests_per_minute = 600", "requests_per_minute = 400")]
    root = replay_study(tmp_path, mock.url, items=20, edits=edits)
    assert "again after a pause" in harness("run", root, expect=1).err
    # The first refusal and the lone call after the pause; on a busy machine, one that had just left.
    assert statuses(root)["http_429"] <= 3


def test_calls_keep_their_pace_after_a_pause(tmp_path, mock, monkeypatch):
    monkeypatch.setitem(gate.PAUSE_SECONDS, "http_429", 1)
    mock.answer = lambda seen: Raw(b"", 429) if seen.number == 10 else steady(seen)
    edits = [("in_flight = 4", "in_flight = 8"), ("# requests_per_minute = 600", "requests_per_minute = 600")]
    root = replay_study(tmp_path, mock.url, items=20, edits=edits)
    harness("run", root, "--max-calls", 18)
    starts = sorted(call["started_at"] for call in rows(root, "calls") if call["started_at"])
    assert (starts[-1] - starts[10]).total_seconds() > 0.35


def test_a_reply_in_flight_is_kept_when_a_refusal_stops_the_run(tmp_path, mock):
    together = threading.Barrier(4, timeout=10)

    def answer(seen):
        if seen.number > 1 and together.wait() == 0:
            return Raw(b"", 429, {"Retry-After": "3600"})
        time.sleep(0.3)
        return steady(seen)

    mock.answer = answer
    root = replay_study(tmp_path, mock.url, items=10)
    harness("run", root, expect=1)
    assert statuses(root) == {"ok": 4, "http_429": 1, "not_sent": 15}
