"""When two spellings are one name."""

import unicodedata
from functools import lru_cache

import regex

_QUOTES = str.maketrans("’‘`´“”„«»‐‑–", '\'\'\'\'"""""---')
_ABBREVIATION_DOT = regex.compile(r"(?<=\p{L})\.(?=\p{L}\b|\s|$|,)|(?<=\d)\.$")
_SEPARATORS = regex.compile(r'(?:[\s_"]|,(?!\d)|(?<=\w)-(?=\w))+')
_WORD_JOINT = regex.compile(r"(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|[_\s-]+")


@lru_cache(maxsize=65536)
def name_key(name: str) -> str:
    """Equal for spellings that differ only in case, spacing, quotes, abbreviation dots or a leading "the".

    Symbols, digits and marks all count, so C, C++ and C# stay apart, and so do Hindi or Thai words.
    """
    folded = unicodedata.normalize("NFKC", name.translate(_QUOTES)).casefold().strip()
    return _SEPARATORS.sub(" ", _ABBREVIATION_DOT.sub("", folded)).strip().removeprefix("the ")


@lru_cache(maxsize=65536)
def words(identifier: str) -> str:
    """A term's name as lower-case words: homePort, home_port and "Home Port" all give "home port"."""
    return _WORD_JOINT.sub(" ", identifier).strip().casefold()
