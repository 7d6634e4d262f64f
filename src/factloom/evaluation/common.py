"""What the scorers share: finding files, choosing extractors, sampling cases and taking means."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import TypeVar

from factloom.errors import Error
from factloom.settings import Settings

Item = TypeVar("Item")


def files_in(folder: Path) -> dict[str, Path]:
    """A gold folder's files, by their names in lower case."""
    return {path.name.lower(): path for path in sorted(folder.glob("*")) if path.is_file()}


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
    """At most `limit` of the cases, evenly spaced."""
    return [cases[index * len(cases) // limit] for index in range(limit)] if limit and limit < len(cases) else cases


def mean(numbers: Iterable[float | None], digits: int = 3) -> float | None:
    """The rounded mean of the numbers that are not None, or None if there are none."""
    given = [number for number in numbers if number is not None]
    return round(fmean(given), digits) if given else None
