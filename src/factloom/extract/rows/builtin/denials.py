"""Whether the words just before a value take it back."""

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, lemmas

_DENIAL = regex.compile(r"(?i)\b(?:no|not(?! only| far)|non|never|without|cannot|neither|nor|\w+n['’]t)\b(?: longer)?")
_HEDGE = regex.compile(r"\b(?:may|might|could|(?i:perhaps|possibly|maybe))\b")
_CLAUSE_BREAK = regex.compile(r"(?i)[.,;:]\s|\b(?:but|and|with|though|although|while|which|that|it)\b")
_REACH = 4


def is_denied(before: str, directly: bool = False) -> bool:
    """`directly` allows only a verb between: "does not sell tea" denies the tea, and "no cheap green tea" does not."""
    between = _after(_DENIAL, before)
    if between is None or not directly:
        return between is not None
    content = [word for word in between if word not in FUNCTION_WORDS]
    return not content or (len(content) == 1 and "VERB" in lemmas(content[0]))


def is_hedged(before: str) -> bool:
    return _after(_HEDGE, before) is not None


def _after(cue: regex.Pattern[str], before: str) -> list[str] | None:
    """The words that follow the last cue, if that is near and in the same clause."""
    *earlier, rest = cue.split(_CLAUSE_BREAK.split(before[-80:])[-1])
    between: list[str] = regex.findall(r"\w+", rest.lower())
    return between if earlier and len(between) < _REACH else None
