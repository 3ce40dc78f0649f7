"""The audit for a reader: the verdict first, what is wrong next, the rest on request."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from recompute.errors import excerpt, listing, plural
from recompute.judge.agreement import AGREEING, COMPATIBLE, CONFIRMED, CONSISTENT, DIFFERS, NOT_RECOMPUTABLE, VERDICTS
from recompute.judge.verdict import BASES, Verdict
from recompute.output.grounds import giver
from recompute.output.tables import markdown_grid
from recompute.output.terminal import grid, heading, paragraph, styled
from recompute.output.text import for_markdown
from recompute.package.descriptor import PROVENANCE
from recompute.record.record import Record, tally

STYLES = {CONFIRMED: "green", COMPATIBLE: "cyan", CONSISTENT: "blue", DIFFERS: "red", NOT_RECOMPUTABLE: "yellow"}
CLAIM_COLUMNS = ("printed", "recomputed", "figure", "where", "note")
MOST_TERMS = 30


def counted_as(verdict: str, count: int) -> str:
    return f"{count:,} " + ("differ" if verdict == DIFFERS and count != 1 else verdict.replace("_", " "))


@dataclass(frozen=True)
class ClaimGroup:
    # As in "12 claims by others".
    title: str
    tally: dict[str, int]
    accepted: list[Verdict]
    unusable: int


def claim_groups(result: Record) -> list[ClaimGroup]:
    """That a package's own documents agree with its rows says little, so their claims are counted apart."""

    def group(verdicts: list[Verdict], whose: str, unusable: int = 0) -> ClaimGroup:
        title = plural(len(verdicts) + unusable, "claim") + whose
        return ClaimGroup(title, tally(verdicts), [verdict for verdict in verdicts if verdict.is_accepted], unusable)

    own = [verdict for verdict in result.verdicts if result.is_in_own_document(verdict)]
    others = [verdict for verdict in result.verdicts if not result.is_in_own_document(verdict)]
    groups = (
        [group(others, " by others" if own else "", result.unusable)] if others or result.unusable or not own else []
    )
    return [*groups, group(own, " in the package's own documents")] if own else groups


def status(result: Record) -> str:
    is_unfinished = any(finding.kind == "unfinished" for entry in result.studies for finding in entry.findings)
    whole = "Nothing differs." if result.summary[CONSISTENT] else "Passed."
    sound = "Unfinished." if is_unfinished else "Partly checked." if result.is_partial else whole
    return (sound, "Failed.", "Incomplete.")[result.exit_code]


def cautions(result: Record) -> list[str]:
    """What a reader must know even if they read no further than the verdict."""
    every = [*(finding for entry in result.studies for finding in entry.findings), *result.findings]
    found = (finding.headline for finding in every if finding.headline)
    return [*(["The package is not as it was sealed."] if result.damage else []), *dict.fromkeys(found)]


def headline(result: Record) -> str:
    return " ".join([status(result), *map(_counted, claim_groups(result)), *cautions(result)])


def _counted(group: ClaimGroup) -> str:
    parts = []
    for verdict, count in group.tally.items():
        words = counted_as(verdict, count)
        if verdict == DIFFERS and (accepted := group.accepted):
            named = "; ".join(
                f"printed {excerpt(v.claim.printed.text)}, the rows give {excerpt(v.recomputed)}" for v in accepted[:3]
            )
            words += f" ({len(accepted)} accepted: {named}{'; …' if len(accepted) > 3 else ''})"
        if count or verdict == CONFIRMED:
            parts.append(words)
    if group.unusable:
        parts.append(f"{group.unusable:,} cannot be used")
    return f"{group.title}: {', '.join(parts)}."


def basis_line(result: Record) -> str:
    counted = [f"{result.bases[basis]:,} by {words}" for basis, words in BASES.items() if basis in result.bases]
    return f"Of the claims that agree: {', '.join(counted)}." if counted else ""


