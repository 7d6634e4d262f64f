"""Results as JSON that fits an agent's context, and that says so when it has been cut."""

import json
from collections.abc import Mapping

from pydantic_core import to_jsonable_python

MOST_CHARACTERS = 24_000
_LONGEST_TEXT = 2000


def reply(result: Mapping[str, object], most_items: int) -> str:
    """Lists are cut to `most_items`, or to fewer if need be. A tuple is a row, and keeps its cells."""
    longest = _LONGEST_TEXT
    while True:
        cuts: dict[str, str] = {}
        kept = {name: _cut(value, name, most_items, longest, cuts) for name, value in result.items()}
        if cuts:
            kept["cut"] = f"{'; '.join(cuts.values())}. Narrow the request, or page through it, to see the rest."
        text = json.dumps(kept, ensure_ascii=False, separators=(",", ":"))
        if len(text) <= MOST_CHARACTERS:
            return text
        if most_items > 1:
            most_items //= 2
        elif longest > 100:
            longest //= 2
        else:
            return json.dumps({"cut": "Even one row is too large to show. Ask for fewer columns."})


def _cut(value: object, name: str, items: int, longest: int, cuts: dict[str, str]) -> object:
    if isinstance(value, Mapping):
        return {key: _cut(item, key, items, longest, cuts) for key, item in value.items()}
    if isinstance(value, list) and len(value) > items:
        cuts.setdefault(name, f"{name} shows {items:,} of {len(value):,}")
        value = value[:items]
    if isinstance(value, list | tuple):
        return [_cut(item, name, items, longest, cuts) for item in value]
    plain = to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="strings")
    if isinstance(plain, str) and len(plain) > longest:
        cuts[""] = f"texts that end in … show {longest:,} characters"
        return f"{plain[:longest]}…"
    return plain
