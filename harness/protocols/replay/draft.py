"""The files of a new replay study."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from harness.protocols.drafts import Draft, InitOptions, source_path, usd_cap_line
from harness.protocols.replay.design import read_design
from harness.protocols.replay.sources import DATASETS, file_items
from harness.server.backends import DEFAULT_MODEL
from harness.study.declaration import inside, read_declaration
from recompute.errors import InputError
from recompute.format.settings import toml_value

HERE = Path(__file__).parent
STARTER = HERE / "starter.csv"
CUTS = [0.5, 0.6, 0.9]
ITEMS_PER_CUT = 300
FILTERS = "min_characters = 20\nmax_characters = 1500\ndrop_personal_data = true\n"


@dataclass
class Sources:
    files: dict[str, str | Path] = field(default_factory=dict)
    datasets: list[str] = field(default_factory=list)
    data: dict[str, Path] = field(default_factory=dict)
    same_items: Path | None = None
    cuts: list[float] = field(default_factory=lambda: CUTS)
    selection: str = "unselected"


def draft(options: InitOptions) -> Draft:
    model, *others = options.models(DEFAULT_MODEL)
    if others:
        raise InputError(
            "A replay study pins one model. For the same items on another, give --items this study's corpus."
        )
    sources = _gather(options.items or [str(STARTER)])
    calibrates = bool(sources.datasets) and sources.same_items is None
    selection = "near-cut" if calibrates else sources.selection
    limits = ["One model version, at the time of the run. Nothing about whether its decisions are right."]
    limits += [] if options.items else ["The items are model-written examples, not real traffic."]
    declaration = Template((HERE / "template.toml").read_text(encoding="utf-8")).substitute(
        title=toml_value(f"Does {model.pin} decide the same way twice?"),
        limits=toml_value(limits),
        model=toml_value(model.pin),
        cuts=sources.cuts,
        selection=toml_value(selection),
        scope="on items chosen to sit beside it, " if selection == "near-cut" else "",
        prices=model.price_lines(),
        connection=model.connection_lines(),
        usd_cap=usd_cap_line([model]),
        sources=_pool_lines(sources),
        calibration=_calibration_lines(sources, is_active=calibrates),
    )
    same = {f"sources/same_{sources.same_items.name}": sources.same_items} if sources.same_items else {}
    return Draft(declaration, sources.files | same, sources.data)


def _gather(given: Sequence[str]) -> Sources:
    sources = Sources()
    for each in given:
        name, _, folder = each.partition("=")
        path = Path(each).expanduser()
        if name.lower() in DATASETS and not path.exists():
            _add_dataset(sources, name.lower(), Path(folder).expanduser() if folder else None)
        elif path.is_dir():
            _add_folder(sources, path)
        elif not path.exists():
            raise InputError(f"{each} is neither a file nor one of the data sets {', '.join(DATASETS)}.")
        else:
            _add_file(sources, path)
    return sources


def _add_file(sources: Sources, path: Path) -> None:
    name = source_path(path)
    if name in sources.files:
        raise InputError(f"Two of the files are called {path.name}. Rename one.")
    if not sum(1 for _ in file_items(path, path.name)):
        raise InputError(f"{path} holds no items.")
    sources.files[name] = path


def _add_dataset(sources: Sources, name: str, folder: Path | None) -> None:
    sources.datasets = list(dict.fromkeys([*sources.datasets, name]))
    if folder is not None:
        sources.data |= DATASETS[name].copies(folder)


def _add_folder(sources: Sources, folder: Path) -> None:
    """A copy of a data set, known by its files, or a sealed study whose items are to be used again."""
    for name, dataset in DATASETS.items():
        if folder.name.lower() == name or all((folder / file).is_file() for file in dataset.files):
            return _add_dataset(sources, name, folder)
    tables = [table for pattern in ("items.*", "corpus/*/items.*") for table in folder.glob(pattern)]
    if len(tables) != 1 or not tables[0].with_name("study.toml").is_file():
        raise InputError(f"{folder} is neither a copy of {', '.join(DATASETS)} nor the folder of one sealed study.")
    _add_sealed(sources, tables[0])


def _add_sealed(sources: Sources, items: Path) -> None:
    corpus = items.resolve().parent
    settings = read_declaration(corpus / "study.toml")[1]
    if "replay" not in settings:
        raise InputError(f"{corpus} is not a replay study, so its items cannot be replayed.")
    design = read_design(settings)
    sources.same_items, sources.cuts = items, design.cuts
    sources.selection = settings.table("replay").text("selection")
    sources.files |= {file: inside(corpus, file) for file in design.pool.files}
    for name in design.pool.datasets:
        copy = corpus.parent.parent / "data" / name
        _add_dataset(sources, name, copy if copy.is_dir() else None)


def _pool_lines(sources: Sources) -> str:
    lines = f"files = {toml_value(list(sources.files))}  # with the columns state and question\n" * bool(sources.files)
    lines += f"datasets = {toml_value(sources.datasets)}\n" * bool(sources.datasets)
    if sources.same_items:
        return lines + f"same_items_as = {toml_value(f'sources/same_{sources.same_items.name}')}\n"
    return lines + FILTERS


def _calibration_lines(sources: Sources, *, is_active: bool) -> str:
    count = len(sources.files) + len(sources.datasets)
    lines = [
        "[calibration]",
        f"bands = {[[round(max(cut - 0.05, 0), 6), round(min(cut + 0.05, 1), 6)] for cut in sources.cuts]}",
        f"items_per_cut = {ITEMS_PER_CUT}",
        f"most_per_source = {min(ITEMS_PER_CUT, math.ceil(1.2 * ITEMS_PER_CUT / count))}",
    ]
    return "\n".join(line if is_active else f"# {line}" for line in lines)
