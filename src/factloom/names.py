"""When two spellings are one name."""

import unicodedata
from functools import lru_cache

import regex

_PLAINER = str.maketrans("’‘`´“”„«»‐‑–—İ", "'" * 4 + '"' * 5 + "----I", "\u00ad\u200b\ufeff")
_INITIALS_GAP = regex.compile(r"(?<=\b\p{L}\.) (?=\p{L}\.)")
_ABBREVIATION_DOT = regex.compile(r"(?<=\p{L})\.(?=\p{L}\b|\s|$|,)|(?<=\d)\.$")
_SEPARATORS = regex.compile(r'(?:[\s_"]|,(?!\d)|(?<=\w)-(?=\w)|(?<= )-(?= ))+')
_WORD_JOINT = regex.compile(r"(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|[_\s-]+")


@lru_cache(maxsize=65536)
def name_key(name: str) -> str:
    """Equal for spellings that differ only in case, spacing, quotes, abbreviation dots or a leading "the".

    Symbols, digits and marks all count, so C, C++ and C# stay apart, and so do Hindi or Thai words.
    """
    if name.isascii() and name.replace(" ", "").isalnum():
        return " ".join(name.lower().split()).removeprefix("the ")
    folded = unicodedata.normalize("NFKC", name.translate(_PLAINER)).casefold().strip().replace(" & ", " and ")
    return _SEPARATORS.sub(" ", _ABBREVIATION_DOT.sub("", _INITIALS_GAP.sub("", folded))).strip().removeprefix("the ")


@lru_cache(maxsize=65536)
def words(identifier: str) -> str:
    """A term's name as lower-case words: homePort, home_port and "Home Port" all give "home port"."""
    return _WORD_JOINT.sub(" ", identifier).strip().casefold()
