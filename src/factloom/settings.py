"""Settings, from factloom.toml, FACTLOOM_* variables and arguments. The later ones win."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import unquote, urlsplit

from platformdirs import user_cache_path
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    SecretStr,
    ValidationError,
    WebsocketUrl,
    field_validator,
)

from factloom.errors import Error, did_you_mean
from factloom.files import replacing

Share = Annotated[float, Field(ge=0, le=1)]
# Timers and drivers overflow on more than these.
Seconds = Annotated[float, Field(gt=0, le=1e6)]
Pause = Annotated[float, Field(ge=0, le=1e6)]
Count = Annotated[int, Field(gt=0, lt=2**31)]
BaseIri = Annotated[str, Field(pattern=r'^[A-Za-z][A-Za-z0-9+.-]*:([^\s<>"{}|\\^`#%\[\]]*[/:#])?$')]
CassandraUrl = Annotated[str, Field(pattern=r"^cassandra://[^@]*$")]

STORE_URLS = ("record_url", "rows_url", "graph_url", "qdrant_url", "cypher_url", "pulsar_url")
_ROLES = ("llm", "planner", "wording")
# None of these names a path, a URL or a key, or lifts a limit. A workspace gives llm_prompt as the template itself.
CHOOSABLE = (
    *("min_confidence", "extractor", "chunk_size", "planner", "llm_prompt", "llm_reply_tokens"),
    *("select_top_k", "select_threshold", "select_budget"),
    *(f"{role}_{part}" for role in _ROLES for part in ("model", "endpoint")),
)


class Endpoint(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    url: str
    key: SecretStr | None = None


def _cypher_url(url: SecretStr) -> SecretStr:
    if not re.match(r"((bolt|neo4j|memgraph)(\+s)?|falkors?|rediss?)://[^/]", url.get_secret_value()):
        raise ValueError("it must start with bolt://, neo4j://, memgraph:// or falkor://, or their forms for TLS")
    return url


CypherUrl = Annotated[SecretStr, AfterValidator(_cypher_url)]


class CypherStore(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    url: CypherUrl
    user: str | None = None
    password: SecretStr | None = None
    database: str | None = None
    ca_file: Path | None = None

    def credentials(self) -> tuple[str | None, str | None]:
        url = urlsplit(self.url.get_secret_value())
        password = self.password.get_secret_value() if self.password else unquote(url.password or "")
        return self.user or unquote(url.username or "") or None, password or None


@dataclass(frozen=True)
class Configuration:
    values: dict[str, Any]
    chosen: list[str]
    """The settings that the workspace has chosen. The others have the operator's values."""
    endpoints: list[str]
    """The names that llm_endpoint, planner_endpoint and wording_endpoint can take."""


