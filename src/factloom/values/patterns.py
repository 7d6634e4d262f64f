"""XSD regular expressions, run with a time limit."""

from functools import lru_cache
from math import prod

import regex

from factloom.errors import Error

_SECONDS = 0.25
_MOST_REPEATS = 100_000
_REPEAT = regex.compile(r"(\))?\{0*+(\d{1,12})|(\))\+")
_NAME_START, _NAME = r"\p{L}_:", r"\p{L}\p{M}\p{Nd}._:\-·"
_ESCAPES = {
    r"\i": f"[{_NAME_START}]",
    r"\I": f"[^{_NAME_START}]",
    r"\c": f"[{_NAME}]",
    r"\C": f"[^{_NAME}]",
    r"\w": r"[^\p{P}\p{Z}\p{C}]",
    r"\W": r"[\p{P}\p{Z}\p{C}]",
    r"\s": r"[ \t\n\r]",
    r"\S": r"[^ \t\n\r]",
}
_PIECE = regex.compile(r"\\[pP]\{[\w-]{1,60}\}|\\.|-\[|.", regex.DOTALL)


class UnusablePattern(Error):
    """The pattern is malformed, or takes too long on a value."""


def matches(pattern: str, text: str) -> bool:
    """Whether the whole text matches."""
    try:
        return _compile(pattern).fullmatch(text, timeout=_SECONDS) is not None
    except TimeoutError:
        raise UnusablePattern(f"the pattern {pattern} takes too long; simplify it in the ontology") from None
    except (regex.error, RecursionError) as error:
        raise UnusablePattern(f"the pattern {pattern} is malformed ({error}); correct it in the ontology") from None


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> regex.Pattern[str]:
    if _repeats(pattern) > _MOST_REPEATS:
        raise regex.error(f"it repeats a part over {_MOST_REPEATS:,} times")
    pieces = _PIECE.findall(pattern)
    # XSD has no anchors, but authors who write both mean them as such.
    if pieces[:1] == ["^"]:
        pieces = pieces[1:-1] if pieces[-1] == "$" else pieces[1:]
    translated, depth = [], 0
    for piece in pieces:
        if piece == "-[" and depth:
            translated.append("]--[[")
        elif piece.endswith("[") and piece != r"\[":
            translated.append(piece + "[")
        elif piece == "]" and depth:
            translated.append("]" if translated[-1] in ("]]", "]") else "]]")
        elif piece in ("&|~" if depth else "^$"):
            translated.append("\\" + piece)
        else:
            translated.append(r"[^\n\r]" if piece == "." and not depth else _escape(piece))
        if piece in ("[", "-["):
            depth += 1
        elif piece == "]" and depth:
            depth -= 1
    return regex.compile("".join(translated), regex.VERSION1)


def _repeats(pattern: str) -> int:
    """At most how many copies of a part the library makes, since it writes out each repeat that is required."""
    counts = [(bool(found[1] or found[3]), int(found[2] or 1)) for found in _REPEAT.finditer(pattern)]
    of_groups = prod(count + 1 for is_group, count in counts if is_group)
    return of_groups * max((count for is_group, count in counts if not is_group), default=1)


def _escape(piece: str) -> str:
    return _ESCAPES.get(piece) or piece.replace("{Is", "{Block=")
