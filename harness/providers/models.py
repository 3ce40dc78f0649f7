"""A pinned model, the way to reach it, and the exact requests that it is sent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from harness.digests import canonical, digest
from harness.providers.addresses import is_same_host, url_problem
from harness.providers.api import Api, Options
from harness.providers.apis import APIS
from harness.providers.prices import PRICES, Prices, read_prices
from harness.providers.prompts import Prompt
from recompute.errors import InputError
from recompute.format.settings import Settings

GENERATION = ("max_output_tokens", "max_tokens_field", "probability", "top_logprobs", "system")
CONNECTION = ("api", "base_url", "key_env", *GENERATION, "extra")
IDENTITY = ("name", "model", "served_as", "family")
KEY_ENV = r"([A-Z_][A-Z0-9_]*)?"
LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
# OpenAI's newer models refuse max_tokens. Some servers that copy its API, such as Ollama, know no other name.
OPENAI_HOSTS = (".openai.com", ".azure.com")
# Each of these would change what is measured: the pin, one reply for one request, or fallbacks being off.
FORBIDDEN_EXTRAS = ("model", "models", "route", "stream", "n", "background")


@dataclass(frozen=True)
class Model:
    name: str
    """What the study's rows call it."""
    pin: str
    """What requests ask for and replies must name."""
    api: Api
    base_url: str
    key_env: str = ""
    prices: Prices = field(default_factory=Prices)
    options: Options = field(default_factory=Options)
    extra: Mapping[str, Any] = field(default_factory=dict)
    family: str | None = None
    served_as: tuple[str, ...] = ()
    """Other names that replies may give it."""

    def request(self, prompt: Prompt) -> "Request":
        fields = self.api.body(self.pin, prompt, self.options)
        body = canonical(_merged(fields, self.extra, self.name))
        return Request(self, prompt, body, digest(body))

    def is_served_by(self, served: str) -> bool:
        """True for the pin itself, a dated snapshot of it, or a name that is declared to be it."""
        snapshot = re.fullmatch(re.escape(self.pin) + r"(-\d{8}|-\d{4}-\d\d-\d\d)?", served)
        return snapshot is not None or served in self.served_as


@dataclass(frozen=True)
class Request:
    model: Model
    prompt: Prompt
    body: bytes
    digest: str


def read_models(declaration: Settings, edition: int) -> list[Model]:
    """The study's `[[models]]` tables."""
    tables = declaration.tables("models")
    models = [read_model(table.only(*IDENTITY, *CONNECTION, *PRICES), table, edition) for table in tables]
    names = [model.name for model in models]
    if not models:
        raise declaration.error("there is no [[models]] table.")
    if len(set(names)) < len(names):
        raise declaration.error(f"two [[models]] are called {max(names, key=names.count)}. Give each its own name.")
    return models


def read_model(identity: Settings, connection: Settings, edition: int) -> Model:
    """`identity` holds the pin and the prices, and `connection` the rest. They may be the same table."""
    api = APIS[connection.text("api", among=APIS)]
    pin = identity.text("model")
    if not pin.strip():
        raise identity.error("model is empty.")
    base_url = connection.text("base_url", api.base_url)
    if problem := url_problem(base_url):
        raise connection.error(f"base_url {problem}.")
    key_env = connection.text("key_env", api.key_env if is_same_host(base_url, api.base_url) else "")
    if not re.fullmatch(KEY_ENV, key_env):
        raise connection.error("key_env must be the name of an environment variable, in capitals, and never the key.")
    return Model(
        name=identity.text("name", pin),
        pin=pin,
        api=api,
        base_url=base_url.rstrip("/").removesuffix(api.path),
        key_env=key_env,
        prices=read_prices(identity, connection),
        options=_read_options(connection, api, base_url, edition),
        extra=_read_extra(connection.table("extra")),
        family=identity.text("family") if "family" in identity else None,
        served_as=tuple(identity.texts("served_as", [])),
    )


def _read_options(connection: Settings, api: Api, base_url: str, edition: int) -> Options:
    if api.is_native:
        for key in GENERATION:
            if key in connection:
                raise connection.error(f"{key} does not apply to {api.name}, which returns probabilities itself.")
    ways = ("stated", "logprobs") if api.has_logprobs else ("stated",)
    uses_logprobs = connection.text("probability", "stated", among=ways) == "logprobs"
    usual_limit = api.fewest_output_tokens if uses_logprobs and edition > 1 else Options.max_output_tokens
    has_new_field = edition == 1 or (urlsplit(base_url).hostname or "").endswith(OPENAI_HOSTS)
    return Options(
        max_output_tokens=connection.integer("max_output_tokens", usual_limit, least=1),
        uses_logprobs=uses_logprobs,
        system=connection.text("system") if "system" in connection else None,
        top_logprobs=connection.integer("top_logprobs", Options.top_logprobs, least=2, most=1000),
        limit_field=connection.text("max_tokens_field", LIMIT_FIELDS[has_new_field], among=LIMIT_FIELDS),
        has_bounds=edition > 1,
    )


def _read_extra(extra: Settings) -> Mapping[str, Any]:
    for key in FORBIDDEN_EXTRAS:
        if key in extra:
            raise extra.error(f"{key} cannot be set: a call is one request for one reply from the pinned model.")
    try:
        canonical(extra.values)
    except (TypeError, ValueError):
        raise extra.error("dates, inf and nan cannot be sent as JSON.") from None
    return extra.values


def _merged(fields: Mapping[str, Any], extra: Mapping[str, Any], model: str) -> dict[str, Any]:
    merged = dict(fields)
    for key, value in extra.items():
        if key not in fields:
            merged[key] = value
        elif isinstance(value, dict) and isinstance(fields[key], dict):
            merged[key] = _merged(fields[key], value, model)
        else:
            setting = "max_output_tokens" if key in LIMIT_FIELDS else key
            advice = f"Give {setting} beside extra, not in it." if setting in GENERATION else "Remove it."
            raise InputError(f"study.toml: the extra field {key} of {model} is one that the harness sets. {advice}")
    return merged
