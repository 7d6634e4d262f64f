"""The words by which a text and a term are compared."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import regex

from factloom.names import words

# Scripts without spaces are compared by character (Chinese) or by pair of characters.
_UNSPACED = r"\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"\p{{Han}}|[{_UNSPACED}]{{1,2}}|[[\p{{L}}\p{{M}}\d]--[\p{{Han}}{_UNSPACED}]]+", regex.V1)
_PAIR = regex.compile(rf"[{_UNSPACED}]{{2}}")
_YEAR = regex.compile(r"(?<![\d.,])(?:1\d|20)\d\d(?![.,]?\d)")
_NUMBER = regex.compile(r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|dozen|hundred|thousand)\b")
_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\p{Common}\p{Inherited}]")
_LONGEST_WORD = 40
_FUNCTION_WORDS = frozenset(
    """a about also an and are as at be been being both but by can could did do does for from had has have he her here
    him his how i if in into is it its may me my no nor not of on onto or our s shall she should so some such t
    than that the their them then there these they this those to too us very was we were what when where which
    while who whom whose why will with would you your""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Wording:
    """What a sentence offers to match."""

    common: list[str]
    capitalised: list[str]
    """Mostly parts of names, which say less about what is stated."""
    has_year: bool
    has_number: bool
    """A number other than a year."""

    @property
    def words(self) -> list[str]:
        return self.common + self.capitalised


def read_wording(sentence: str) -> Wording:
    text = unicodedata.normalize("NFKC", sentence)
    found = _split(text)
    # A capital tells nothing at the start of a sentence, or where every word has one.
    common = [word for word in found if not word[0].isupper()]
    return Wording(
        common=_meaningful([*found[:1], *common] if _meaningful(common) else found),
        capitalised=_meaningful([word for word in found if word[0].isupper()]),
        has_year=bool(_YEAR.search(text)),
        has_number=bool(_NUMBER.search(_YEAR.sub("", text.casefold()))),
    )


@lru_cache(maxsize=65536)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a term's name that carry its meaning: hasHomePort gives "home" and "port"."""
    found = _split(words(unicodedata.normalize("NFKC", name)))
    return tuple(dict.fromkeys([word for word in found if word not in _FUNCTION_WORDS] or found))


def is_latin(word: str) -> bool:
    return not _OTHER_SCRIPT.search(word)


def _meaningful(found: list[str]) -> list[str]:
    folded = dict.fromkeys(word.casefold() for word in found)
    return [word for word in folded if word not in _FUNCTION_WORDS and not word.isdigit()]


def _split(text: str) -> list[str]:
    found = _WORD.findall(text) + _PAIR.findall(text, overlapped=True)
    return [word for word in found if len(word) <= _LONGEST_WORD]
