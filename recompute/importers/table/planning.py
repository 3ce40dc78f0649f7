"""`--planned`: a row with no value for each item that should be there and is not."""

from collections.abc import Iterator

from recompute.engine.database import identifier, identifiers
from recompute.errors import InputError, and_more, excerpt, plural
from recompute.importers.table.columns import Column
from recompute.importers.table.mapping import Mapping
from recompute.importers.table.query import Step, chained, select
from recompute.importers.table.source import Source

STATUS = "not_run"


def steps(mapping: Mapping, planned: Source | int) -> list[Step]:
    """After the step `mapped`. Every system is owed every planned item of each task that it has."""
    target = mapping.target
    if "status" not in target.schema.fields or "item" not in target.schema.fields or mapping.is_summary:
        raise InputError("--planned: these rows have no place for an item that is missing.")
    task = ["task"] if "task" in mapping.columns else []
    series = [name for name in mapping.key if name != "item"]
    described = [name for name in target.declared.item_columns if name in mapping.columns]
    facts = [f"any_value({identifier(name)} order by _part, _row) as {identifier(name)}" for name in described]
    seen = Step("seen", select([*task, "trim(item::varchar) as item", *facts], "mapped", "group by all"))
    plan = _counted(task, planned) if isinstance(planned, int) else _listed(mapping, task, planned)
    same = [name for name in series if name != target.input.counter]
    matches = [f"mapped.{identifier(name)} is not distinct from runs.{identifier(name)}" for name in same]
    owed = select(
        [*(f"runs.{identifier(name)}" for name in series), "plan.item", *(f"seen.{identifier(n)}" for n in described)],
        f"(select distinct {identifiers(series) or 'true'} from mapped) as runs",
        f"join plan on {'plan.task = runs.task::varchar' if task else 'true'}",
        f"left join seen on seen.item = plan.item{' and seen.task = runs.task' if task else ''}",
        "anti join mapped on " + " and ".join(["trim(mapped.item::varchar) = plan.item", *matches]),
    )
    return [
        seen,
        *plan,
        Step("owed", owed),
        Step("all", f"from mapped\nunion all by name\nselect *, '{STATUS}' as status from owed"),
    ]


def problems(mapping: Mapping, before: list[Step], planned: Source | int) -> Iterator[str]:
    """Rows that the plan does not allow for. `before` are all the steps but the last."""
    rows, has_tasks = mapping.scope.database.rows, "task" in mapping.columns
    if isinstance(planned, int):
        most = rows(chained(before, f"select count(*) as n from seen {'group by task' * has_tasks} order by n desc"))
        if most and most[0][0] > planned:
            yield f"--planned {planned}: the rows already have {plural(most[0][0], 'item')}{' in a task' * has_tasks}."
        return
    same = "seen.item = plan.item" + " and seen.task::varchar = plan.task" * has_tasks
    for item, count in rows(
        chained(before, f"select item, count(*) over () from seen anti join plan on {same} order by item limit 1")
    ):
        yield (
            f"--planned: the item {excerpt(item)} is not in {planned.path}{and_more(count, 'item')}. "
            "Drop such rows with --where, or give a plan that has them."
        )
    are_apart = "select count(distinct task) > 1 and count(distinct item) = count(*) from seen"
    if has_tasks and not planned.called("task") and rows(chained(before, are_apart))[0][0]:
        yield (
            f"--planned: each item belongs to one task, and {planned.path} does not say which. It needs a column task."
        )


def _counted(task: list[str], count: int) -> list[Step]:
    """Items that no system has are known only by their number, so they get names."""
    keys = [f"{name}::varchar as {name}" for name in task]
    unseen = select(
        [*keys, f"unnest(range(count(*) + 1, {count + 1})) as place"], "seen", *["group by task"] * len(task)
    )
    named = select([*task, "'planned item ' || place as item"], "unseen")
    return [Step("unseen", unseen), Step("plan", f"{select([*keys, 'item'], 'seen')}\nunion all\n{named}")]


def _listed(mapping: Mapping, task: list[str], planned: Source) -> list[Step]:
    item = f"trim({planned.use(_ids(mapping, planned))}::varchar)"
    tasks, source = [], planned.name
    if task and (column := planned.find("task")):
        tasks = [f"{planned.use(column)}::varchar as task"]
    elif task:
        tasks, source = ["tasks.task::varchar as task"], f"{source}, (select distinct task from seen) as tasks"
    plan = select([*tasks, f"{item} as item"], source, f"where {item} != ''", "group by all")
    return [*planned.own_steps(), Step("plan", plan)]


def _ids(mapping: Mapping, planned: Source) -> Column:
    cells = [column for column in planned.cells if column.name != "task"]
    names = (mapping.columns["item"].title, *mapping.target.spellings("item"), *mapping.target.guesses("item")[:1])
    found = next((column for name in names for column in planned.called(name) if column.role != "place"), None)
    if found is None and len(cells) != 1:
        raise InputError(f"--planned: {planned.path} has several columns, and none is called item or {names[0]}.")
    return found or cells[0]
