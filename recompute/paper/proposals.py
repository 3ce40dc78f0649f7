"""Guesses at the labels that name nothing. None checks a cell until the user takes it."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher

from recompute.audit.comparison import DIFFERS
from recompute.engine.mistakes import tried
from recompute.paper.binding import NamingError, TableBinder
from recompute.paper.labels import EVERY_CELL, Meaning
from recompute.paper.matching import loose, tokens
from recompute.paper.model import BoundCell, BoundTable, Proposal
from recompute.paper.numbers import shows, value_of

# The processor time that an audit may spend on figures that are only guesses.
PROBING_SECONDS = 2.0
# The digits that must agree, over a row or column, before that is more than chance.
ENOUGH_DIGITS = 5
ENOUGH_CELLS = 8
MOST_COMPARED = 200_000
ALIKE = 0.85


def propose(tables: Mapping[BoundTable, Sequence[TableBinder]], *, name_studies: bool) -> list[Proposal]:
    """One for each label that keeps cells unbound, those with a guess first."""
    proposals: dict[tuple[str, str], Proposal] = {}
    deadline = time.process_time() + PROBING_SECONDS
    for table, binders in sorted(tables.items(), key=lambda pair: -len(pair[0].tied)):
        wanting: dict[str, list[BoundCell]] = defaultdict(list)
        for bound in table.cells:
            for label in bound.wanting:
                wanting[label].append(bound)
        guesses: dict[str, tuple[Meaning, str]] = {}
        used, named = {figure.study for _, figure in table.tied}, _mostly_failing(table)
        for binder in [binder for binder in binders if binder.vocabulary.study.name in used] or binders:
            owner = binder.vocabulary.study.name if name_studies and not used else ""
            for label, (meaning, why) in _guesses(table, binder, wanting, deadline).items():
                guesses.setdefault(label, (replace(meaning, study=owner if str(meaning) else ""), why))
            if named and (default := _from_caption(table, binder, named) or _for_every_cell(binder, named, deadline)):
                number = str(table.table.number)
                proposals.setdefault((EVERY_CELL, number), Proposal(EVERY_CELL, *default, number, len(named)))
        for label, cells in wanting.items():
            guess, why = guesses.get(label, (Meaning(), ""))
            known = proposals.get((label, ""), Proposal(label))
            known = known if known.means else replace(known, means=str(guess), why=why)
            proposals[label, ""] = replace(known, cells=known.cells + len(cells))
    return sorted(proposals.values(), key=lambda proposal: not proposal.means)


def _guesses(
    table: BoundTable, binder: TableBinder, wanting: Mapping[str, list[BoundCell]], deadline: float
) -> dict[str, tuple[Meaning, str]]:
    """From names first. Then the values confirm those, correct them, and fill the gaps."""
    labels = {label for bound in table.cells for label in (*bound.cell.row, *bound.cell.column)}
    taken = {str(meaning) for label in labels for meaning in binder.meanings(label)}
    free = [(name, meaning) for name, meaning in binder.vocabulary.entries if str(meaning) not in taken]
    joined = {label: meaning for label in wanting if (meaning := _in_two(label, binder))}
    alike = _by_name([label for label in wanting if label not in joined], free) | joined
    agreed: dict[str, tuple[Meaning, int]] = {}

    def settle(label: str, *groups: Sequence[Meaning]) -> None:
        supposed = alike | {other: meaning for other, (meaning, _) in agreed.items()}
        settled = {str(meaning) for meaning, _ in agreed.values()}
        for group in groups:
            trials = (each for each in group if str(each) not in settled and time.process_time() < deadline)
            fits = [(each, n) for each in trials if (n := _agreeing(binder, wanting[label], supposed | {label: each}))]
            if len(fits) == 1:
                agreed[label] = fits[0]
            if fits:
                return

    for label, meaning in list(alike.items()):
        settle(label, [meaning])
        # A word such as "mean" is in the names of many columns. A system's name is not, though its numbers differ.
        if meaning.metric and label not in {*agreed, *joined} and meaning.metric not in binder.vocabulary.slow_metrics:
            del alike[label]
    usual = binder.vocabulary.usual_metrics
    candidates = {str(each): each for _, each in free if not each.metric or each.metric in usual}.values()
    main = Meaning(binder.vocabulary.study.main_metric or "")
    groups = [[each for each in candidates if not each.metric], [main], [each for each in candidates if each.metric]]
    for label in sorted(wanting.keys() - agreed.keys(), key=lambda label: (-len(wanting[label]), label)):
        settle(label, *groups)
    settled = {str(meaning) for meaning, _ in agreed.values()}
    guesses = {label: (each, "the names are alike") for label, each in alike.items() if str(each) not in settled}
    for label in guesses:
        # A short form, such as "cardio.", may stand for several names, and only the values could choose.
        longer = [name for name, _ in free if loose(name).startswith(loose(label))]
        if len(longer) > 1:
            guesses[label] = Meaning(), f"it may be {' or '.join(longer[:4])}"
    return guesses | {label: (each, f"{count} of its cells would agree") for label, (each, count) in agreed.items()}


def _by_name(labels: Sequence[str], free: Sequence[tuple[str, Meaning]]) -> dict[str, Meaning]:
    """The likest pairs first, and each meaning once."""
    if len(labels) * len(free) > MOST_COMPARED:
        return {}
    scored = [
        (score, label, meaning) for label in labels for name, meaning in free if (score := _likeness(label, name))
    ]
    chosen: dict[str, Meaning] = {}
    for _, label, meaning in sorted(scored, key=lambda entry: -entry[0]):
        if label not in chosen and meaning not in chosen.values():
            chosen[label] = meaning
    return chosen


def _likeness(label: str, name: str) -> float:
    """Names with other numbers or signs are other things, however alike the rest."""
    short, long = sorted(
        (Counter(tokens(label)), Counter(tokens(name))), key=lambda words: len("".join(words.elements()))
    )
    extra = long - short
    if not short or "+" in extra or any(not token.isalpha() for token in short - long):
        return 0
    is_inside = all(
        any(other.startswith(token) if len(token) > 3 else other == token for other in long) for token in short
    )
    matcher = SequenceMatcher(None, loose(label), loose(name))
    if is_inside and any(token.isalpha() and len(token) > 2 for token in short):
        return 1 + matcher.ratio()
    is_near = matcher.real_quick_ratio() >= ALIKE and all(map(str.isalpha, extra)) and matcher.ratio() >= ALIKE
    # Whole words that differ, as "pro" and "flash" do, make another name.
    return matcher.ratio() if is_near and abs(len(loose(label)) - len(loose(name))) < 2 else 0


def _agreeing(binder: TableBinder, cells: Sequence[BoundCell], supposed: dict[str, Meaning]) -> int:
    """How many cells agree if the labels mean this. Zero unless most do, and by more than chance."""
    agreeing, missing, digits = 0, 0, set()
    for bound in cells:
        quantity = value_of(bound.cell.reading)
        try:
            meaning = binder.name(bound.cell, supposed).meaning
        except NamingError:
            continue
        if quantity is None or meaning.is_no_result or meaning.metric in binder.vocabulary.slow_metrics:
            continue
        figure = tried(binder.vocabulary.study, meaning.metric, meaning.keys)
        if figure and shows(quantity, figure):
            agreeing += 1
            digits.add(str(abs(quantity.value / quantity.step)).strip("0"))
        elif (missing := missing + 1) > agreeing + 2:
            return 0
    return agreeing if agreeing >= 2 * missing and sum(map(len, digits)) >= ENOUGH_DIGITS else 0


def _mostly_failing(table: BoundTable) -> list[BoundCell]:
    """The cells whose labels are all known, if most are unbound or differ. The table then lacks a default."""
    named = [bound for bound in table.cells if not bound.wanting and not bound.is_skipped]
    return named if 2 * sum(bound.verdict in (None, DIFFERS) for bound in named) > len(named) else []


def _from_caption(table: BoundTable, binder: TableBinder, named: Sequence[BoundCell]) -> tuple[str, str] | None:
    """A metric or a key's value that the caption or heading names, where the labels set none. And why."""
    text = f" {' '.join(tokens(' '.join([table.table.caption, *table.table.sections[-1:]])))} "
    with suppress(NamingError):
        keys = binder.name(named[0].cell).meaning.keys
        found = {
            key: mentioned[0]
            for key, values in binder.vocabulary.values.items()
            if key not in keys and len(values) > 1 and key != "epoch"
            if len(mentioned := [value for value in values if f" {' '.join(tokens(value))} " in text]) == 1
        }
        metric = _metric_in(text, binder) if binder.name(named[0].cell).is_main_metric else Meaning()
        if found or metric.metric:
            return str(replace(metric, keys={**metric.keys, **found})), "its caption or heading says so"
    return None


