"""A paper's audit for a reader: the authors' own tables, with each cell marked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.text import Text

from recompute.document import Cell
from recompute.errors import excerpt, listing, plural
from recompute.judge.agreement import COMPATIBLE, CONFIRMED, CONSISTENT, DIFFERS, NOT_RECOMPUTABLE, VERDICTS
from recompute.output import alone, audit
from recompute.output.tables import markdown_grid
from recompute.output.terminal import grid, heading, paragraph, styled
from recompute.output.text import for_markdown
from recompute.plan.claim import Claim
from recompute.plan.plan import CHECKED, SKIPPED, UNBOUND, Kind, Note, PlannedCell, PlannedTable, Proposal
from recompute.plan.relation import Relation, Rule
from recompute.printed.number import Role
from recompute.record.record import Record

MARKS = {
    CONFIRMED: "✓",
    COMPATIBLE: "≈",
    CONSISTENT: "=",
    DIFFERS: "✗",
    NOT_RECOMPUTABLE: "!",
    UNBOUND: "?",
    SKIPPED: "·",
}
# Without --all, a longer table shows first the rows that differ, then those that were checked.
MOST_ROWS = 40
MOST_LISTED = 12
PROPOSAL_COLUMNS = ("label", "may mean", "because")
TEXT_COLUMNS = ("number", "where", "leads to")


def headline(result: Record) -> str:
    if not result.plan.papers:
        return audit.headline(result)
    if not result.studies:
        return alone.headline(result)
    coverage, counted = result.coverage, Counter(map(result.verdict_of, result.plan.cells))
    verdicts = [audit.counted_as(verdict, counted[verdict]) for verdict in VERDICTS if counted[verdict]]
    others = [f"{coverage[status]:,} {status}" for status in (UNBOUND, SKIPPED) if coverage[status]]
    others += [f"a further number or mark in {plural(result.partly_checked, 'cell')}"] if result.partly_checked else []
    cells = f"{coverage[CHECKED]:,} of {plural(sum(coverage.values()), 'numeric cell')} checked"
    sentences = [audit.status(result), cells + (f": {', '.join(verdicts)}." if verdicts else ".")]
    sentences += [f"Not checked: {', '.join(others)}."] if others else []
    if result.plan.unread:
        sentences.append(f"{plural(len(result.plan.unread), 'part')} of the paper could not be read.")
    if len(result.verdicts) > coverage[CHECKED]:
        numbers = ", ".join(audit.counted_as(verdict, count) for verdict, count in result.summary.items() if count)
        sentences.append(f"{plural(len(result.verdicts), 'number')} in all: {numbers}.")
    sentences += audit.cautions(result)
    return " ".join(sentences)


def _text_rows(result: Record) -> list[list[str]]:
    """Each number in the text, with the cell that it leads to."""
    rows = []
    for each in result.plan.in_text:
        if (verdict := result.verdict_on(each.claim)) and each.claim.relation:
            where = each.claim.where.removeprefix("The text, ")
            rows.append([f"{each.numeral.text} {MARKS[verdict.verdict]}", where, each.claim.relation.words])
    return rows


def print_paper(out: Console, result: Record, *, everything: bool) -> None:
    audit.print_headline(out, headline(result), result)
    print_under_headline(out, result, everything=everything)


def print_under_headline(out: Console, result: Record, *, everything: bool) -> None:
    for line in (lines := alone.paper_lines(result)):
        paragraph(out, line, indent=2)
    is_brief = lines and not everything
    for warning in [] if is_brief else _warnings(result, MOST_LISTED):
        paragraph(out, styled(warning, "yellow"), indent=2)
    audit.print_problems(out, result)
    if not is_brief:
        _print_marked(out, result, everything=everything)
    audit.print_details(out, result, everything=everything)


def _print_marked(out: Console, result: Record, *, everything: bool) -> None:
    drawn = [table for table in result.plan.tables if everything or table.checked]
    for table in drawn:
        heading(out, _title(table, result))
        header, rows, left_out = _marked(result, table, everything=everything)
        grid(out, header, rows)
        for note in (*left_out, *notes_on(table)):
            paragraph(out, styled(note, "dim"))
    if repeats := _text_rows(result):
        heading(out, "Numbers in the text")
        grid(out, TEXT_COLUMNS, repeats if everything else repeats[:MOST_LISTED])
        if len(repeats) > MOST_LISTED and not everything:
            paragraph(out, styled(f"{len(repeats) - MOST_LISTED:,} more with --all.", "dim"))
    if drawn or repeats:
        out.print()
        paragraph(out, styled(_legend(result), "dim"))
    _print_unchecked(out, result, [table for table in result.plan.tables if table not in drawn])
    _print_proposals(out, result, everything=everything)


def _print_unchecked(out: Console, result: Record, others: list[PlannedTable]) -> None:
    if others:
        heading(out, "Tables with no cell checked")
    for table in others[:MOST_LISTED]:
        paragraph(out, styled(_title(table, result, 50), "bold"), f" {next(notes_on(table), '')}", indent=2)
    if len(others) > MOST_LISTED:
        paragraph(out, f"And {len(others) - MOST_LISTED:,} more.", indent=2)


def _print_proposals(out: Console, result: Record, *, everything: bool) -> None:
    if notes := _proposal_notes(result):
        heading(out, "Labels that name nothing yet")
    if guessed := result.plan.open_guesses:
        grid(out, PROPOSAL_COLUMNS, list(map(_proposal_row, guessed if everything else guessed[: 2 * MOST_LISTED])))
    for note in notes:
        paragraph(out, note)


def markdown_paper(result: Record, *, everything: bool) -> str:
    parts = [f"## {for_markdown(headline(result))}", *map(for_markdown, _warnings(result))]
    parts.append("\n".join(f"- {for_markdown(line)}" for line in alone.paper_lines(result)))
    parts += audit.markdown_problems(result)
    for table in result.plan.tables:
        header, rows, left_out = _marked(result, table, everything=everything)
        parts.append(f"### {for_markdown(_title(table, result))}")
        parts += [markdown_grid(header, rows)] if everything or table.checked else []
        parts.append(for_markdown(" ".join([*left_out, *notes_on(table)])))
    if repeats := _text_rows(result):
        parts += ["### Numbers in the text", markdown_grid(TEXT_COLUMNS, repeats)]
    parts.append(for_markdown(_legend(result)))
    if _proposal_notes(result):
        guessed = list(map(_proposal_row, result.plan.open_guesses))
        parts += ["### Labels that name nothing yet", markdown_grid(PROPOSAL_COLUMNS, guessed) if guessed else ""]
        parts += map(for_markdown, _proposal_notes(result))
    parts += audit.markdown_details(result, everything=everything)
    return "\n\n".join(filter(None, parts))


def _proposal_row(proposal: Proposal) -> list[str]:
    return [proposal.label + (f" (table {proposal.table})" if proposal.table else ""), proposal.means, proposal.why]


def _warnings(result: Record, most: int | None = None) -> list[str]:
    plan = result.plan
    return list(filter(None, (*map(str, plan.unread), plan.labels_used, *plan.unused_labels[:most])))


def _proposal_notes(result: Record) -> list[str]:
    bare = [excerpt(proposal.label, 40) for proposal in result.plan.proposals if not proposal.means]
    notes = [f"No guess for {listing(bare, MOST_LISTED).removesuffix('.')}."] if bare else []
    if result.written:
        advice = f"These are now in {result.written}. None is taken as yours until you empty its `why` cell."
    else:
        advice = "Say what they mean in a labels file. Given a new name, --labels FILE writes one with these proposals."
    return [*notes, advice] if bare or result.plan.open_guesses else []


def _title(table: PlannedTable, result: Record, most: int = 100) -> str:
    caption = table.table.caption or " ".join(table.table.sections[-1:])
    paper = f"{result.plan.paper_of(table).path}, " if len(result.plan.papers) > 1 else ""
    return f"{paper}{table.name}{': ' if caption else ''}{excerpt(caption, most)}"


def _legend(result: Record) -> str:
    used = {kind for planned in result.plan.cells for kind in _kinds(result, planned)}
    used |= {verdict.verdict for verdict in result.verdicts}
    words = {DIFFERS: "differs (→ what the other numbers give)", NOT_RECOMPUTABLE: "in doubt", UNBOUND: "not checked"}
    if result.studies:
        words = {DIFFERS: "differs (→ what the rows give)", NOT_RECOMPUTABLE: "not recomputable"}
    return ", ".join(f"{mark} {words.get(kind, kind)}" for kind, mark in MARKS.items() if kind in used)


def notes_on(table: PlannedTable) -> Iterator[str]:
    """What was decided for it, and why cells or parts of them are unbound."""
    yield from (note.text for note in table.notes)
    yield from _relations(table)
    left = by_reason(planned for planned in table.cells if planned.status != SKIPPED and not _follows(planned))
    left.pop(Kind.NO_ROWS, None)
    if unnamed := left.pop(Kind.UNNAMED, None):
        labels = Counter(excerpt(label, 40) for _, reason in unnamed for label in reason.labels)
        named = listing((label for label, _ in labels.most_common()), 4)
        yield f"{plural(len(unnamed), 'cell')} unbound: nothing in the rows is called {named.removesuffix('.')}."
    for alike in left.values():
        first, reason = alike[0]
        yield f"{plural(len(alike), 'cell')} unbound, such as {first.address}: {reason.text}."
    if ignored := dict.fromkeys(excerpt(label, 40) for planned in table.checked for label in planned.ignored):
        yield f"Row labels that name nothing were ignored: {listing(ignored, 6)}."


def by_reason(cells: Iterable[PlannedCell]) -> dict[Kind, list[tuple[PlannedCell, Note]]]:
    """Those that have a reason, each with it, by its kind."""
    alike = defaultdict(list)
    for planned in cells:
        if planned.reason:
            alike[planned.reason.kind].append((planned, planned.reason))
    return alike


def _follows(planned: PlannedCell) -> bool:
    return not planned.is_partial and any(claim.relation for claim in planned.claims)


def _relations(table: PlannedTable) -> Iterator[str]:
    """What its numbers follow from, by one example of each rule."""
    alike: dict[Rule, list[tuple[PlannedCell, Claim, Relation]]] = defaultdict(list)
    for planned in table.checked:
        for claim in planned.claims:
            if claim.relation and claim.relation.rule is not Rule.WITHIN:
                alike[claim.relation.rule].append((planned, claim, claim.relation))
    for (planned, claim, relation), *others in alike.values():
        more = f", and {plural(len(others), 'other')} likewise" if others else ""
        yield f"Follows from others: {claim.printed.text} ({excerpt(planned.address)}) as {relation.words}{more}."


def _marked(result: Record, table: PlannedTable, *, everything: bool) -> tuple[list[str], list[list[Text]], list[str]]:
    """The header, the rows, and a note of any that are left out."""
    source, by_cell = table.table, {bound.cell: bound for bound in table.cells}
    width = max(cell.left + cell.width for row in source.rows for cell in row)
    titles: list[list[str]] = [[] for _ in range(width)]
    for cell in (cell for row in source.rows[: source.header_rows] for cell in row if cell.text):
        for left in range(cell.left, cell.left + cell.width):
            titles[left].append(cell.text)

    def urgency(row: Sequence[Cell]) -> int:
        verdicts = {result.verdict_of(by_cell[cell]) for cell in row if cell in by_cell}
        return 0 if DIFFERS in verdicts else 1 if verdicts - {None} else 2

    body = source.rows[source.header_rows :]
    is_cut = not everything and len(body) > MOST_ROWS
    kept = sorted(sorted(range(len(body)), key=lambda top: urgency(body[top]))[: MOST_ROWS // 2 if is_cut else None])
    kept = [top for top in kept if not is_cut or urgency(body[top]) < 2]
    rows = []
    for top in kept:
        shown = {cell.left: _cell(result, cell, by_cell.get(cell)) for cell in body[top]}
        rows.append([shown.get(left, styled("")) for left in range(width)])
    left_out = [f"{plural(len(body) - len(kept), 'more row')} with --all."] if is_cut else []
    return [" ".join(dict.fromkeys(title)) for title in titles], rows, left_out


def _kinds(result: Record, planned: PlannedCell) -> list[str]:
    """A tick covers only what was checked. A claim that cannot be used has a figure, and yet no verdict."""
    if planned.status != CHECKED:
        return [planned.status]
    verdicts = list(dict.fromkeys(verdict.verdict for verdict in result.verdicts_of(planned))) or [NOT_RECOMPUTABLE]
    return [DIFFERS] if DIFFERS in verdicts else [*verdicts, *[UNBOUND] * planned.is_partial]


def _cell(result: Record, cell: Cell, planned: PlannedCell | None) -> Text:
    if planned is None:
        return styled(excerpt(cell.text, 40))
    kinds = _kinds(result, planned)
    joint = " ± " if any(Role.SPREAD in claim.printed.roles for claim in planned.claims) else ", "
    given = joint.join(verdict.recomputed or "" for verdict in result.verdicts_of(planned))
    text = f"{cell.text}{f' → {given}' if DIFFERS in kinds and given else ''} {''.join(MARKS[kind] for kind in kinds)}"
    return styled(text, audit.STYLES.get(kinds[0], "dim") + (" bold" if cell.is_bold or DIFFERS in kinds else ""))
