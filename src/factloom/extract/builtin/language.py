"""Whether a text is English. Names count for nothing, since English texts are full of foreign ones."""

import regex

from factloom.extract.builtin.english import is_known
from factloom.facts.evidence.tokens import word_set

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LATIN = regex.compile(r"\p{Latin}")
_BREAK = regex.compile(r"[.!?。\n]")
_ONLY_ENGLISH = word_set("the and with which that from this were has have are been its by at who whose they she it")
_NEVER_ENGLISH = word_set(
    "und ist nach wird wurde ein eine einen das dem mit im auf für zu sich nicht hat die est une les dans sur pour "
    "avec par au aux qui que es una los las por para con fue su se en un è che nel della di il em uma não com os "
    "het een naar op zijn och är på att av til og er jest się na nie w z je ve bir ja yang dan"
)
_SAMPLES, _SAMPLE_LENGTH = 50, 1000
_LEAST_ENGLISH_SHARE = 0.2


def is_foreign(sentence: str) -> bool:
    words = _WORD.findall(sentence)
    if words and not _LATIN.search(sentence):
        return True
    english = foreign = 0.0
    for word in words:
        if word.lower() in _ONLY_ENGLISH:
            english += 2
        elif word[0].isupper():
            continue
        elif word in _NEVER_ENGLISH or not word.isascii():
            # Chinese and Thai put no spaces between words.
            foreign += 1 if _LATIN.search(word) else max(1, len(word) / 4)
        elif is_known(word):
            english += 1
        else:
            foreign += 0.5
    return foreign > 1.5 * english and foreign > 1


def refusal_of(text: str) -> str | None:
    if not is_mostly_foreign(text):
        return None
    return (
        "The built-in extractor reads only English, and this text is in another language. "
        "To read it with a language model, set FACTLOOM_LLM_MODEL and FACTLOOM_LLM_URL."
    )


def is_mostly_foreign(text: str) -> bool:
    """Judged on samples from all through the text, so that a long one takes no longer."""
    step = max(_SAMPLE_LENGTH, len(text) // _SAMPLES)
    samples = (text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step))
    english = foreign = 0
    for sentence in (piece for sample in samples for piece in _BREAK.split(sample)):
        if is_foreign(sentence):
            foreign += len(sentence)
        elif any(word.islower() and is_known(word) for word in _WORD.findall(sentence)):
            english += len(sentence)
    return english < _LEAST_ENGLISH_SHARE * (english + foreign)
