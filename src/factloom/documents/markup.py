"""Markdown's inline marks, overwritten with spaces so that offsets hold."""

import re

_TAGS = "a|b|br|center|code|details|div|em|i|img|kbd|li|ol|p|small|span|strong|sub|summary|sup|table|td|th|tr|u|ul"
_TARGET = r"\((?:[^()\n]|\([^()\n]*\)){0,2000}+\)"
_ANY_MARK = re.compile(r"[*_`\[<\\⁰¹²³⁴-⁹]")
# A group holds what a reader sees; the rest of a match is markup. Every repeat ends at the next opening mark
# or at a bound, which keeps the search linear.
_MARK = re.compile(
    "|".join(
        [
            r"\\(?P<escaped>[\\`*_\[\]#|<>~.+-])(?<![\w:]\\\\)",
            r"(?<!`)(?P<ticks>`{1,3})(?P<code>[^`]++)(?P=ticks)",
            rf"!\[[^\[\]]*+\]{_TARGET}",
            rf"\[\^[^\[\]\s]++\]:?|\[(?:\d{{1,3}}(?:[,–-] ?\d{{1,3}})*+|citation needed|edit|note \d+)\](?:{_TARGET})?",
            rf"\[(?P<link>(?:[^\[\]]|\[[^\[\]]*+\])*+)\](?:{_TARGET}|\[[^\[\]\d]*+\])",
            r"(?<=[.,;:!?”])[⁰¹²³⁴-⁹]++",
            r"<(?P<address>(?:https?://|mailto:)[^<>\s]++)>",
            rf"</?(?:{_TAGS})(?:\s+[\w-]+=[^<>]*+|\s*/)?>|<!--[^<>]*+>",
            r"(?<![*A-Za-z0-9])(?P<stars>\*{1,3})(?P<starred>[^\s*][^*]*+"
            r"(?:(?<=\s)\*{1,2}[^\s*][^*]*+\*{1,2}[^*]*+){0,4}+)"
            r"(?<!\s)(?P=stars)(?![A-Za-z0-9])",
            r"(?<!\w)(?P<bars>_{1,3})(?P<barred>[^\s_](?:[^_]|(?<=[^\W_])_(?=[^\W_]))*+)(?<!\s)(?P=bars)(?!\w)",
        ]
    )
)
_VERBATIM = ("escaped", "code", "address")
_NESTING = ("link", "starred", "barred")


def without_marks(text: str, depth: int = 4) -> str:
    """One paragraph, of the same length, without emphasis, link targets, tags and citation marks."""
    if not depth or not _ANY_MARK.search(text):
        return text
    return _MARK.sub(lambda match: _blanked(match, depth), text)


def _blanked(match: re.Match[str], depth: int) -> str:
    for group in _VERBATIM + _NESTING:
        if seen := match[group]:
            seen = without_marks(seen, depth - 1) if group in _NESTING else seen
            return (" " * (match.start(group) - match.start()) + seen).ljust(len(match[0]))
    return " " * len(match[0])