def rests_on(verdicts: Iterable[Verdict]) -> str:
    counted = Counter(
        kind for verdict in verdicts if verdict.verdict != NOT_RECOMPUTABLE for kind in verdict.provenance
    )
    return "; ".join(
        PROVENANCE[kind] + (f" ({count})" if len(counted) > 1 else "") for kind, count in counted.most_common()
    )


def basis_of(verdict: Verdict) -> str:
    rows = " and ".join(PROVENANCE[kind] for kind in verdict.provenance)
    is_checked = verdict.verdict != NOT_RECOMPUTABLE
    return f"By {BASES[verdict.basis]}; rests on {rows}." if is_checked and verdict.basis and rows else ""


def print_audit(out: Console, result: Record, *, everything: bool) -> None:
    print_headline(out, headline(result), result)
    print_problems(out, result)
    print_details(out, result, everything=everything)


def print_headline(out: Console, text: str, result: Record) -> None:
    colour = ("green" if status(result) == "Passed." else "yellow", "red", "yellow")[result.exit_code]
    paragraph(out, styled(text, f"bold {colour}"))


def print_problems(out: Console, result: Record) -> None:
    """What is wrong, which comes before any table."""
    if result.damage:
        heading(out, "Not as sealed", "bold red")
    for message in result.damage:
        paragraph(out, message, indent=2)
    _print_claims(out, result, DIFFERS)


def print_details(out: Console, result: Record, *, everything: bool) -> None:
    if result.studies:
        out.print()
        grid(out, *_study_grid(result))
    if result.studies and (basis := basis_line(result)):
        out.print()
        paragraph(out, styled(basis, "dim"))
    if everything or (result.is_strict and not result.damage):
        _print_claims(out, result, NOT_RECOMPUTABLE)
    for kind in AGREEING[::-1] if everything else ():
        _print_claims(out, result, kind)
    for title, notes in (("Findings", _findings(result)), ("Limits", _limits(result) if everything else {})):
        if notes:
            heading(out, title)
        for study, messages in notes.items():
            paragraph(out, styled(study, "bold"), indent=2)
            for message in messages:
                paragraph(out, message, indent=4)
    if result.verdicts and not everything:
        more = (
            "why some are not recomputable, and each study's limits" if result.studies else "with what it follows from"
        )
        heading(out, f"--all lists every claim, {more}.", "dim")


def printed_and_given(verdict: Verdict) -> list[Text]:
    """What follows a claim's name or place."""
    given = [styled(f", {giver(verdict)} "), styled(verdict.recomputed, "bold")] if verdict.recomputed else []
    return [styled(": printed "), styled(verdict.claim.printed.text, "bold"), *given]


def print_verdict(out: Console, verdict: Verdict) -> None:
    """One claim, as `check` shows it."""
    word = styled(verdict.verdict.replace("_", " "), f"bold {STYLES[verdict.verdict]}")
    paragraph(out, word, *printed_and_given(verdict), ".")
    paragraph(
        out, verdict.figure.name if verdict.figure and not verdict.claim.is_sql else verdict.claim.figure, indent=2
    )
    if verdict.note:
        paragraph(out, verdict.note, indent=2)
    if basis := basis_of(verdict):
        paragraph(out, styled(basis, "dim"), indent=2)


def markdown_audit(result: Record, *, everything: bool) -> str:
    parts = [*markdown_problems(result), *markdown_details(result, everything=everything)]
    return "\n\n".join(filter(None, [f"## {for_markdown(headline(result))}", *parts]))


def markdown_problems(result: Record) -> list[str]:
    parts = [_bullets("Cannot be used", result.errors), _bullets("Not as sealed", result.damage)]
    return [*parts, _markdown_claims(result, DIFFERS)]


