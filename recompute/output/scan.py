"""The scan for a reader: coverage first, then what needs attention."""

from collections.abc import Sequence

from rich.console import Console

from recompute.document.prose.manuscript import readable
from recompute.errors import excerpt, listing, plural
from recompute.output.audit import counted_as, printed_and_given
from recompute.output.terminal import grid, heading, paragraph, styled
from recompute.plan.claim import Claim
from recompute.record.record import tally
from recompute.record.scanned import CANDIDATE, CLAIMED, UNEXPLAINED, Scan, ScannedNumeral

MOST_ROWS = 40
CONTEXT_CHARACTERS = 30
PLACE = ("where", "numeral")
UNCLAIMED = {
    UNEXPLAINED: ("Unexplained: no claim, and no cell that it repeats", "yellow"),
    CANDIDATE: ("Candidates: a claim or a cell may be about it, which checks nothing", "cyan"),
}
NOT_SCANNED = (
    "Not scanned: what looks like a year, version, citation or confidence level; code, display maths and marked "
    "passages; and number words that no claim uses."
)


def headline(result: Scan) -> str:
    counts, total = result.summary, len(result.entries)
    status = ("Passed" if result.record.is_strict else "Scanned", "Failed", "Incomplete")[result.exit_code]
    # Rounded down, so that 100% means all.
    share = f" ({int(100 * result.coverage)}%)" if result.coverage is not None else ""
    rest = [f"{plural(counts[CANDIDATE], CANDIDATE)}", f"{counts[UNEXPLAINED]:,} {UNEXPLAINED}"]
    rest += [plural(len(claims), kind) for kind, claims in _misplaced(result).items() if claims]
    rest += [f"{plural(len(unread), 'part')} not read"] if (unread := result.manuscript.document.unread) else []
    return f"{status}. Coverage: {counts[CLAIMED]:,} of {plural(total, 'numeral')} claimed{share}; {', '.join(rest)}."


def print_scan(out: Console, result: Scan, *, everything: bool) -> None:
    is_clean = result.is_complete
    paragraph(out, styled(headline(result), f"bold {'red' if result.exit_code else 'green' if is_clean else 'yellow'}"))
    by_status = {s: [entry for entry in result.entries if entry.status == s] for s in (CLAIMED, CANDIDATE, UNEXPLAINED)}
    if by_status[CLAIMED]:
        paragraph(out, _verdict_line(result, by_status[CLAIMED]))
    paragraph(out, styled(NOT_SCANNED, "dim"))

    def section(title: str, style: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        if rows:
            heading(out, title, f"bold {style}")
            grid(out, columns, rows if everything else rows[:MOST_ROWS])
            if len(rows) > MOST_ROWS and not everything:
                paragraph(out, styled(f"And {len(rows) - MOST_ROWS:,} more, which --all lists.", "dim"))

    _print_differences(out, result)
    unread = [[result.manuscript.name_of(each.place), each.reason] for each in result.manuscript.document.unread]
    section("Not read", "yellow", ("where", "why"), unread)
    for status, (title, style) in UNCLAIMED.items():
        rows = [[*_place(result, *same), _context(result, same[0]), same[0].note] for same in _alike(by_status[status])]
        section(title, style, (*PLACE, "in", "note"), rows)
    for kind, claims in _misplaced(result).items():
        rows = [[excerpt(claim.printed.text), excerpt(claim.where), claim.place, reason] for claim, reason in claims]
        section(f"{kind.capitalize()}s", "yellow", ("printed", "where", "claim", "note"), rows)
    if everything:
        rows = [_claimed(result, entry) for entry in by_status[CLAIMED]]
        section("Claimed", "green", (*PLACE, "verdict", "figure", "note"), rows)


def _misplaced(result: Scan) -> dict[str, list[tuple[Claim, str]]]:
    return {"stale claim": result.stale, "ambiguous claim": result.ambiguous}


def _verdict_line(result: Scan, claimed: Sequence[ScannedNumeral]) -> str:
    counted = tally(entry.worst for entry in claimed if entry.worst)
    parts = [counted_as(verdict, count) for verdict, count in counted.items() if count]
    lines = [result.manuscript.name_of(entry.numeral.place) for entry in claimed if entry.repeats]
    repeats = f" Only repeating a number that is claimed elsewhere: {len(lines):,} ({listing(lines)})."
    return f"Of those claimed: {', '.join(parts)}.{repeats if lines else ''}"


def _print_differences(out: Console, result: Scan) -> None:
    firsts = (entry for entry in result.entries if not entry.repeats)
    lines = {v.claim: result.manuscript.name_of(entry.numeral.place) for entry in firsts for v in entry.verdicts}
    if result.differing:
        heading(out, "Differs", "bold red")
    for verdict in result.differing:
        claim = verdict.claim
        paragraph(out, lines.get(claim, claim.where or claim.place), *printed_and_given(verdict), indent=2)
        paragraph(out, styled(f"{claim.figure or claim.where} ({claim.place})", "dim"), indent=4)
        if verdict.note:
            paragraph(out, verdict.note, indent=4)


def _alike(entries: Sequence[ScannedNumeral]) -> list[list[ScannedNumeral]]:
    """Numerals with the same text and note, such as a cut that is named throughout, share a row."""
    rows: dict[object, list[ScannedNumeral]] = {}
    for entry in entries:
        rows.setdefault((entry.numeral.text, entry.note) if entry.note else entry.numeral, []).append(entry)
    return list(rows.values())


def _place(result: Scan, *entries: ScannedNumeral) -> list[str]:
    lines = dict.fromkeys(result.manuscript.name_of(entry.numeral.place) for entry in entries)
    return [listing(lines, 3), excerpt(entries[0].numeral.text)]


def _context(result: Scan, entry: ScannedNumeral) -> str:
    numeral, block = entry.numeral, entry.numeral.block
    if block.row and block.column:
        return excerpt(f"{' '.join(block.row)}, {' '.join(block.column)}")
    start, stop = max(block.start, numeral.start - CONTEXT_CHARACTERS), min(block.end, numeral.end + CONTEXT_CHARACTERS)
    return "…" * (start > block.start) + readable(result.manuscript.text[start:stop]) + "…" * (stop < block.end)


def _claimed(result: Scan, entry: ScannedNumeral) -> list[str]:
    worst = entry.worst or entry.verdicts[0]
    note = f"repeats {result.manuscript.name_of(entry.repeats.place)}" if entry.repeats else worst.note
    return [*_place(result, entry), worst.verdict.replace("_", " "), excerpt(worst.claim.figure, 80), note]
