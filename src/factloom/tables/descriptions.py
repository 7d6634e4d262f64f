"""The JSON files in which users describe their tables: schemas and mappings."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from factloom.errors import Error

T = TypeVar("T")


def read_description(path: Path, parse: Callable[[object], T], advice: str) -> T:
    """What `parse` makes of the file's JSON. Every Error names the file; `advice` follows when it is not JSON."""
    try:
        return parse(json.loads(path.read_bytes()))
    except OSError as error:
        raise Error(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise Error(f"{path} is not JSON: {error}. {advice}") from error
    except Error as error:
        raise Error(f"{path}: {error}") from None
