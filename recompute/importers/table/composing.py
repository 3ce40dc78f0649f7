"""The flags as one SELECT. Nothing here runs it."""

import re
from dataclasses import replace

from recompute.importers.table import planning
from recompute.importers.table.mapping import Mapped, Mapping
from recompute.importers.table.query import Step, aliased, chained, select
from recompute.importers.table.source import Source


def compose(mapping: Mapping, before: list[Step], planned: Source | int | None) -> list[Step]:
    """`before` are the steps that the mapping's source rests on. The last step has `_part`, `_row` and our columns."""
    _hold_lists(mapping)
    steps = [*before, *mapping.scope.steps(), mapped_step(mapping)]
    return steps + (planning.steps(mapping, planned) if planned is not None else [])


def mapped_step(mapping: Mapping, *more: str) -> Step:
    cells = [aliased(mapped.operand.sql, name) for name, mapped in mapping.columns.items()]
    where = [f"where {mapping.where}"] if mapping.where else []
    return Step("mapped", select(["_part", "_row", *cells, *more], mapping.scope.relation, *where))


def _hold_lists(mapping: Mapping) -> None:
    """Lists move to the column that the method keeps for them, as JSON."""
    database, declared = mapping.scope.database, mapping.target.declared
    for ours, holder in [*declared.lists.items(), *((name, name) for name in declared.lists.values())]:
        if (mapped := mapping.columns.get(ours)) is None or mapped.operand.name == "list":
            continue
        sql = mapped.operand.sql
        if mapped.is_derived:
            probe = chained(mapping.scope.steps(), f"select {sql} as cell from {mapping.scope.relation}")
            if not re.search(r"\[\d*\]$", database.columns(probe)["cell"]):
                continue
            sql = f"to_json(({sql})::varchar[])::varchar"
        elif mapped.operand.is_list:
            entries = f"json_extract_string({sql}, '$[*]')"
            sql = (
                f"to_json(if(json_valid({sql}) and {sql} ^@ '[', {entries}, if({sql} is null, null, [{sql}])))::varchar"
            )
        else:
            continue
        listed = Mapped(replace(mapped.operand, name="list", sql=sql), mapped.title, mapped.is_derived)
        mapping.columns = {holder if n == ours else n: listed if n == ours else m for n, m in mapping.columns.items()}
