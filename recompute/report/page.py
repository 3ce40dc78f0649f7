"""The page: an audit and its studies, through the templates."""

import base64
import hashlib
import json
import re
from pathlib import Path

import jinja2
from markupsafe import Markup

from recompute.audit.run import AuditResult
from recompute.audit.verdict import BASES
from recompute.engine.printing import Cell, PrintedTable
from recompute.errors import excerpt, plural
from recompute.output.audit import basis_line, counted_as, headline
from recompute.output.terminal import is_numeric
from recompute.output.text import for_terminal
from recompute.package.descriptor import PROVENANCE, Descriptor
from recompute.report.evidence import Evidence
from recompute.report.sections import Section

TEMPLATES = Path(__file__).parent / "templates"
MOST_TABLE_ROWS = 200
MOST_CLAIMS = 500
MOST_MESSAGES = 50


def render(
    descriptor: Descriptor,
    result: AuditResult,
    sections: dict[str, Section],
    *,
    only: str | None,
    has_given_claims: bool,
) -> str:
    evidence = Evidence(result.verdicts)
    style, script = ((TEMPLATES / name).read_text(encoding="utf-8") for name in ("style.css", "script.js"))
    status, _, summary = headline(result).partition(" ")
    return (
        _environment()
        .get_template("page.html")
        .render(
            title=descriptor.source.get("title") or descriptor.source.get("name") or "A package of studies",
            status=status,
            summary=summary,
            basis=basis_line(result),
            result=result,
            only=only,
            has_given_claims=has_given_claims,
            sections=sections,
            evidence=evidence,
            # Called last, once the templates have added every number that they show.
            data=lambda: _embedded(evidence.as_json() | {"tags": {s.name: s.tags for s in sections.values()}}),
            style=Markup(style),
            script=Markup(script),
            policy=f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}",
        )
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else for_terminal(str(value)),
    )
    environment.filters |= {"thousands": "{:,}".format, "plural": plural, "excerpt": excerpt, "sentence": _sentence}
    environment.globals |= {
        "counted_as": counted_as,
        "numeric_columns": _numeric_columns,
        "BASES": BASES,
        "PROVENANCE": PROVENANCE,
        "MOST_TABLE_ROWS": MOST_TABLE_ROWS,
        "MOST_CLAIMS": MOST_CLAIMS,
        "MOST_MESSAGES": MOST_MESSAGES,
    }
    return environment


def _sentence(text: str) -> str:
    """Some reasons are written as clauses. A first word that may be a name is left as it is."""
    return re.sub(r"^(the|this|it|its|no)\b", lambda word: word[0].title(), text) + ("" if text.endswith(".") else ".")


def _numeric_columns(table: PrintedTable) -> list[bool]:
    return [
        is_numeric(column) or all(isinstance(cell, Cell) for cell in column) for column in zip(*table.rows, strict=True)
    ]


def _hash(source: str) -> str:
    """The browser runs this very text and nothing else, whatever might get past the escaping."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _embedded(content: object) -> Markup:
    """JSON that cannot close its script element."""
    return Markup(json.dumps(_visible(content), ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _visible(content: object) -> object:
    if isinstance(content, dict):
        return {key: _visible(value) for key, value in content.items() if value not in (None, "", [])}
    if isinstance(content, list | tuple):
        return list(map(_visible, content))
    return for_terminal(content) if isinstance(content, str) else content
