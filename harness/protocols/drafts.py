"""What `harness init` is given, and the parts of study.toml that every protocol writes alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from harness.providers.addresses import is_loopback, is_same_host, url_problem
from harness.providers.apis import APIS
from harness.providers.models import KEY_ENV
from harness.server.backends import DEFAULT_URL, LOCAL_MODELS
from recompute.errors import InputError
from recompute.format.settings import toml_value

API_BY_HOST = {"api.openai.com": "openai-chat", "api.anthropic.com": "anthropic", "openrouter.ai": "openrouter-chat"}


@dataclass(frozen=True)
class Draft:
    declaration: str
    """The text of study.toml."""
    corpus: Mapping[str, str | Path] = field(default_factory=dict)
    """Further files of corpus/<study>/, by name: their text, or a file to copy."""
    data: Mapping[str, Path] = field(default_factory=dict)
    """Third-party files to copy into data/, which is outside the package."""


@dataclass(frozen=True)
class ModelDraft:
    pin: str
    api: str
    base_url: str
    key_env: str | None = None

    @property
    def is_local(self) -> bool:
        return is_loopback(self.base_url)

    def connection_lines(self) -> str:
        api = APIS[self.api]
        key_env = self.key_env or (api.key_env if is_same_host(self.base_url, api.base_url) else "")
        return (
            f"api = {toml_value(self.api)}\nbase_url = {toml_value(self.base_url)}\n"
            f'key_env = {toml_value(key_env)}  # the variable that holds the key; "" sends none\n'
        )

    def price_lines(self) -> str:
        if self.is_local:
            return "input_usd_per_million = 0\noutput_usd_per_million = 0\n"
        return "# input_usd_per_million = 0.0   # from the provider's price list\n# output_usd_per_million = 0.0\n"

    def table(self, family: str | None = None, *, header: str = "[[models]]") -> str:
        family_line = f"family = {toml_value(family)}\n" if family else ""
        return f"{header}\nmodel = {toml_value(self.pin)}\n{family_line}{self.connection_lines()}{self.price_lines()}"


@dataclass(frozen=True)
class InitOptions:
    study: str
    items: Sequence[str] = ()
    """Each `--items`, as typed. Its meaning is the protocol's."""
    model_names: Sequence[str] = ()
    api: str | None = None
    base_url: str | None = None
    judge: str | None = None
    key_env: str | None = None

    def models(self, *defaults: str) -> list[ModelDraft]:
        """Each `--model`, which may be written API:NAME or API:NAME@URL; without any, the protocol's local defaults."""
        drafts = [self.model(name) for name in self.model_names or defaults]
        if not self.model_names and not all(draft.is_local for draft in drafts):
            raise InputError("Name the model to pin with --model.")
        return drafts

    def model(self, name: str, usual_api: str = "systemone") -> ModelDraft:
        """`usual_api` is for a URL that is no known provider's."""
        if self.api is not None and self.api not in APIS:
            raise InputError(f"--api is {self.api}, but must be one of {', '.join(APIS)}.")
        if self.key_env and not re.fullmatch(KEY_ENV, self.key_env):
            raise InputError("--key-env must be the name of an environment variable, in capitals, and never the key.")
        name, *own_url = re.split(r"@(?=https?://)", name, maxsplit=1)
        url = own_url[0] if own_url else self.base_url
        if url is not None and (problem := url_problem(url)):
            raise InputError(f"{f'The URL of {name}' if own_url else '--base-url'} {problem}.")
        prefix, _, rest = name.partition(":")
        api, pin = (prefix, rest) if prefix in APIS and rest else (self.api, name)
        if url is not None:
            api = api or API_BY_HOST.get(urlsplit(url).hostname or "", usual_api)
            return ModelDraft(pin, api, url, None if own_url else self.key_env)
        if api is not None:
            return ModelDraft(pin, api, APIS[api].base_url, self.key_env)
        if pin not in LOCAL_MODELS:
            raise InputError(
                f"Say where {pin} is served, with --api ({', '.join(APIS)}) or --base-url. "
                f"The local models are {', '.join(LOCAL_MODELS)}."
            )
        return ModelDraft(pin, "systemone", DEFAULT_URL)


def source_path(file: Path) -> str:
    """Where a user's file is kept. Readers of a package refuse characters that a shell or a glob would act on."""
    return "sources/" + re.sub(r"[^\w.-]+|\.{2,}", "_", file.name)


def usd_cap_line(models: Sequence[ModelDraft]) -> str:
    """A dollar cap needs prices, which only the user knows for a hosted model."""
    if all(model.is_local or APIS[model.api].reports_cost for model in models):
        return "usd_cap = 5.0\n"
    return "# usd_cap = 5.0  # needs the prices\n"
