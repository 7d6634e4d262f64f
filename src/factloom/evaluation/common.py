"""What the scorers share: choosing extractors and sampling cases."""

from collections.abc import Sequence
from typing import TypeVar

from factloom.errors import Error
from factloom.settings import Settings

Item = TypeVar("Item")


def extractor_settings(extractors: Sequence[str], settings: Settings) -> dict[str, dict[str, object]]:
    """The settings for each extractor named. With none: the built-in one, and the language model if one is set."""
    chosen = {}
    for name in extractors or ["builtin", *(["llm"] if settings.llm_model else [])]:
        kind, _, model = name.partition(":")
        if kind not in ("builtin", "llm"):
            raise Error(f"There is no extractor {name!r}. Choose builtin, llm or llm:MODEL.")
        chosen[name] = settings.model_dump() | {"extractor": kind, "llm_model": model or settings.llm_model}
    return chosen


def spread(cases: Sequence[Item], limit: int | None) -> Sequence[Item]:
    return [cases[index * len(cases) // limit] for index in range(limit)] if limit and limit < len(cases) else cases
