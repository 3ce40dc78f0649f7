"""A folder's files, sorted into families. The likeliest are read first, until a count of bytes or cells runs out."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from recompute import progress
from recompute.errors import InputError, excerpt
from recompute.limits import MIB
from recompute.survey import roles
from recompute.survey.family import Family, family_of
from recompute.survey.reading import SUFFIXES, WHOLE, FileRows, sheets_of
from recompute.survey.walking import TAGGED, File, PassedOver
from recompute.tabular.unpacking import COMPRESSIONS, PACKED, unpacked

LARGEST_FILE, LARGEST_JSON, MOST_BYTES = 256 * MIB, 64 * MIB, 1024 * MIB
MOST_READ, MOST_CELLS, MOST_LEAVES = 5_000, 10_000_000, 150_000
# Of a larger file, the first rows are read to see whether it holds results.
SAMPLED_BYTES, SAMPLED_ROWS = MIB, 100
MOST_SHAPES = 50
_RESULTS = re.compile(r"(?i)result|eval|output|pred|score|metric|summar|log|run|report|bench|experiment")
_SETTINGS = re.compile(
    r"(?i)(.*[/_.-])?(config|args|hparams|tokenizer|vocab|package|lock|tsconfig|schema|tokens_map|added_tokens)\.json"
)


def families_in(files: Iterable[File], passed: PassedOver, likeness: Callable[[str], int] = len) -> list[Family]:
    """`likeness` says how much a path looks like what is sought."""
    tables = [f for f in files if _may_be_table(f) and f.size and not _SETTINGS.fullmatch(f.name)]
    crowds = Counter(file.path.parent for file in tables)
    # A folder of thousands of files holds items more often than runs.
    tables.sort(
        key=lambda f: (
            crowds[f.path.parent] > 500,
            f.form == "conll",
            not _RESULTS.search(f.name),
            -likeness(f.name),
            f.size,
        )
    )
    sheets: list[FileRows] = []
    spent = Counter[str]()
    with progress.step("reading the files", lambda: 100 * spent["files"] / min(len(tables) or 1, MOST_READ)):
        for file in tables:
            if file.size > (LARGEST_JSON if file.path.suffix.lower() == ".json" else LARGEST_FILE):
                passed.add("too large to search", file.name)
            elif spent["files"] >= MOST_READ or spent["bytes"] > MOST_BYTES or spent["cells"] > MOST_CELLS:
                passed.add("past the limit on what one audit reads", file.name)
            else:
                sheets += (_read_packed if file.path.suffix.lower() in PACKED else _read)(file, passed, spent)
    sheets = sorted(_with_lone_lines(sheets), key=lambda sheet: sheet.file.name)
    families = [family_of(alike) for alike in _by_shape(sheets)]
    for family in families:
        for column in family.playing("score"):
            if word := column.stray_word:
                passed.add("a word among its scores", f"{family.files[0].name} ({column.name} has {excerpt(word, 20)})")
    return families


def _may_be_table(file: File) -> bool:
    """A zip's name seldom says what it holds."""
    *_, inner, suffix = ("", "", *map(str.lower, file.path.suffixes))
    return (
        suffix in SUFFIXES
        or (suffix in COMPRESSIONS and inner in SUFFIXES)
        or (suffix == ".zip" and bool(_RESULTS.search(file.name)))
    )


def _read_packed(file: File, passed: PassedOver, spent: Counter[str]) -> list[FileRows]:
    with tempfile.TemporaryDirectory(prefix="recompute-") as folder:
        try:
            plain = unpacked(file.path, file.name, str(Path(folder, "content")), LARGEST_JSON)
        except InputError as error:
            spent["bytes"] += LARGEST_JSON // 8
            passed.add("not readable", f"{file.name} ({_cause(file, error)})")
            return []
        sheets = _read(File(plain, file.name, plain.stat().st_size), passed, spent) if plain.suffix in SUFFIXES else []
    return [replace(sheet, file=replace(file, inner_suffix=plain.suffix)) for sheet in sheets]


def _cause(file: File, error: InputError) -> str:
    return error.messages[0].removeprefix(file.name).lstrip(":, ").rstrip(".")


def _read(file: File, passed: PassedOver, spent: Counter[str]) -> list[FileRows]:
    spent["files"] += 1
    try:
        is_sampled = file.size > SAMPLED_BYTES and file.path.suffix.lower() not in (".json", *TAGGED)
        if is_sampled and not any(map(_may_hold_results, sheets_of(file, SAMPLED_ROWS))):
            passed.add("large, and its first rows hold no results", file.name)
            return []
        sheets = [sheet for sheet in sheets_of(file, MOST_CELLS // 10 + 1) if sheet.size and sheet.columns]
    except InputError as error:
        cause = _cause(file, error)
        passed.add(*(("not readable", f"{file.name} ({cause})") if "LFS" not in cause else (cause, file.name)))
        return []
    spent["bytes"] += file.size
    spent["cells"] += sum(sheet.size * len(sheet.columns) for sheet in sheets)
    spent["leaves"] += sum(len(sheet.columns) for sheet in sheets if sheet.rows == WHOLE)
    if any(sheet.size > MOST_CELLS // 10 for sheet in sheets):
        passed.add("too large to search", file.name)
        return []
    if spent["leaves"] > MOST_LEAVES and any(sheet.rows == WHOLE for sheet in sheets):
        passed.add("past the limit on what one audit reads", file.name)
        return [sheet for sheet in sheets if sheet.rows != WHOLE]
    return sheets


def _may_hold_results(sheet: FileRows) -> bool:
    columns = family_of([sheet]).columns.values()
    telling = ("prediction", "probability", "reply", "gold", "answer")
    return any(
        (column.is_measure and not roles.plays(column.name, "item"))
        or any(roles.plays(column.name, r) for r in telling)
        for column in columns
    )


def _with_lone_lines(sheets: Sequence[FileRows]) -> Iterator[FileRows]:
    """Beside JSON Lines of the same name, a file that is one object is one such line."""
    lines = {s.file.path.name: s.columns for s in sheets if s.file.form == "json" and s.rows is None}
    for sheet in sheets:
        if sheet.rows == WHOLE and sheet.columns.keys() <= (others := lines.get(sheet.file.path.name, {})).keys():
            yield FileRows(sheet.file, None, 1, {name: sheet.columns.get(name, [None]) for name in others})
        else:
            yield sheet


def _by_shape(sheets: Sequence[FileRows]) -> list[list[FileRows]]:
    """Sheets that one import can read, and that share most of their columns. Whole files are one family."""
    exact: dict[tuple[str, str | None, frozenset[str]], list[FileRows]] = defaultdict(list)
    for sheet in sheets:
        # The keys inside an object may be data, such as a tool's arguments.
        tops = (name.partition(".")[0] if sheet.file.form == "json" else name for name in sheet.columns)
        exact[sheet.file.form, sheet.rows, frozenset(() if sheet.rows == WHOLE else tops)].append(sheet)
    merged: dict[tuple[str, str | None], list[tuple[frozenset[str], list[FileRows]]]] = defaultdict(list)
    for (form, rows, names), alike in exact.items():
        known = merged[form, rows]
        near = (held for first, held in known[-MOST_SHAPES:] if 2 * len(first & names) >= len(first | names))
        if (held := next(near, None)) is None:
            known.append((names, alike))
        else:
            held += alike
    return [held for known in merged.values() for _, held in known]