class Settings(BaseModel):
    """Each setting is described in docs/settings.md."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    base_iri: BaseIri = "urn:factloom:"
    min_confidence: Share = 0.7
    language: str = "en"

    extractor: Literal["builtin", "llm"] | None = None
    chunk_size: Annotated[int, Field(ge=20)] = 2000
    reader_model: str = "google/flan-t5-base"
    threads: Count | None = None

    llm_model: str | None = None
    llm_url: str | None = None
    llm_key: SecretStr | None = None
    llm_prompt: Path | None = None
    llm_concurrency: Count = 4
    llm_timeout: Seconds = 120
    llm_retries: Annotated[int, Field(ge=0)] = 4
    llm_reply_tokens: Count = 8192

    planner: Literal["builtin", "llm"] | None = None
    planner_model: str | None = None
    planner_url: str | None = None
    planner_key: SecretStr | None = None
    wording_model: str | None = None
    wording_url: str | None = None
    wording_key: SecretStr | None = None

    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    embedding_url: str | None = None
    embedding_key: SecretStr | None = None
    search_embeddings: bool = True
    search_rows: Count = 1000

    select_top_k: Count = 10
    select_threshold: Share = 0.6
    select_budget: Count = 40

    query_timeout: Seconds = 30
    query_memory_mb: Annotated[int, Field(ge=512, lt=2**31)] = 4096
    query_processes: Count = 4
    query_rows: Count = 100_000
    lock_timeout: Annotated[float, Field(ge=0)] = 10
    load_memory_mb: Annotated[int, Field(ge=256, lt=2**31)] = 1024
    max_file_mb: PositiveFloat = 500
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("factloom"))

    qdrant_url: Annotated[str, Field(pattern=r"^(https?|file)://")] | None = None
    qdrant_key: SecretStr | None = None
    qdrant_ca_file: Path | None = None
    record_url: SecretStr | None = None
    record_connections: Annotated[int, Field(ge=4)] = 16

    rows_url: CassandraUrl | None = None
    graph_url: CassandraUrl | None = None
    graph_cache_mb: Annotated[int, Field(ge=0)] = 32
    cassandra_user: str | None = None
    cassandra_password: SecretStr | None = None
    cassandra_tls: bool = False
    cassandra_ca_file: Path | None = None
    cassandra_datacenter: str = ""
    cassandra_replication: Count | None = None
    cassandra_consistency: Literal["LOCAL_QUORUM", "QUORUM", "EACH_QUORUM", "ALL"] = "LOCAL_QUORUM"
    cassandra_timeout: Seconds = 20

    cypher_url: CypherUrl | None = None
    cypher_stores: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], CypherStore] = {}
    cypher_weights: dict[str, Annotated[float, Field(ge=0, le=1e9)]] = {}

    pulsar_url: Annotated[str, Field(pattern=r"^pulsar(\+ssl)?://[^@/\s]+/?$")] | None = None
    pulsar_namespace: Annotated[str, Field(pattern=r"^[\w.=:-]+/[\w.=:-]+$")] = "public/default"
    pulsar_token: SecretStr | None = None
    pulsar_ca_file: Path | None = None
    pulsar_timeout: Count = 10
    worker_attempts: Count = 5

    endpoints: dict[str, Endpoint] = {}
    rate_limit: PositiveFloat = 200
    max_request_mb: Annotated[float, Field(gt=0, le=1e9)] = 64
    max_upload_mb: PositiveFloat = 10_000
    open_collections: Count = 32
    leave_seconds: Pause = 0
    drain_seconds: Pause = 30
    audit_days: Annotated[float, Field(gt=0, le=36_500)] = 90
    gateway_url: WebsocketUrl | None = None

    @field_validator(*STORE_URLS, mode="before")
    @classmethod
    def _switched_off(cls, url: object) -> object:
        return url or None

    def named_stores(self) -> dict[str, CypherStore]:
        stores = ({"default": CypherStore(url=self.cypher_url)} if self.cypher_url else {}) | self.cypher_stores
        if "embedded" in stores:
            raise Error('"embedded" is the built-in graph. Give the store in cypher_stores another name.')
        if unknown := self.cypher_weights.keys() - {*stores, "embedded"}:
            raise Error(f"cypher_weights names {min(unknown)!r}, which is not in cypher_stores.")
        return stores


def variable_settings() -> dict[str, str]:
    return {name: value for name in Settings.model_fields if (value := os.getenv(f"FACTLOOM_{name.upper()}"))}


def load_settings(
    home: Path, collection: str, arguments: Mapping[str, Any], chosen: Mapping[str, Any] = {}, served: bool = False
) -> Settings:
    """Read a collection's settings.

    What a workspace has `chosen` wins over the file and the variables, and over the arguments of a server.
    """
    path = home / "factloom.toml"
    stored = _file_settings(path, collection)
    variables = variable_settings()
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        settings = Settings.model_validate(stored | variables | given)
        if not chosen:
            return settings
        given = {} if served else given
        return Settings.model_validate(dict(settings) | _spelt_out(chosen, settings, home) | given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        origins = {"the arguments": given, "the workspace's settings": chosen, f"FACTLOOM_{name.upper()}": variables}
        origin = next((origin for origin, names in origins.items() if name in names), str(path))
        if problem["type"] == "extra_forbidden":
            raise Error(f"{name!r} in {origin} is not a setting.{did_you_mean(name, Settings.model_fields)}") from None
        raise Error(f"The setting {name} in {origin} is not valid: {problem['msg']}.") from None


def _file_settings(path: Path, collection: str) -> dict[str, Any]:
    """Those at the top of the file, overridden by those under [collections.NAME]."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
        settings.update(settings.pop("collections", {}).get(collection, {}))
    except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise Error(f"{path} cannot be read: {error}. Settings are `name = value` lines.") from error
    if isinstance(settings.get("llm_prompt"), str):
        settings["llm_prompt"] = path.parent / settings["llm_prompt"]
    return settings


def check_choice(chosen: Mapping[str, Any], operators: Settings) -> None:
    """Refuse a workspace's choices if they are not its to make, or cannot work with the operator's settings."""
    for name, value in chosen.items():
        if name not in CHOOSABLE:
            raise Error(f"A workspace cannot choose {name!r}. It can choose: {', '.join(CHOOSABLE)}.")
        if name.endswith("_endpoint") and value not in (None, *operators.endpoints):
            known = ", ".join(operators.endpoints) or "none. Add some under [endpoints] in factloom.toml"
            raise Error(f"{name} must name one of the server's endpoints. It has: {known}.")
    if not isinstance(chosen.get("llm_prompt"), str | None):
        raise Error("llm_prompt must be the text of a template.")
    has_shared = operators.llm_model or operators.llm_url or chosen.get("llm_endpoint")
    for role in _ROLES:
        has_own = chosen.get(f"{role}_endpoint") or getattr(operators, f"{role}_url")
        if chosen.get(f"{role}_model") and not (has_shared or has_own):
            raise Error(f"{role}_model needs an endpoint. Choose one with {role}_endpoint.")
    llm_model = chosen.get("llm_model") or operators.llm_model
    planner_model = chosen.get("planner_model") or operators.planner_model or llm_model
    if (chosen.get("extractor") == "llm" and not llm_model) or (chosen.get("planner") == "llm" and not planner_model):
        raise Error('An extractor or planner "llm" needs a model. Name one in llm_model.')


def _spelt_out(chosen: Mapping[str, Any], operators: Settings, home: Path) -> dict[str, Any]:
    """An endpoint's name becomes its URL and key, and a prompt becomes a file."""
    values = dict(chosen)
    for role in _ROLES:
        name = values.pop(f"{role}_endpoint", None)
        if endpoint := operators.endpoints.get(name):
            values |= {f"{role}_url": endpoint.url, f"{role}_key": endpoint.key}
        elif name:  # The operator has withdrawn it. Its text must not go to another.
            values[f"{role}_model"] = None
        elif "llm_url" in values and not getattr(operators, f"{role}_url"):
            values[f"{role}_key"] = None  # It was meant for the operator's llm_url.
    if "llm_prompt" in values:
        template = values["llm_prompt"].encode(errors="replace")
        path = values["llm_prompt"] = home / "prompts" / f"{sha256(template).hexdigest()[:32]}.jinja"
        if not path.is_file():
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as file:
                file.write(template)
    return values
