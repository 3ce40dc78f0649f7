"""What `harness init grading` writes."""

from pathlib import Path

from harness.protocols.drafts import Draft, InitOptions, ModelDraft, usd_cap_line
from harness.protocols.grading import scifact
from harness.protocols.grading.design import family_of
from harness.protocols.grading.record_files import read_record_file
from harness.server.backends import DEFAULT_PAIR, ENTAILMENT_MODEL
from recompute.errors import InputError
from recompute.format.settings import toml_value

STARTER = "records.csv"
# At about 2.7 characters a token, which abstracts full of numbers come down to, these fit the models' limits.
_ENTAILMENT_CHARACTERS = {ENTAILMENT_MODEL: 4000, "facebook/bart-large-mnli": 2700}
_LOCAL_CHARACTERS, _HOSTED_CHARACTERS = 4000, 80_000

_DECLARATION = """\
title = {title}
methods = ["grading"]
limits = ["The controls are built by code. Read some: a control can stay true."]

[grading]
wanted_lower_bound = 0.9  # the output says how many records this needs

[sample]
sources = {sources}  # files beside this one, files under data/ (not published), or "scifact"
seed = 1
records = 40  # drawn at random; each gets a direction, number or wrong-paper control
max_characters = {max_characters}  # claim, quote and paper together; longer records are counted and left out

[sample.kinds]  # drawn first, by kind: a number, or "all"
time_point = "all"
number = "all"
population = "all"

[prompt]
question = "Claim: {{claim}}\\nDoes the paper support the claim as stated?"
threshold = 0.5  # a record holds when the probability of yes is above this
{by_model}
[run]
in_flight = {in_flight}
timeout_seconds = 300
token_cap = 2_000_000
{usd_cap}
# The graders. Use two or more, of different families.
{models}"""


def draft(options: InitOptions) -> Draft:
    models = options.models(*DEFAULT_PAIR)
    if len({model.pin for model in models}) < len(models):
        raise InputError("--model names one model twice. To use it twice, copy its table in study.toml and add a name.")
    sources, corpus, data = _sources(options)
    declaration = _DECLARATION.format(
        title=toml_value(f"{options.study}: supported records, graded with negative controls"),
        sources=toml_value(sources),
        max_characters=min(map(_max_characters, models)),
        by_model=_entailment_questions(models),
        in_flight=1 if any(model.is_local for model in models) else 4,
        usd_cap=usd_cap_line(models),
        models="\n".join(model.table(family_of(model.pin)) for model in models),
    )
    return Draft(declaration, corpus, data)


def _sources(options: InitOptions) -> tuple[list[str], dict[str, str | Path], dict[str, Path]]:
    if not options.items:
        return [STARTER], {STARTER: Path(__file__).with_name("starter.csv")}, {}
    sources: list[str] = []
    corpus: dict[str, str | Path] = {}
    data: dict[str, Path] = {}
    for given in options.items:
        name, _, folder = given.partition("=")
        if name.lower() == scifact.SCIFACT.name and (folder or not Path(given).is_dir()):
            data |= scifact.copies(Path(folder).expanduser()) if folder else {}
            sources.append(scifact.SCIFACT.name)
        elif Path(given).is_dir():
            data |= scifact.copies(Path(given))
            sources.append(scifact.SCIFACT.name)
        else:
            path = Path(given)
            if not list(read_record_file(path, given)):
                raise InputError(f"{path} holds no records.")
            suffix = "".join(path.suffixes[-2:]) if path.suffix == ".gz" else path.suffix
            sources.append(f"records{f'_{len(corpus) + 1}' if corpus else ''}{suffix}")
            corpus[sources[-1]] = path
    return list(dict.fromkeys(sources)), corpus, data


def _max_characters(model: ModelDraft) -> int:
    return _ENTAILMENT_CHARACTERS.get(model.pin, _LOCAL_CHARACTERS if model.is_local else _HOSTED_CHARACTERS)


def _entailment_questions(models: list[ModelDraft]) -> str:
    lines = [f'{toml_value(model.pin)} = "{{claim}}"\n' for model in models if model.pin in _ENTAILMENT_CHARACTERS]
    header = "\n[prompt.by_model]  # an entailment model takes the bare claim as its hypothesis\n"
    return header + "".join(lines) if lines else ""
