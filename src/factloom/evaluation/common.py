"""What the scorers share: choosing extractors, sampling cases, and reading a file of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from charset_normalizer import from_bytes
from pydantic import BaseModel, ValidationError

from factloom.errors import Error
from factloom.settings import Settings

Item = TypeVar("Item")
Line = TypeVar("Line", bound=BaseModel)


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


def read_lines(path: Path, shape: type[Line], example: str) -> Iterator[tuple[int, Line]]:
    """The numbered lines of a JSON Lines file."""
    try:
        text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16"], threshold=1).best()
    except OSError as error:
        raise Error(f"{path} cannot be read: {error.strerror}. Check its permissions.") from error
    if text is None:
        raise Error(f"{path} is not Unicode text. Save it as UTF-8.")
    for number, line in enumerate(str(text).split("\n"), start=1):
        try:
            if line.strip():
                yield number, shape.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            where = "".join(f"[{part}]" if isinstance(part, int) else f", {part}" for part in problem["loc"])
            raise Error(f"{path}, line {number}{where}: {problem['msg']}. A line looks like {example}") from None
