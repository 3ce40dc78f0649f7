"""A paper's audit for a reader: the authors' own tables, with each cell marked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from recompute.audit.comparison import COMPATIBLE, CONFIRMED, DIFFERS, NOT_RECOMPUTABLE, VERDICTS
from recompute.audit.run import AuditResult
from recompute.document import Cell
from recompute.errors import excerpt, listing, plural
from recompute.output import audit
from recompute.output.tables import markdown_grid
from recompute.output.terminal import grid, heading, paragraph, styled
from recompute.output.text import for_markdown
from recompute.paper.model import CHECKED, SKIPPED, UNBOUND, BoundCell, BoundTable, PaperAudit, Proposal
from recompute.paper.numbers import numbers_of

MARKS = {CONFIRMED: "✓", COMPATIBLE: "≈", DIFFERS: "✗", NOT_RECOMPUTABLE: "!", UNBOUND: "?", SKIPPED: "·"}
# Without --all, a longer table shows first the rows that differ, then those that were checked.
MOST_ROWS = 40
MOST_LISTED = 12
PROPOSAL_COLUMNS = ("label", "may mean", "because")


def headline(result: AuditResult) -> str:
    if not isinstance(result, PaperAudit):
        return audit.headline(result)
    coverage, counted = result.coverage, Counter(bound.verdict for bound in result.cells)
    verdicts = [audit.counted_as(verdict, counted[verdict]) for verdict in VERDICTS if counted[verdict]]
    others = [f"{coverage[status]:,} {status}" for status in (UNBOUND, SKIPPED) if coverage[status]]
    others += [f"a further number in {plural(result.partly_checked, 'cell')}"] if result.partly_checked else []
    cells = f"{coverage[CHECKED]:,} of {plural(sum(coverage.values()), 'numeric cell')} checked"
    sentences = [audit.status(result), cells + (f": {', '.join(verdicts)}." if verdicts else ".")]
    sentences += [f"Not checked: {', '.join(others)}."] if others else []
    if result.document.unread:
        sentences.append(f"{plural(len(result.document.unread), 'part')} of the paper could not be read.")
    if len(result.verdicts) > coverage[CHECKED]:
        numbers = ", ".join(audit.counted_as(verdict, count) for verdict, count in result.summary.items() if count)
        sentences.append(f"{plural(len(result.verdicts), 'number')} in all: {numbers}.")
    sentences += audit.cautions(result)
    return " ".join(sentences)


def print_paper(out: Console, result: PaperAudit, *, everything: bool) -> None:
    audit.print_headline(out, headline(result), result)
    for warning in (*result.document.unread, *result.unused_labels[:MOST_LISTED]):
        paragraph(out, styled(warning, "yellow"), indent=2)
    drawn = [table for table in result.tables if everything or table.tied]
    for table in drawn:
        heading(out, _title(table))
        header, rows, left_out = _marked(table, everything=everything)
        grid(out, header, rows)
        for note in (*left_out, *table.assumptions, *unchecked_notes(table)):
            paragraph(out, styled(note, "dim"))
    if drawn:
        out.print()
        paragraph(out, styled(_legend(result), "dim"))
    if others := [table for table in result.tables if table not in drawn]:
        heading(out, "Tables with no cell checked")
    for table in others[:MOST_LISTED]:
        paragraph(out, styled(_title(table, 50), "bold"), f" {next(unchecked_notes(table), '')}", indent=2)
    if len(others) > MOST_LISTED:
        paragraph(out, f"And {len(others) - MOST_LISTED:,} more.", indent=2)
    if result.proposals:
        heading(out, "Labels that name nothing yet")
        guessed = [proposal for proposal in result.proposals if proposal.means]
        if guessed:
            grid(out, PROPOSAL_COLUMNS, list(map(_proposal_row, guessed if everything else guessed[: 2 * MOST_LISTED])))
        for note in _proposal_notes(result):
            paragraph(out, note)
    audit.print_details(out, result, everything=everything)


def markdown_paper(result: PaperAudit, *, everything: bool) -> str:
    parts = [f"## {for_markdown(headline(result))}", *(for_markdown(str(each)) for each in result.document.unread)]
    parts += map(for_markdown, result.unused_labels)
    for table in result.tables:
        header, rows, left_out = _marked(table, everything=everything)
        parts.append(f"### {for_markdown(_title(table))}")
        parts += [markdown_grid(header, rows)] if everything or table.tied else []
        parts.append(for_markdown(" ".join([*left_out, *table.assumptions, *unchecked_notes(table)])))
    parts.append(for_markdown(_legend(result)))
    if result.proposals:
        guessed = [_proposal_row(proposal) for proposal in result.proposals if proposal.means]
        parts += ["### Labels that name nothing yet", markdown_grid(PROPOSAL_COLUMNS, guessed) if guessed else ""]
        parts += map(for_markdown, _proposal_notes(result))
    parts.append(audit.markdown_details(result, everything=everything))
    return "\n\n".join(filter(None, parts))


def _proposal_row(proposal: Proposal) -> list[str]:
    return [proposal.label + (f" (table {proposal.table})" if proposal.table else ""), proposal.means, proposal.why]


def _proposal_notes(result: PaperAudit) -> Iterator[str]:
    if bare := [excerpt(proposal.label, 40) for proposal in result.proposals if not proposal.means]:
        yield f"No guess for {listing(bare, MOST_LISTED).removesuffix('.')}."
    if result.written:
        yield f"These are now in {result.written}. None is used until you empty its `why` cell."
    else:
        yield "Say what they mean in a labels file. Given a new name, --labels FILE writes one with these proposals."


def _title(table: BoundTable, most: int = 100) -> str:
    caption = table.table.caption or " ".join(table.table.sections[-1:])
    return f"{table.name}{': ' if caption else ''}{excerpt(caption, most)}"


def _legend(result: PaperAudit) -> str:
    used = set(map(_kind, result.cells))
    words = {DIFFERS: "differs (→ what the rows give)", NOT_RECOMPUTABLE: "not recomputable"}
    return ", ".join(f"{mark} {words.get(kind, kind)}" for kind, mark in MARKS.items() if kind in used)


def unchecked_notes(table: BoundTable) -> Iterator[str]:
    if wanting := [bound for bound in table.cells if bound.wanting and bound.reason.startswith("nothing")]:
        labels = Counter(excerpt(label, 40) for bound in wanting for label in bound.wanting)
        named = listing((label for label, _ in labels.most_common()), 4)
        yield f"{plural(len(wanting), 'cell')} unbound: nothing in the rows is called {named.removesuffix('.')}."
    rest = [bound for bound in table.cells if bound.status == UNBOUND and not bound.reason.startswith("nothing")]
    if rest:
        yield f"{plural(len(rest), 'cell')} unbound, such as {rest[0].address}: {rest[0].reason}."
    if ignored := dict.fromkeys(excerpt(label, 40) for bound, _ in table.tied for label in bound.ignored):
        yield f"Row labels that name nothing were ignored: {listing(ignored, 6)}."


def _marked(table: BoundTable, *, everything: bool) -> tuple[list[str], list[list[Text]], list[str]]:
    """The header, the rows, and a note of any that are left out."""
    source, by_cell = table.table, {bound.cell: bound for bound in table.cells}
    width = max(cell.left + cell.width for row in source.rows for cell in row)
    titles: list[list[str]] = [[] for _ in range(width)]
    for cell in (cell for row in source.rows[: source.header_rows] for cell in row if cell.text):
        for left in range(cell.left, cell.left + cell.width):
            titles[left].append(cell.text)

    def urgency(row: Sequence[Cell]) -> int:
        verdicts = {by_cell[cell].verdict for cell in row if cell in by_cell}
        return 0 if DIFFERS in verdicts else 1 if verdicts - {None} else 2

    body = source.rows[source.header_rows :]
    is_cut = not everything and len(body) > MOST_ROWS
    kept = sorted(sorted(range(len(body)), key=lambda top: urgency(body[top]))[: MOST_ROWS // 2 if is_cut else None])
    kept = [top for top in kept if not is_cut or urgency(body[top]) < 2]
    rows = []
    for top in kept:
        shown = {cell.left: _cell(cell, by_cell.get(cell)) for cell in body[top]}
        rows.append([shown.get(left, styled("")) for left in range(width)])
    left_out = [f"{plural(len(body) - len(kept), 'more row')} with --all."] if is_cut else []
    return [" ".join(dict.fromkeys(title)) for title in titles], rows, left_out


def _kind(bound: BoundCell) -> str:
    """A cell whose claim cannot be used is tied to a figure, and yet has no verdict."""
    return bound.verdict or (NOT_RECOMPUTABLE if bound.status == CHECKED else bound.status)


def _cell(cell: Cell, bound: BoundCell | None) -> Text:
    if bound is None:
        return styled(excerpt(cell.text, 40))
    kind = _kind(bound)
    is_spread = len(bound.claims) == 2 and (numbers := numbers_of(cell.reading)) is not None and bool(numbers.second)
    given = (" ± " if is_spread else ", ").join(verdict.recomputed or "" for verdict in bound.verdicts)
    text = f"{cell.text}{f' → {given}' if kind == DIFFERS else ''} {MARKS[kind]}"
    return styled(text, audit.STYLES.get(kind, "dim") + (" bold" if cell.is_bold or kind == DIFFERS else ""))
