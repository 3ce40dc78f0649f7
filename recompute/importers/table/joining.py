"""What the join matched, and what it must not be allowed to."""

import re
from collections.abc import Iterator

from recompute.engine.database import identifier
from recompute.errors import excerpt, listing, plural
from recompute.importers.table.matching import ID_LIKE
from recompute.importers.table.query import chained
from recompute.importers.table.scope import Scope, ShapeError
from recompute.importers.table.source import Source
from recompute.tabular.sheet import plain_name


def unmatched(scope: Scope) -> Iterator[str]:
    """Rows of either side that the join found no partner for."""
    if (joined := scope.joined) is None:
        return
    source, rows, keys = scope.source, scope.database.rows, scope.keys
    steps = [*source.own_steps(), *joined.own_steps()]
    if keys[0] == (identifier("_row"),) * 2:
        _refuse_unequal_lengths(scope, joined)
        if not scope.on:
            _refuse_unequal_ids(scope, joined)
    same = " and ".join(f"source.{ours} = joined.{theirs}" for ours, theirs in keys)
    for side, (own, other) in enumerate(((source, joined), (joined, source))):
        key = f"concat_ws(' / ', {', '.join(f'{own.name}.{pair[side]}' for pair in keys)})"
        query = f"select count(*), min({key}, 3) from {own.name} anti join {other.name} on {same}"
        count, examples = rows(chained(steps, query))[0]
        shown = listing(dict.fromkeys(excerpt(example, 40) for example in examples or ()))
        if count == own.total:
            raise ShapeError(f"--join: no row of {own.path}, such as {shown}, matches one of {other.path}.")
        if count and own is source:
            yield (
                f"The join matched nothing to {plural(count, 'row')}, such as {shown}. Their joined columns are empty."
            )
        elif count:
            yield (
                f"The join left out {plural(count, 'row')} of its second source, such as {shown}.\n"
                "If those items were planned, --planned counts them."
            )


def _refuse_unequal_ids(scope: Scope, joined: Source) -> None:
    """Two files that both have ids may list them in different orders."""
    source, same = scope.source, " and ".join(f"source.{ours} = joined.{theirs}" for ours, theirs in scope.keys)
    for ours in (
        c for c in source.cells if c.role == "cell" and re.fullmatch(f"item|{ID_LIKE.pattern}", plain_name(c.name))
    ):
        for theirs in joined.called(ours.name)[:1]:
            with source.trying(), joined.trying():
                first, second = f"source.{source.use(ours)}::varchar", f"joined.{joined.use(theirs)}::varchar"
                steps = [*source.own_steps(), *joined.own_steps()]
            # Ids that the other file does not have at all, such as a request's, say nothing about the order.
            query = (
                f"select source._part, source._row, {first}, {second} from source join joined on {same} "
                f"where {first} != {second} and {first} in (select {second} from joined) order by all limit 1"
            )
            for part, row, own, other in scope.database.rows(chained(steps, query)):
                raise ShapeError(
                    f"{source.place(part, row)}: {ours.name} is {excerpt(own)}, but {excerpt(other)} in the "
                    f"same row of {joined.path}. Join them with --on {ours.name}, or row by row with --on _row."
                )


def _refuse_unequal_lengths(scope: Scope, joined: Source) -> None:
    source, others = scope.source, scope.keys[1:]

    def lengths(side: int, name: str) -> str:
        keys = "".join(f", {pair[side]} as key_{place}" for place, pair in enumerate(others))
        return f"(select _part, max(_row) as length{keys} from {name} group by all)"

    same = " and ".join(["a.length != b.length", *(f"a.key_{place} = b.key_{place}" for place in range(len(others)))])
    query = (
        f"select a._part, a.length, b._part, b.length from {lengths(0, 'source')} a join {lengths(1, 'joined')} b "
        f"on {same}"
    )
    steps = [*source.own_steps(), *joined.own_steps()]
    for first, length, second, other in scope.database.rows(chained(steps, f"{query} order by all limit 1")):
        raise ShapeError(
            f"{source.files[first].given} has {plural(length, 'row')} and {joined.files[second].given} has {other:,}, "
            "so they cannot be joined row by row. Under --lines, an empty line is a row too. If they have "
            "ids, name them with --on."
        )
