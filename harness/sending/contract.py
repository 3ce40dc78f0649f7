"""The contract check: a few serial calls, each made twice, that show what a provider returns before money is spent."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from harness.providers.models import Model, Request
from harness.sending.calls import Call, Key, Outcome
from harness.sending.progress import describe_failures
from harness.study.journal import Journal
from harness.tables import RowTable
from recompute.errors import plural
from recompute.format.schema import standard_json
from recompute.format.tables import Row

PROBES = 4
REPEATS = 2


def contract_calls(journal: Journal, models: Sequence[Model], requests: Iterable[Request]) -> list[Call]:
    """Each check is a new round, so it can be run again after a key or a server has been mended."""
    round_ = 1 + max((int(key[0]) for key, _ in journal.outcomes("contract_check")), default=0)
    probes: dict[str, dict[str, Request]] = {model.name: {} for model in models}
    for request in requests:
        if len(probes[request.model.name]) < PROBES:
            probes[request.model.name][request.digest] = request
        if all(len(chosen) == PROBES for chosen in probes.values()):
            break
    return [
        Call((round_, name, probe, repeat), request)
        for name, chosen in probes.items()
        for repeat in range(1, REPEATS + 1)
        for probe, request in enumerate(chosen.values(), 1)
    ]


def contract_table(journal: Journal) -> RowTable:
    rows = (_row(key, outcome) for key, outcome in journal.outcomes("contract_check"))
    return RowTable("contract_check", standard_json("contract_check"), rows)


def contract_report(results: Sequence[tuple[Call, Outcome]], cuts: Sequence[float]) -> Iterator[str]:
    for name in dict.fromkeys(call.request.model.name for call, _ in results):
        sent = [outcome for call, outcome in results if call.request.model.name == name]
        answered = [outcome for outcome in sent if outcome.status == "ok"]
        yield f"{name}: {plural(len(sent), 'call')}, {describe_failures(Counter(o.status for o in sent))}"
        yield from dict.fromkeys(f"  {outcome.status}: {outcome.detail}" for outcome in sent if outcome.detail)
        if answered:
            yield from _observations(answered, cuts)
            yield from _costs(answered)


def _observations(answered: Sequence[Outcome], cuts: Sequence[float]) -> Iterator[str]:
    yield f"  served model: {', '.join(sorted({str(outcome.served_model) for outcome in answered}))}"
    if providers := sorted({outcome.provider for outcome in answered if outcome.provider}):
        yield f"  served by: {', '.join(providers)}"
    if digits := [text for outcome in answered for text in _probabilities(outcome)]:
        yield f"  decimal places: at most {max(map(_decimal_places, digits))}"
        if cuts:
            yield f"  ties with a cut: {sum(float(text) in cuts for text in digits)} of {len(digits)}"
    repeats = [[o for o in answered if o.request_digest == each] for each in {o.request_digest for o in answered}]
    pairs = [pair for pair in repeats if len(pair) == REPEATS]
    yield f"  repeats that differ: {sum(first.answers != second.answers for first, second in pairs)} of {len(pairs)}"


def _costs(answered: Sequence[Outcome]) -> Iterator[str]:
    yield f"  median latency: {statistics.median(outcome.latency_seconds or 0 for outcome in answered):.3f} s"
    for kind in ("input", "output"):
        counts = [tokens for outcome in answered if (tokens := getattr(outcome, f"{kind}_tokens")) is not None]
        yield f"  mean {kind} tokens: {f'{statistics.mean(counts):.0f}' if counts else 'not reported'}"


def _probabilities(outcome: Outcome) -> list[str]:
    return [answer.probability for answer in outcome.answers.values() if answer.probability is not None]


def _decimal_places(digits: str) -> int:
    return min(max(0, -int(Decimal(digits).as_tuple().exponent)), 10**9)


def _row(key: Key, outcome: Outcome) -> Row:
    digits = _probabilities(outcome)
    return (
        outcome.columns()
        | dict(zip(("round", "model", "probe", "repeat"), key, strict=True))
        | {"probability": digits[0] if digits else None}
        | {"decimal_places": max(map(_decimal_places, digits), default=None)}
    )
