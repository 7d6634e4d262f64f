"""Cuts a sentence into words, values and punctuation."""

from collections.abc import Collection, Iterator

import regex

from factloom.extract.builtin.english import tag_of
from factloom.values.dates import find_dates
from factloom.values.numbers import find_numbers

_TOKEN = regex.compile(
    r"""(?P<code> (?:https?://|www\.)[^\s<>()"]*[\w/] | [\w.+-]{1,64}+@\w[\w.-]*\w
                | \+\d(?:[\ ()./-]{0,2}\d){6,14} )
      | (?P<word> (?:\p{Lu}\.){1,6}(?!\p{Ll})
                | (?:Dr|Mr|Mrs|Ms|Prof|St|Mt|Jr|Sr|Inc|Ltd|Pvt|Pty|Co|Corp|Bros|No|vs)\.(?=.)
                | \w++(?:(?:[-/&.]|['’](?!s\b)|(?<=\d)[,:](?=\d))\w++)*+(?:\+\+|\#)? )
      | (?P<possessive> ['’‘]s\b | (?<=s)['’](?=\s\w) )
      | \S""",
    regex.VERBOSE,
)
_MEASURE = regex.compile(r"(?:-?\p{Ll}{1,9}(?:/\p{Ll}+)?)?")
_YEAR = regex.compile(r"1\d{3}|20\d\d")


def scan(sentence: str, declared: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """The text and tag of each, and the space before it. A capitalised word is tagged "?"."""
    known = {date.start: (date.end, "D") for date in find_dates(sentence)}
    for name in sorted(declared, key=len):
        spelling = rf"(?<![\w-]){regex.escape(name)}(?![\w+#]|-\w)"
        known |= {found.start(): (found.end(), "N") for found in regex.finditer(spelling, sentence, regex.IGNORECASE)}
    numbers = {number.start: number.end for number in find_numbers(sentence)}
    done = 0
    while match := _TOKEN.search(sentence, done):
        start, end, tag = match.start(), match.end(), _tag(match)
        if start in known:
            end, tag = known[start]
        elif start in numbers and not match["code"] and _is_number(sentence, start, numbers[start], end):
            end, tag = numbers[start], "Q"
        text = sentence[start:end]
        if tag in "DQ" and text.isdigit():
            tag = "Y" if _YEAR.fullmatch(text) else "Q"
        yield text, tag, " " if start > done else ""
        done = end


def _is_number(sentence: str, start: int, end: int, word_end: int) -> bool:
    written, rest = sentence[start:end], sentence[end:word_end]
    if written[0].isalpha():
        return (
            not rest and written.lower() != "one" and (written.islower() or not sentence[end + 1 : end + 2].isupper())
        )
    return bool(_MEASURE.fullmatch(rest)) and rest not in ("st", "nd", "rd", "th", "s")


def _tag(match: regex.Match[str]) -> str:
    text = match[0]
    if match["code"]:
        return "Z"
    if match["possessive"]:
        return "s"
    if not match["word"]:
        return text if text in ",:;()" else "."
    if text[0].isdigit():
        return "w" if regex.fullmatch(r"\d+\p{Ll}[\p{Ll}-]*", text) else "Z"
    if regex.search(r"(?<=^\p{Lu}\w+)-\p{Ll}+ed$", text):
        return "w"  # Oslo-based
    if regex.match(r"\p{Ll}{2,}-(?<!al-|el-)", text):
        return tag_of(text.lower())
    if text.islower():
        return tag_of(text)
    return "?" if any(map(str.isupper, text)) else "N"  # A script without capitals can only be a name here.
