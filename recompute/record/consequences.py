"""A rank that moves only because another cell is wrong is that cell's consequence, and no slip of its own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from recompute.engine.figure import Figure
from recompute.engine.keys import without
from recompute.errors import listing
from recompute.judge.agreement import DIFFERS
from recompute.judge.relations import CONSEQUENCE
from recompute.judge.verdict import Verdict
from recompute.plan.plan import Plan


def with_moved_ranks(verdicts: Sequence[Verdict], plan: Plan) -> list[Verdict]:
    by_claim = {id(verdict.claim): verdict for verdict in verdicts}
    for table in plan.tables:
        # The cells of one metric and the same other keys, by system.
        contests: dict[object, dict[str, Verdict]] = defaultdict(dict)
        for verdict in (by_claim.get(id(cell.claims[0])) for cell in table.checked):
            if verdict and verdict.given is not None and (contest := _contest(verdict)):
                contests[contest[0]][contest[1]] = verdict
        ranks = [each for each in contests.values() if _is_rank(next(iter(each.values())).figure)]
        scores = [each for each in contests.values() if each not in ranks]
        for column in (each for each in ranks if any(verdict.verdict == DIFFERS for verdict in each.values())):
            moved = max((list(_moved(column, each)) for each in scores), key=len, default=[])
            by_claim |= {id(verdict.claim): verdict for verdict in moved}
    return [by_claim[id(verdict.claim)] for verdict in verdicts]


def _contest(verdict: Verdict) -> tuple[object, str] | None:
    """An average that the rows give through its terms belongs to their system."""
    claim = verdict.claim
    names = [claim.name] if claim.name else [t.claim and t.claim.name for t in getattr(claim.relation, "terms", ())]
    systems = {name.keys.get("system") if name else None for name in names}
    if not names[0] or len(systems) != 1 or not (system := systems.pop()):
        return None
    return (names[0].metric, len(names), *without(names[0].keys, "system").items()), system


def _is_rank(figure: Figure | None) -> bool:
    return bool(figure and figure.metric == "rank")


def _is_highest_first(ranks: dict[str, Verdict], scores: Mapping[str, Fraction | int]) -> bool:
    order = sorted((rank.given or 0, scores[system]) for system, rank in ranks.items() if system in scores)
    return not order or order[0][1] >= order[-1][1]


def _moved(ranks: dict[str, Verdict], scores: dict[str, Verdict]) -> Iterator[Verdict]:
    """Those that the wrong scores, which passed it or which it passed, move by just as much as they miss."""
    printed = {system: verdict.claim.printed.numbers[0].value for system, verdict in scores.items()}
    given = {system: verdict.given or 0 for system, verdict in scores.items()}
    wrong = [system for system, verdict in scores.items() if verdict.verdict == DIFFERS]
    taken = given | {system: printed[system] for system in wrong}
    sign = 1 if _is_highest_first(ranks, given) else -1
    for system, rank in ranks.items():
        if rank.verdict != DIFFERS or system not in scores:
            continue
        shifts = {
            other: (sign * taken[other] > sign * taken[system]) - (sign * given[other] > sign * given[system])
            for other in (scores if system in wrong else wrong)
        }
        if (rank.given or 0) + sum(shifts.values()) == rank.claim.printed.numbers[0].value:
            causes = [system] if system in wrong else [other for other in wrong if shifts[other]]
            named = listing(f"{scores[each].claim.printed.text} at {scores[each].claim.where}" for each in causes)
            yield replace(
                rank, note=f"It is the rank by the printed scores, and moves with {named}.", cause=CONSEQUENCE
            )
