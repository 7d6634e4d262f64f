"""Booleans, durations, UUIDs, addresses and bytes."""

from factloom.tables.cells.reading import Reading
from factloom.tables.schema import FieldType
from factloom.tables.sql import let, literal, matches

UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_GROUPS = "[0-9a-f]{1,4}(?::[0-9a-f]{1,4})*"

_UNITS = {
    "w|weeks?": 604800 * 10**6,
    "d|days?": 86400 * 10**6,
    "h|hrs?|hours?": 3600 * 10**6,
    "m|mins?|minutes?": 60 * 10**6,
    "s|secs?|seconds?": 10**6,
    "ms": 1000,
    "us|µs": 1,
}
_AMOUNT = r"(\d{1,15}(?:\.\d{1,6})?)"


def _boolean(text: str) -> str:
    yes, no = "'true', 't', 'yes', 'y', '1', '1.0', 'on'", "'false', 'f', 'no', 'n', '0', '0.0', 'off'"
    return f"CASE WHEN lower({text}) IN ({yes}) THEN true WHEN lower({text}) IN ({no}) THEN false END"


def _duration(text: str) -> str:
    """ISO 8601 and clock times are rewritten in units, as in 1h30m."""
    iso = r"'^(-?)p((?:[\d.]+[wd])*)(?:t(.+))?$', '\1\2\3'"
    clock = r"'(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$', '\1h\2m\3s'"
    short = r"'(\d+):([0-5]\d)$', '\1h\2m'"
    in_units = f"regexp_replace(regexp_replace(regexp_replace(lower({text}), {iso}), {clock}), {short})"
    pattern = "^(-?)" + "".join(f"(?:{_AMOUNT} ?(?:{names}),? ?)?" for names in _UNITS) + "$"
    names = [f"u{number}" for number in range(len(_UNITS))]
    amounts = [f"TRY_CAST(d.{name} AS DECIMAL(21, 6))" for name in names]
    total = " + ".join(f"coalesce({a}, 0)::DECIMAL(38, 6) * {n}" for a, n in zip(amounts, _UNITS.values(), strict=True))
    length = f"to_microseconds(TRY_CAST(({total}) * if(d.sign = '-', -1, 1) AS BIGINT))"
    parts = f"regexp_extract({in_units}, {literal(pattern)}, {['sign', *names]})"
    return let("d", parts, f"CASE WHEN coalesce({', '.join(amounts)}) IS NOT NULL THEN {length} END")


def _uuid(text: str) -> str:
    bare = f"regexp_replace(lower({text}), '^urn:uuid:|^{{|}}$', '', 'g')"
    return f"CASE WHEN {matches(bare, UUID + '|[0-9a-f]{32}')} THEN TRY_CAST({bare} AS UUID) END"


def _inet(text: str) -> str:
    groups = "len(regexp_extract_all(a, '[^:]+'))"
    is_full, is_short = matches("a", _GROUPS), matches("a", f"(?:{_GROUPS})?::(?:{_GROUPS})?")
    is_valid = f"({is_full} AND {groups} = 8) OR ({is_short} AND {groups} < 8)"
    checked = let("a", f"regexp_replace(lower({text}), {literal(f':{IPV4}$')}, ':0:0')", is_valid)
    return f"CASE WHEN {matches(text, IPV4)} OR {checked} THEN lower({text}) END"


def _blob(text: str) -> str:
    is_hex = matches(text, r"(?:0x|\\x)(?:[0-9a-fA-F]{2})*")
    is_base64 = matches(text, "(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
    return (
        f"CASE WHEN {is_hex} THEN try(from_hex(substr({text}, 3))) WHEN {is_base64} THEN try(from_base64({text})) END"
    )


READINGS: dict[FieldType, Reading] = {
    "boolean": Reading("true or false", "true|false|True|False|TRUE|FALSE", _boolean),
    "duration": Reading("a duration such as PT1H30M, 1h30m or 01:30:00, with no months or years", None, _duration),
    "uuid": Reading("a UUID", UUID, _uuid),
    "inet": Reading("an IP address", IPV4, _inet),
    "blob": Reading("bytes, written as 0x and hexadecimal digits, or in base64", None, _blob),
}
