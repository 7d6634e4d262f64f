"""JSON Lines, parsed by DuckDB. A broken line is refused, and the rest load."""

import json
from pathlib import Path

from factloom.errors import Error
from factloom.tables.raw import NO_REFUSALS, RawTable
from factloom.tables.readers.job import Job
from factloom.tables.readers.records import NOT_A_RECORD, KeyPath, flat_table, leaves_of, refuse_width
from factloom.tables.readers.spool import scratch_csv
from factloom.tables.readers.text import open_text, read_lines
from factloom.tables.sql import file_literal, literal, literals

_UNUSED = "\x1f"
_IS_RECORD = r"regexp_matches(text, '^\s*\{') AND json_valid(text)"
# DuckDB reads a fraction as a double, so a long one is put in quotes first.
_LONG_NUMBER = r"""([^\\]"\s*:\s*)(-?\d[\d.]{16,}(?:[eE][-+]?\d+)?)(\s*[,}])"""
_EXACT = rf"""CASE WHEN regexp_matches(text, ':\s*-?[\d.]{{17}}')
    THEN regexp_replace(text, {literal(_LONG_NUMBER)}, '\1"\2"\3', 'g') ELSE text END"""


def read_json_lines(job: Job, encoding: str) -> RawTable:
    with open_text(job.path, encoding) as file, scratch_csv(job.scratch, _UNUSED) as copy:
        while text := read_lines(file, 1 << 16):
            # Each line gains a space, so that empty ones count too.
            copy.add_lines(" " + text.removesuffix("\n").replace(_UNUSED, "\x1e").replace("\n", "\n ") + "\n")
        scan = copy.scan({"text": "VARCHAR"}, quote="")
    lines = f"(SELECT ordinality AS line, text FROM {scan} WITH ORDINALITY)"
    paths, is_sound = _survey(job, lines)
    if not paths:
        raise Error("None of its lines is a JSON object with values. Each line should be one, or give another format.")
    target = Path(copy.file.name).with_suffix(".parquet")
    _extract(job, lines if is_sound else f"{lines} WHERE {_IS_RECORD}", paths, target)
    stored = f"read_parquet({file_literal(target)}, hive_partitioning=false)"
    reason = f"if(json_valid(text), {literal(NOT_A_RECORD)}, 'it is not valid JSON')"
    refused = f"""(SELECT line, {reason} AS reason, [text[2:]] AS cells FROM {lines}
        WHERE regexp_matches(text, '\\S') AND NOT ({_IS_RECORD}))"""
    return flat_table(job, stored, paths, NO_REFUSALS if is_sound else refused)


def _survey(job: Job, lines: str) -> tuple[list[KeyPath], bool]:
    """The paths to values, as they first come, and whether every line is a record."""
    # The keys of a flat record are much quicker to get than its structure.
    shape = "CASE WHEN text LIKE '%{%{%' THEN hash(json_structure(text)) ELSE hash(json_keys(text)) END"
    shapes = job.connection.execute(
        f"""SELECT CASE WHEN shape IS NOT NULL THEN json_structure(any_value(text)) END
        FROM (SELECT *, CASE WHEN {_IS_RECORD} THEN {shape} END AS shape FROM {lines})
        GROUP BY shape ORDER BY min(line)"""
    )
    is_sound = True
    paths: dict[KeyPath, None] = {}
    while batch := shapes.fetchmany(1000):
        for (structure,) in batch:
            is_sound &= structure is not None
            # The structure of an empty record is the text "JSON".
            if isinstance(record := json.loads(structure or "{}"), dict):
                paths |= {path: None for path, _ in leaves_of(record)}
        refuse_width(len(paths))
    return list(paths), is_sound


def _extract(job: Job, lines: str, paths: list[KeyPath], target: Path) -> None:
    pointers = literals("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path) for path in paths)
    cells = ", ".join(f"cells[{at + 1}] AS c{at}" for at in range(len(paths)))
    kept = ", ".join(f"if(c{at} IN ('', '{{}}'), NULL, c{at}) AS c{at}" for at in range(len(paths)))
    parsed = f"SELECT line, json_extract_string({_EXACT}, [{pointers}]) AS cells FROM {lines}"
    job.connection.execute(
        f"""COPY (SELECT line, {kept} FROM (SELECT line, {cells} FROM ({parsed}))) TO {literal(str(target.absolute()))}
        (FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0)"""
    )
