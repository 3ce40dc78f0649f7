"""A repository's audit for a reader: what differs, what each table was taken to be, and what was left."""

from collections import Counter
from collections.abc import Iterator

from rich.console import Console

from recompute.errors import excerpt, listing, plural
from recompute.judge.agreement import CONSISTENT, DIFFERS, VERDICTS
from recompute.output import audit, paper
from recompute.output.terminal import heading, paragraph, styled
from recompute.output.text import for_markdown
from recompute.plan.plan import UNBOUND, Kind, Note, PlannedCell, PlannedTable
from recompute.record.record import Record

MOST_LISTED = 12


def print_repository(out: Console, record: Record, *, everything: bool) -> None:
    """With `everything`, the marked tables follow."""
    audit.print_headline(out, paper.headline(record), record)
    print_summary(out, record, everything=everything)
    if everything:
        paper.print_under_headline(out, record, everything=True)
    else:
        paragraph(out, styled("--all shows every table, with each cell marked.", "dim"))


def print_summary(out: Console, record: Record, *, everything: bool) -> None:
    for title, lines in _sections(record):
        if lines:
            heading(out, title)
        most = None if everything else MOST_LISTED
        for subject, text in lines[:most]:
            paragraph(out, styled(subject, "bold"), text, indent=2)
        if len(lines[:most]) < len(lines):
            paragraph(out, f"And {len(lines) - MOST_LISTED:,} more, with `audit --all`.", indent=2)
    out.print()


def markdown_repository(record: Record, *, everything: bool) -> str:
    headline, _, tables = paper.markdown_paper(record, everything=everything).partition("\n\n")
    sections = [
        f"### {title}\n\n" + "\n".join(f"- {for_markdown(subject + text)}" for subject, text in lines)
        for title, lines in _sections(record)
        if lines
    ]
    return "\n\n".join([headline, *sections, tables])


def _sections(record: Record) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    plan = record.plan
    by_source = sorted(plan.tables, key=lambda table: not any(note.kind is Kind.SOURCE for note in table.notes))
    yield "What differs", list(_differences(record))
    yield "What the tables were taken to be", [_taken(record, table) for table in by_source if table.checked]
    yield "What was left", [*_left(record), *(("", note.text) for note in plan.notes if note.kind is Kind.PASSED_OVER)]
    yield "Next", [("", note.text) for note in plan.notes if note.kind is Kind.NEXT_STEP]


def _name(record: Record, table: PlannedTable) -> str:
    path = record.plan.paper_of(table).path
    others = [other.path.parts for other in record.plan.papers if other.path != path]
    ends = (path.parts[-count:] for count in range(1, len(path.parts) + 1))
    own = next((end for end in ends if all(parts[-len(end) :] != end for parts in others)), path.parts)
    return f"{'/'.join(own)}, {table.name}"


def _differences(record: Record) -> Iterator[tuple[str, str]]:
    for table in record.plan.tables:
        for planned in table.checked:
            for verdict in (each for each in record.verdicts_of(planned) if each.verdict == DIFFERS):
                source = {"summary": "the files state", "paper": "its other numbers give"}.get(verdict.basis or "")
                said = f" printed {verdict.claim.printed.text}, and {source or 'the rows give'} {verdict.recomputed}."
                yield f"{_name(record, table)}, {planned.address}:", f"{said} {verdict.note}".rstrip()


def _taken(record: Record, table: PlannedTable) -> tuple[str, str]:
    counted = Counter(map(record.verdict_of, table.checked))
    verdicts = ", ".join(audit.counted_as(verdict, counted[verdict]) for verdict in VERDICTS if counted[verdict])
    kinds = (Kind.SOURCE,) if counted.keys() == {CONSISTENT} else (Kind.SOURCE, Kind.CONVENTION)
    sources = " ".join(note.text for note in table.notes if note.kind in kinds)
    sources = sources or "Checked only against its other printed numbers."
    return _name(record, table), f" ({verdicts}, of {len(table.cells):,}). {sources}".rstrip()


def _unbound(table: PlannedTable) -> Iterator[str]:
    for alike in paper.by_reason(planned for planned in table.cells if planned.status == UNBOUND).values():
        columns = dict.fromkeys(excerpt(" ".join(each.cell.column), 30) or "no heading" for each, _ in alike)
        yield f": {plural(len(alike), 'cell')} under {listing(columns, 4)}. For {_example(*alike[0])}."


def _nearest(table: PlannedTable) -> str:
    """What the first cell that has a nearest reading says of it."""
    alike = paper.by_reason(table.cells).get(Kind.OTHER_EXPERIMENT)
    return _example(*alike[0]) if alike else ""


def _example(planned: PlannedCell, reason: Note) -> str:
    return f"{excerpt(planned.address, 70)} ({planned.cell.text}): {reason.text}"


def _left(record: Record) -> Iterator[tuple[str, str]]:
    for table in (table for table in record.plan.tables if table.checked):
        yield from ((_name(record, table), text) for text in _unbound(table))
    untouched = [table for table in record.plan.tables if not table.checked]
    for table in list(filter(_nearest, untouched))[:MOST_LISTED]:
        yield _name(record, table), f": no cell was checked. For {_nearest(table)}."
        untouched.remove(table)
    if untouched:
        cells = plural(sum(len(table.cells) for table in untouched), "cell")
        names = listing((_name(record, table).replace(", ", " ") for table in untouched), 6)
        yield "", f"No reading of the files gives {plural(len(untouched), 'table')}, with {cells}: {names}."
    yield from (("", str(part)) for part in record.plan.unread[:3])
