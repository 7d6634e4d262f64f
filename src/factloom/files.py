"""Writing a user's file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from factloom.errors import Error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    special = path.exists() and not path.is_file()
    draft = path if special else path.resolve().with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            yield file
        if not special:
            draft.replace(path.resolve())
    except OSError as error:
        raise Error(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        if not special:
            draft.unlink(missing_ok=True)
