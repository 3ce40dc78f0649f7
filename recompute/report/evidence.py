"""What each number opens to, as data for the page's script. Texts and samples are stored once and shared."""

import hashlib
import re
import textwrap
from collections import defaultdict
from collections.abc import Hashable, Iterable

from recompute.engine import explanation
from recompute.engine.figure import Figure
from recompute.engine.loading import LoadedTable
from recompute.engine.printing import PrintedTable, ShownCell, counts, digits, ends
from recompute.engine.study import Study
from recompute.engine.views import View
from recompute.errors import InputError, excerpt
from recompute.judge.agreement import DIFFERS
from recompute.judge.verdict import CLAIM_SQL, Verdict
from recompute.output.grounds import grounds
from recompute.package.descriptor import PROVENANCE
from recompute.report.samples import Sampler

MOST_OUTCOMES = 12
MOST_CLAIMS = 20


class Evidence:
    def __init__(self, verdicts: Iterable[Verdict]) -> None:
        self._claims: dict[tuple[str, str], list[Verdict]] = defaultdict(list)
        for verdict in sorted(verdicts, key=lambda verdict: verdict.verdict != DIFFERS):
            if verdict.figure and verdict.claim.figure:
                self._claims[_identity(verdict.figure)].append(verdict)
        self._samplers: dict[str, Sampler] = {}
        self._places: dict[tuple[str, str], int] = {}
        self._figures: list[dict[str, object]] = []
        self._shared: dict[Hashable, int] = {}

    def add(self, study: Study, figure: Figure) -> int:
        """The figure's place in the data."""
        if (identity := _identity(figure)) not in self._places:
            self._places[identity] = len(self._figures)
            self._figures.append(self._record(study, figure))
        return self._places[identity]

    def differs(self, figure: Figure) -> bool:
        return any(verdict.verdict == DIFFERS for verdict in self._claims.get(_identity(figure), ()))

    def disputes(self, table: PrintedTable) -> bool:
        figures = (cell.figure for row in table.rows for cell in row if isinstance(cell, ShownCell))
        return any(self.differs(figure) for figure in figures if figure)

    def as_json(self) -> dict[str, object]:
        return {"figures": self._figures, "shared": list(self._shared)}

    def share(self, content: Hashable) -> int:
        return self._shared.setdefault(content, len(self._shared))

    def _record(self, study: Study, figure: Figure) -> dict[str, object]:
        is_claim = figure.definition.path == CLAIM_SQL
        is_named = not is_claim and figure.metric in study.metrics
        verdicts = self._claims.get(_identity(figure), [])
        claims = self._printings(verdicts)
        record: dict[str, object] = {
            "study": study.name,
            "name": _claim_name(figure) if is_claim else figure.name,
            "aliases": sorted({v.claim.figure for v in verdicts if not is_claim} - {figure.name}),
            "explained": is_named or None,
            "about": self.share(figure.definition.description),
            "value": _value(figure),
            "counts": _counts(figure),
            "interval": ends(figure, 6),
            "method": figure.interval and self.share(figure.interval.method),
            "reason": figure.reason,
            "input": figure.is_input,
            "givesRows": bool(figure.definition.statistic) or None,
            "claims": claims[:MOST_CLAIMS],
            "unlisted": max(0, len(claims) - MOST_CLAIMS) or None,
        }
        try:
            record |= self._origin(study, figure, is_claim=is_claim)
            record["samples"] = self._samples(study, figure)
        except InputError as error:
            record["problem"] = " ".join(error.messages)
        return record

    def _printings(self, verdicts: list[Verdict]) -> list[list[object]]:
        """Claims that differ only in where they stand are one entry."""
        places: dict[tuple[object, ...], list[str]] = defaultdict(list)
        for verdict in verdicts:
            claim, shared = verdict.claim, self.share(grounds(verdict))
            alike = (verdict.verdict, claim.printed.text, verdict.recomputed, verdict.note, shared)
            places[alike].append(claim.where or claim.place)
        return [[*alike, self.share(excerpt(" · ".join(dict.fromkeys(where)), 400))] for alike, where in places.items()]

    def _origin(self, study: Study, figure: Figure, *, is_claim: bool) -> dict[str, object]:
        sql = _claim_sql(study, figure.definition) if is_claim else explanation.pasteable_sql(study, figure)
        # The figures of one definition differ only in their closing condition.
        definition, where, condition = sql.rpartition("\nwhere ")
        lineage = study.catalog.lineage(figure.definition)
        steps = [*map(_step, lineage.views), *map(_file, lineage.tables)]
        return {
            "file": self.share("" if is_claim else figure.definition.path),
            "sql": [self.share(part) for part in (definition, where + condition)],
            "outcomes": self.share(_capped(self._sampler(study).outcomes(figure))),
            "steps": self.share(tuple(map(self.share, steps))),
        }

    def _sampler(self, study: Study) -> Sampler:
        if study.name not in self._samplers:
            self._samplers[study.name] = Sampler(study)
        return self._samplers[study.name]

    def _samples(self, study: Study, figure: Figure) -> list[int]:
        return [
            self.share((self.share((sample.description, sample.columns)), sample.total, sample.rows))
            for sample in self._sampler(study).samples(figure)
        ]


def _identity(figure: Figure) -> tuple[str, str]:
    return figure.study, figure.definition.sql if figure.definition.path == CLAIM_SQL else figure.name


def _claim_name(figure: Figure) -> str:
    """A claim's SQL has no name, and a link needs one that stays the same when other claims are added."""
    return f"{figure.study}.sql-{hashlib.sha256(figure.definition.sql.encode(errors='replace')).hexdigest()[:8]}"


def _value(figure: Figure) -> str:
    if figure.value is None or isinstance(figure.value, str):
        return "undefined" if figure.value is None else excerpt(figure.value, 400)
    return re.sub(r"(\.\d+?)0+$", r"\1", digits(figure, 10).text)


def _counts(figure: Figure) -> str:
    """Only a share is so many of so many. Another mean is a sum over its items."""
    if figure.numerator is None or figure.denominator in (None, 1):
        return ""
    is_share = figure.unit == "rate" and figure.numerator % 1 == 0
    return counts(figure, "{} of {}" if is_share else "a sum of {}, divided by {}").text


def _claim_sql(study: Study, query: View) -> str:
    """A claim names views without their study, which `recompute sql` needs where a package has several."""
    select = study.catalog.select(query)
    steps = [f"{name} as (from {study.name}.{name})" for schema, name in sorted(select.mentions) if not schema]
    return "with " + ",\n".join(steps) + f"\nfrom (\n{textwrap.indent(select.sql, '    ')}\n)" if steps else select.sql


def _step(view: View) -> tuple[str, str, str]:
    """Generated SQL is left out: it can hold whole tables."""
    return view.name, view.description, view.sql if view.path and isinstance(view.source, str) else ""


def _file(table: LoadedTable) -> tuple[str, str, str]:
    return table.name, f"{table.path}: {PROVENANCE[table.parts[0].provenance]}.", ""


def _capped(outcomes: dict[str, int]) -> tuple[tuple[str, int], ...]:
    listed = [(excerpt(outcome, 100), total) for outcome, total in outcomes.items()]
    rest = listed[MOST_OUTCOMES:]
    others = [(f"{len(rest):,} other outcomes", sum(total for _, total in rest))] if rest else []
    return (*listed[:MOST_OUTCOMES], *others)