def _metric_in(text: str, binder: TableBinder) -> Meaning:
    """The one metric that the words name, by its longest spelling, unless it is the main one."""
    vocabulary = binder.vocabulary
    spelt = [(" ".join(tokens(word)), each) for word, each in vocabulary.entries if each.metric and len(word) > 1]
    found = sorted((pair for pair in spelt if f" {pair[0]} " in text), key=lambda pair: -len(pair[0]))
    rivals = {each.metric for word, each in found if word not in found[0][0]}
    if not found or rivals - {found[0][1].metric} or found[0][1].metric == vocabulary.study.main_metric:
        return Meaning()
    return found[0][1]


def _in_two(label: str, binder: TableBinder) -> Meaning | None:
    """A key's value and a metric in one label, as in "Irony F1"."""
    words = label.split()
    for cut in range(1, len(words)):
        halves = [each for half in (words[:cut], words[cut:]) for each in binder.meanings(" ".join(half))]
        if len(halves) == 2 and bool(halves[0].metric) != bool(halves[1].metric):
            return Meaning(halves[0].metric or halves[1].metric, {**halves[0].keys, **halves[1].keys})
    return None


def _for_every_cell(binder: TableBinder, named: Sequence[BoundCell], deadline: float) -> tuple[str, str] | None:
    """A metric or class under which the cells agree. And why."""
    vocabulary, sample = binder.vocabulary, named[:: -(-len(named) // ENOUGH_CELLS)]
    classes = [meaning for _, meaning in vocabulary.entries if not meaning.metric and "class" in meaning.keys]
    metrics = [Meaning(name) for name in vocabulary.metrics if name in vocabulary.usual_metrics]

    def agrees(bound: BoundCell, default: Meaning) -> bool:
        quantity = value_of(bound.cell.reading)
        with suppress(NamingError):
            given = binder.name(bound.cell)
            metric = (given.is_main_metric and default.metric) or given.meaning.metric
            if quantity and metric not in vocabulary.slow_metrics and time.process_time() < deadline:
                figure = tried(vocabulary.study, metric, {**default.keys, **given.meaning.keys})
                return figure is not None and shows(quantity, figure)
        return False

    fitting = (each for each in (*classes, *metrics) if all(agrees(bound, each) for bound in sample))
    if len(sample) > 2 and (found := next(fitting, None)):
        return str(found), f"all {len(sample)} cells that were tried would agree"
    return None
