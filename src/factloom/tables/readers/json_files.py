"""JSON: finds the records in it, and streams them."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from factloom.errors import Error
from factloom.tables.matching import listed
from factloom.tables.raw import RawTable
from factloom.tables.readers.job import Job
from factloom.tables.readers.json_lines import read_json_lines
from factloom.tables.readers.json_stream import JsonStream
from factloom.tables.readers.records import KeyPath, Record, record_table
from factloom.tables.readers.text import LONGEST_ROW, open_text

_MOST_PATHS = 10_000
_LISTS = ("data", "results", "items", "rows", "records", "features")


def read_json(job: Job, encoding: str, named_lines: bool) -> RawTable:
    """`named_lines` is whether the file's name or format says that it is JSON Lines."""
    given = job.options.record_path
    if given is None and _is_lines(job, encoding, named_lines):
        return read_json_lines(job, encoding)
    path = tuple(re.findall(r"[^./]+", re.sub(r"^\$|\[\*?\]", "", given or "")))
    notes: list[str] = []
    with open_text(job.path, encoding) as file:
        if given is None and (stream := JsonStream(file)).peek() == "{":
            path, notes = _find_records(stream)
    with open_text(job.path, encoding) as file:
        table = record_table(job, _all_records(JsonStream(file), path))
    table.notes += notes
    return table


def _is_lines(job: Job, encoding: str, named_lines: bool) -> bool:
    with open_text(job.path, encoding) as file:
        lines = filter(None, map(str.strip, iter(lambda: file.readline(LONGEST_ROW), "")))
        first = list(islice(lines, 3))
    if named_lines:
        return any(line.startswith("{") and line.endswith("}") for line in first)
    try:
        return len(first) > 1 and isinstance(json.loads(first[0]), dict)
    except ValueError:
        return False


def _all_records(stream: JsonStream, path: KeyPath) -> Iterator[Record]:
    is_found = False
    while stream.peek():
        for record in _records(stream, path):
            is_found = True
            yield record
    if path and not is_found:
        raise Error(f"It has no records at {'.'.join(path)!r}. Check the file, or give another record_path.")


def _records(stream: JsonStream, path: KeyPath) -> Iterator[Record]:
    """The records at a path, which goes through lists, and in which * stands for every key."""
    if not path:
        yield from stream.records() if stream.peek() == "[" else _transposed(stream.record())
    elif stream.peek() == "[":
        for _ in stream.items():
            yield from _records(stream, path)
    elif stream.peek() != "{":
        _skip(stream)
    else:
        for key in stream.members():
            if path[0] == "*":
                yield from (_keyed(key, record) for record in _records(stream, path[1:]))
            elif path[0] == key:
                yield from _records(stream, path[1:])
            else:
                _skip(stream)


def _keyed(key: str, record: Record) -> Record:
    values = record.value if isinstance(record.value, dict) else {"value": record.value}
    return Record(record.line, {"_key" if "key" in values else "key": key, **values})


def _transposed(record: Record) -> list[Record]:
    """One record, or the rows of a data frame that was written column by column."""
    if not isinstance(record.value, dict) or len(record.value) < 2:
        return [record]
    columns = [_as_list(column) for column in record.value.values()]
    if not all(columns) or len(set(map(len, columns))) > 1:
        return [record]
    return [Record(record.line, dict(zip(record.value, row, strict=True))) for row in zip(*columns, strict=True)]


def _as_list(column: object) -> list[object]:
    if isinstance(column, dict) and list(column) == [*map(str, range(len(column)))]:
        return list(column.values())
    return column if isinstance(column, list) else []


def _survey(stream: JsonStream, path: KeyPath, found: Counter[tuple[KeyPath, str]]) -> None:
    """Counts what each path holds: records in a list, or other values."""
    if stream.peek() == "{":
        for key in stream.members():
            if len(found) < _MOST_PATHS or not path:
                _survey(stream, (*path, key), found)
            else:
                _skip(stream)
    elif stream.peek() == "[":
        found[path, "[]"] += 1
        found.update((path, type(record.value).__name__) for record in stream.records())
    else:
        stream.record()
        found[path, "value"] += 1


def _skip(stream: JsonStream) -> None:
    """Passes over the next value, which may be too large to read whole."""
    _survey(stream, (), Counter())


def _find_records(stream: JsonStream) -> tuple[KeyPath, list[str]]:
    """The longest list of objects, or else objects that are filed under their keys."""
    found: Counter[tuple[KeyPath, str]] = Counter()
    _survey(stream, (), found)
    paths = list(dict.fromkeys(path for path, _ in found))
    if stream.peek() or not paths:
        return (), []
    wrapper, keys = _filed_records(paths)
    lists = [entry for entry in found if entry[1] in ("dict", "list")]
    if lists and max(map(found.__getitem__, lists)) >= keys:
        best, _ = max(lists, key=lambda entry: (found[entry], entry[1] == "dict"))
        others = list(dict.fromkeys(".".join(path[: len(best)]) for path in paths if path != best))
        note = f"The rows are those under {'.'.join(best)!r}. Left out: {listed(others)}. For others, give record_path."
        return best, [note] if others else []
    if not keys and (envelope := [path for path, kind in found if kind == "[]" and path[-1] in _LISTS]):
        return envelope[0], []
    return ((*wrapper, "*") if keys else wrapper), []


def _filed_records(paths: list[KeyPath]) -> tuple[KeyPath, int]:
    """The object that wraps everything, and how many like objects it holds under their keys, if it does."""
    depth = 0
    while all(len(path) > depth + 1 and path[depth] == paths[0][depth] for path in paths):
        depth += 1
    inner = [path[depth + 1 :] for path in paths[:1000]]
    is_keyed = all(inner) and len(set(inner)) <= len(inner) / 1.5 and ("0",) not in inner
    return paths[0][:depth], len({path[depth] for path in paths}) if is_keyed else 0