def markdown_details(result: Record, *, everything: bool) -> list[str]:
    parts = [markdown_grid(*_study_grid(result)) if result.studies else "", basis_line(result)]
    for kind in (NOT_RECOMPUTABLE, CONSISTENT, COMPATIBLE, *([CONFIRMED] if everything else [])):
        parts.append(_markdown_claims(result, kind))
    for title, notes in (("Findings", _findings(result)), ("Limits", _limits(result))):
        parts.append(_bullets(title, [f"{study}: {text}" for study, texts in notes.items() for text in texts]))
    return parts


def _bullets(title: str, messages: list[str]) -> str:
    listed = "\n".join(f"- {for_markdown(message)}" for message in messages)
    return f"### {title}\n\n{listed}" if messages else ""


def _markdown_claims(result: Record, kind: str) -> str:
    if not (rows := [_claim_row(verdict) for verdict in _of_kind(result, kind)]):
        return ""
    title, table = kind.replace("_", " ").capitalize(), markdown_grid(CLAIM_COLUMNS, rows)
    folded = f"<details><summary>{title} ({len(rows)})</summary>\n\n{table}\n\n</details>"
    return f"### {title}\n\n{table}" if kind == DIFFERS else folded


def _of_kind(result: Record, kind: str) -> list[Verdict]:
    return result.differing if kind == DIFFERS else [verdict for verdict in result.verdicts if verdict.verdict == kind]


def _study_grid(result: Record) -> tuple[list[str], list[list[str]]]:
    kinds, rows = [kind for kind in VERDICTS if kind != CONSISTENT or result.summary[kind]], []
    for entry in result.studies:
        verdicts = [verdict for verdict in result.verdicts if verdict.study == entry.name]
        rows.append([entry.name, *(f"{tally(verdicts)[kind]:,}" for kind in kinds), rests_on(verdicts)])
    return ["study", *(kind.replace("_", " ") for kind in kinds), "rests on"], rows


def _claim_row(verdict: Verdict) -> list[str]:
    claim = verdict.claim
    figure = claim.figure or (claim.relation.rule.replace("_", " ") if claim.relation else "")
    return [claim.printed.text, verdict.recomputed or "", figure, claim.where or claim.place, verdict.note]


def _print_claims(out: Console, result: Record, kind: str) -> None:
    if verdicts := _of_kind(result, kind):
        heading(out, kind.replace("_", " ").capitalize(), f"bold {STYLES[kind]}")
        show = _print_in_brief if kind in AGREEING else _print_in_full
        show(out, verdicts)


def _print_in_brief(out: Console, verdicts: list[Verdict]) -> None:
    columns = CLAIM_COLUMNS if any(verdict.note for verdict in verdicts) else CLAIM_COLUMNS[:-1]
    grid(out, columns, [_claim_row(verdict)[: len(columns)] for verdict in verdicts])


def _print_in_full(out: Console, verdicts: list[Verdict]) -> None:
    for verdict in verdicts:
        claim = verdict.claim
        where = "" if claim.relation and not claim.figure else claim.where
        name = claim.figure or (claim.where if claim.relation else verdict.study or "")
        paragraph(out, name, *printed_and_given(verdict), indent=2)
        paragraph(out, styled(f"{where} ({claim.place})" if where else claim.place, "dim"), indent=4)
        if verdict.note:
            paragraph(out, verdict.note, indent=4)
        if claim.relation and len(claim.relation.terms) > 2:
            terms = listing((term.number.text for term in claim.relation.terms), MOST_TERMS)
            paragraph(out, styled(f"Follows from {terms}", "dim"), indent=4)


def _findings(result: Record) -> dict[str, list[str]]:
    found = {entry.name: entry.findings for entry in result.studies} | {"The paper's own numbers": result.findings}
    return {name: [finding.message for finding in findings] for name, findings in found.items() if findings}


def _limits(result: Record) -> dict[str, list[str]]:
    opened = (entry.study for entry in result.studies if entry.study)
    return {study.name: list(study.declaration.limits) for study in opened if study.declaration.limits}
