"""Files to tables. Each format has a reader; this picks it."""

from __future__ import annotations

import errno
import re
import secrets
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from factloom.decoding import marked_encoding
from factloom.errors import Error
from factloom.tables.mapping import Format, ReadOptions, checked_encoding
from factloom.tables.mending import without_reasons
from factloom.tables.raw import RawTable
from factloom.tables.readers.job import Job
from factloom.tables.readers.text import guess_encoding, open_bytes

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys((".csv", ".psv"), "csv"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".json", ".geojson"), "json"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "xlsx"),
    ".xml": "xml",
    ".parquet": "parquet",
}
TABLE_SUFFIXES = frozenset(_BY_SUFFIX)
# Inference reads a file several times. A larger one is parsed again each time, in place of being held.
_PARSED_ONCE_BYTES = 100_000_000

_BY_SIGNATURE: dict[bytes, Format] = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{]|\[\s*\]\s*\Z)')
_XML = re.compile(r"\s*<(?:[?!]|[\w:.-]+(?:\s[^<>]*)?>\s*<)")
_WEB_PAGE = re.compile(r"\s*<(?:!doctype html|html)\b", re.IGNORECASE)
_DECLARED = re.compile(r"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")


def is_table_name(name: str) -> bool:
    """Whether it ends in a table's suffix, gzipped or not."""
    return _unzipped(name).suffix.lower() in TABLE_SUFFIXES


def read_tables(path: Path, options: ReadOptions, connection: DuckDBPyConnection, scratch: Path) -> list[RawTable]:
    """A file's tables, which last as long as the folder `scratch`. An Error does not name the file."""
    from factloom.tables.readers.tidying import tidied

    try:
        job = Job(path, _unzipped(path.name).stem, options, connection, scratch)
        return [tidied(_held(without_reasons(raw), job), options, connection) for raw in _read(job)]
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise Error("There is no room to work on it. Free some disk space, and add it again.") from error
        raise Error(f"It cannot be read: {error.strerror or error}.") from error
    except (EOFError, zlib.error) as error:
        raise Error("It is gzipped, but damaged or cut short. Get the file again.") from error
    except RecursionError:
        raise Error("It is nested too deeply to be a table.") from None


def _held(raw: RawTable, job: Job) -> RawTable:
    if job.path.stat().st_size >= _PARSED_ONCE_BYTES:
        return raw
    name = f"raw_{secrets.token_hex(8)}"
    job.connection.execute(f"CREATE TEMP TABLE {name} AS FROM {raw.sql}")
    return replace(raw, sql=name)


def _unzipped(name: str) -> PurePath:
    path = PurePath(name)
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _read(job: Job) -> list[RawTable]:
    with open_bytes(job.path) as file:
        start = file.read(4096)
    signed = next((kind for signature, kind in _BY_SIGNATURE.items() if start.startswith(signature)), None)
    match job.options.format or signed:
        case "xlsx":
            from factloom.tables.readers.workbook import read_workbook

            return read_workbook(job)
        case "parquet":
            from factloom.tables.readers.parquet import read_parquet

            return [read_parquet(job)]
    return [_read_text(job, start)]


def _read_text(job: Job, start: bytes) -> RawTable:
    encoding = marked_encoding(start) or job.options.encoding
    text = start.decode(encoding or "utf-8", errors="replace")
    kind = job.options.format or _text_format(text, _BY_SUFFIX.get(_unzipped(job.path.name).suffix.lower()))
    if not encoding and (declared := _DECLARED.match(text)) and not declared[1].lower().startswith("utf"):
        encoding = checked_encoding(declared[1])
    with suppress(UnicodeError):
        return _read_as(kind, job, encoding or "utf-8")
    if encoding:
        raise Error(f"It holds binary data, or text that is not {encoding}. If it is text, give the option encoding.")
    guess = guess_encoding(job.path)
    try:
        table = _read_as(kind, job, guess)
    except UnicodeError:
        raise Error("Its encoding is not known. Save it as UTF-8, or give the option encoding.") from None
    table.note(f"It is not UTF-8, and was read as {guess}. If letters look wrong, give an encoding.")
    return table


def _text_format(text: str, named: Format | None) -> Format:
    if not text.strip() and len(text) < 1000:
        raise Error("It is empty.")
    if text.startswith("%PDF-") or "\0" in text.partition("\n")[0] or len(_CONTROL.findall(text)) > len(text) / 100:
        raise Error("It holds binary data, not a table that can be read. Save it as CSV or xlsx.")
    if _WEB_PAGE.match(text):
        raise Error("It is a web page, not a table. If it was downloaded, get the file again.")
    if _JSON.match(text):
        return "jsonl" if named == "jsonl" and text.lstrip()[0] == "{" else "json"
    if _XML.match(text):
        return "xml"
    return "csv" if named is None or named in ("xlsx", "parquet") else named


def _read_as(kind: Format, job: Job, encoding: str) -> RawTable:
    if kind in ("json", "jsonl"):
        from factloom.tables.readers.json_files import read_json

        return read_json(job, encoding, named_lines=kind == "jsonl")
    if kind == "xml":
        from factloom.tables.readers.xml_files import read_xml

        return read_xml(job, encoding)
    from factloom.tables.readers.delimited import read_delimited

    return read_delimited(job, encoding, "\t" if kind == "tsv" else ",")
