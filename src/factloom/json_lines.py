"""Reading a user's JSON Lines file into checked lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from factloom.decoding import unicode_text
from factloom.errors import Error

Line = TypeVar("Line", bound=BaseModel)


def read_lines(path: Path, shape: type[Line], example: str) -> Iterator[tuple[int, Line]]:
    """The numbered lines of a JSON Lines file."""
    try:
        text = unicode_text(path.read_bytes())
    except OSError as error:
        raise Error(f"{path} cannot be read: {error.strerror}. Check its path and permissions.") from error
    except Error as error:
        raise Error(f"{path}: {error}") from None
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            if line.strip():
                yield number, shape.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            where = "".join(f"[{part}]" if isinstance(part, int) else f", {part}" for part in problem["loc"])
            raise Error(f"{path}, line {number}{where}: {problem['msg']}. A line looks like {example}") from None
