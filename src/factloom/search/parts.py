"""An index is made of files of arrays. A file never changes, and is mapped into memory rather than read."""

import json
import mmap
import secrets
from collections.abc import Iterable, Mapping, Sequence
from hashlib import md5
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

Array = NDArray[Any]
SUFFIX = ".safetensors"
# Bounds the memory that writing a part takes, and the time that one merge does.
LARGEST_PART = 250_000

_TYPES = {"U8": "u1", "I8": "i1", "U32": "<u4", "I64": "<i8", "U64": "<u8", "F32": "<f4"}


def publish(path: Path, content: bytes) -> None:
    draft = path.with_name("draft")
    draft.write_bytes(content)
    draft.replace(path)


def write_part(folder: Path, arrays: Mapping[str, Array]) -> Path:
    path = folder / f"{secrets.token_hex(8)}{SUFFIX}"
    publish(path, save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))
    return path


def read_part(path: Path) -> dict[str, Array]:
    """Map a file's arrays into memory, where the library's own reader would copy them all.

    Raises OSError if the file is gone, and ValueError if it is damaged.
    """
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(content[:8], "little")
    data = np.frombuffer(content, np.uint8, offset=start)
    return {
        name: data[slice(*entry["data_offsets"])].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in json.loads(content[8:start]).items()
    }


def merge_count(sizes: Sequence[int], added: int) -> int:
    """How many parts, from the end, to merge with an addition. Sizes then fall by half, so parts stay few."""
    count = 0
    for size in reversed(sizes):
        if size > 2 * added or size + added > LARGEST_PART:
            break
        count, added = count + 1, added + size
    return count


def text_ids(texts: Iterable[str]) -> Array:
    """A number for each text. It is DuckDB's md5_number_upper, so a filter can name values without fetching them."""
    digests = b"".join([md5(text.encode(), usedforsecurity=False).digest()[:8] for text in texts])
    return np.frombuffer(digests, "<u8")


def locate(ordered: Array, wanted: Array) -> tuple[Array, Array]:
    """Which of the wanted numbers a sorted array holds, and the first place of each of those."""
    places = ordered.searchsorted(wanted)
    held = places < len(ordered)
    held[held] = ordered[places[held]] == wanted[held]
    return held, places[held]


def spans(starts: Array, ends: Array) -> Array:
    """Every number from each start up to its end."""
    lengths = ends - starts
    numbers: Array = np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)
    return numbers


def highest(scores: Array, count: int) -> Array:
    """The places of the highest scores, best first."""
    if len(scores) > 64 * count:
        # The maxima of short runs give a bound that few scores reach, at a fraction of the cost of partitioning all.
        peaks = scores[: len(scores) // 32 * 32].reshape(32, -1).max(axis=0)
        places = np.flatnonzero(scores >= np.partition(peaks, -count)[-count])
    else:
        places = np.arange(len(scores))
    if len(places) > count:
        places = places[np.argpartition(scores[places], -count)[-count:]]
    return places[np.argsort(scores[places])[::-1]]
