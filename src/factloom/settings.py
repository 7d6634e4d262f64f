"""Settings, from factloom.toml, FACTLOOM_* variables and arguments. The later ones win."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError

from factloom.errors import Error, did_you_mean

Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """Each setting is described in docs/settings.md."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    base_iri: Annotated[str, Field(pattern=r'^[A-Za-z][A-Za-z0-9+.-]*:([^\s<>"{}|\\^`#%\[\]]*[/:#])?$')] = (
        "urn:factloom:"
    )
    min_confidence: Share = 0.7
    language: str = "en"

    extractor: Literal["builtin", "llm"] | None = None
    chunk_size: Annotated[int, Field(ge=20)] = 2000
    reader_model: str = "google/flan-t5-base"
    threads: PositiveInt | None = None

    llm_model: str | None = None
    llm_url: str | None = None
    llm_key: SecretStr | None = None
    llm_prompt: Path | None = None
    llm_concurrency: PositiveInt = 4
    llm_timeout: PositiveFloat = 120
    llm_retries: Annotated[int, Field(ge=0)] = 4
    llm_reply_tokens: PositiveInt = 8192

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
    search_rows: PositiveInt = 1000

    select_top_k: PositiveInt = 10
    select_threshold: Share = 0.6
    select_budget: PositiveInt = 40

    query_timeout: PositiveFloat = 30
    query_memory_mb: Annotated[int, Field(ge=512)] = 4096
    query_rows: PositiveInt = 100_000
    lock_timeout: Annotated[float, Field(ge=0)] = 10
    load_memory_mb: Annotated[int, Field(ge=256)] = 1024
    max_file_mb: PositiveFloat = 500
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("factloom"))


def load_settings(home: Path, collection: str, arguments: dict[str, Any]) -> Settings:
    path = home / "factloom.toml"
    try:
        shared = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
        own = dict(shared.pop("collections", {}).get(collection, {}))
    except (ValueError, TypeError, AttributeError) as error:
        raise Error(f"{path} cannot be read: {error}. Settings are `name = value` lines.") from error
    stored = shared | own
    if isinstance(stored.get("llm_prompt"), str):
        stored["llm_prompt"] = home / stored["llm_prompt"]
    variables = {name: value for name in Settings.model_fields if (value := os.getenv(f"FACTLOOM_{name.upper()}"))}
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        return Settings.model_validate(stored | variables | given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        origin = "the arguments" if name in given else f"FACTLOOM_{name.upper()}" if name in variables else path
        if problem["type"] == "extra_forbidden":
            raise Error(f"{name!r} in {origin} is not a setting.{did_you_mean(name, Settings.model_fields)}") from None
        raise Error(f"The setting {name} in {origin} is not valid: {problem['msg']}.") from None
