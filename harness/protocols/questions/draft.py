"""The files of a new questions study."""

from pathlib import Path
from string import Template

from harness.protocols.drafts import Draft, InitOptions, ModelDraft, source_path, usd_cap_line
from harness.protocols.questions.design import FORMS, JUDGE_QUESTION
from harness.protocols.questions.items import read_items
from harness.providers.apis import APIS
from recompute.errors import InputError
from recompute.format.settings import toml_value

HERE = Path(__file__).parent
STARTER = HERE / "starter.csv"
USUAL_API = "openai-chat"


def draft(options: InitOptions) -> Draft:
    if not options.model_names:
        raise InputError(
            "Name each model to ask, as in --model anthropic:NAME or --model NAME@http://127.0.0.1:8080/v1"
        )
    models = [options.model(name, USUAL_API) for name in options.model_names]
    if native := [model for model in models if APIS[model.api].is_native]:
        raise InputError(
            f"{native[0].pin} would be asked through {native[0].api}, which writes no text. "
            f"Give --api {USUAL_API}, or another that does, and --base-url."
        )
    judges = [options.model(options.judge, USUAL_API)] if options.judge else []
    paths = [Path(file).expanduser() for file in options.items] or [STARTER]
    if len(files := {source_path(path): path for path in paths}) < len(paths):
        raise InputError("Two of the files have the same name. Rename one.")
    read_items(paths, "|")
    pins = [model.pin for model in models]
    declaration = Template((HERE / "template.toml").read_text(encoding="utf-8")).substitute(
        title=toml_value(f"How often are {', '.join(pins)} right?"),
        limits=toml_value(
            ["These model versions, this prompt and this rule, at the time of the run."]
            + ([] if options.items else ["The questions and their answers are model-written."])
        ),
        files=toml_value(list(files)),
        usd_cap=usd_cap_line(models + judges),
        models="\n".join(_model_lines(model, pins, place) for place, model in enumerate(models)),
        judge="".join(map(_judge_lines, judges)),
    )
    return Draft(declaration, files)


def _model_lines(model: ModelDraft, pins: list[str], place: int) -> str:
    name = f"name = {toml_value(f'{model.pin}_{place + 1}')}\n" if pins.count(model.pin) > 1 else ""
    return f"{model.table()}{name}max_output_tokens = 1024  # reasoning included\n"


def _judge_lines(judge: ModelDraft) -> str:
    return (
        judge.table(header="\n[judge]")
        + '# probability = "logprobs"  # one token, in place of a probability that the judge writes out\n'
        * APIS[judge.api].has_logprobs
        + f"question = {toml_value(JUDGE_QUESTION)}\n"
        "planted_items = 100  # each gets one right and one wrong answer, hidden among the replies\n"
        f"forms = {toml_value(FORMS)}  # make these look like the models' replies\n"
    )
