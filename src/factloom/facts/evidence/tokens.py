"""Words, as evidence compares them, and the forms that a name's words take in running text."""

import re
import unicodedata
from functools import lru_cache
from sys import intern

import regex

_UNSPACED = r"[\p{L}&&[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]]"
_KATAKANA = r"[\p{L}&&[\p{Katakana}ーｰﾞﾟ]]"
_SPACED = rf"[[\p{{L}}\p{{M}}\p{{Nd}}\p{{Nl}}]--{_UNSPACED}--{_KATAKANA}--\p{{Hangul}}]"
# One word: 1,200.5, U.S.A, doesn't, C++ and C#.
_WORD = r"@+(?:(?<!\d)[.．](?!\d)@(?!@)|(?<=\d)[.,]\d@*|['’]t(?!@))*(?:[+＋]{2}|[+#＋＃](?!@))?"
_ASCII_TOKEN = re.compile("(" + _WORD.replace("@", "[A-Za-z0-9]") + "|[&%$@])")
_TOKEN = regex.compile(
    rf"({_WORD.replace('@', _SPACED)}|{_UNSPACED}\p{{M}}*|{_KATAKANA}+|\p{{Hangul}}+|[&%@＆％＠\p{{Sc}}\p{{No}}]"
    r"|[\p{So}--[®™©]])",
    regex.VERSION1,
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ufe0f]")
_DROPPED = re.compile(r"(?<=[^\W\d])\.|[\u064b-\u0652\u0640]|(?<=i)\u0307")
_ENDING = re.compile(r"(?<=...)(?:ations?|at(?:e[ds]?|ing|ors?)|i(?:ng|ons?|e[sd])|[eo]rs?|e[ds]?|(?<!s)s|y)$")
_KOREAN_PARTICLES = re.compile(
    "(?:에서|에게|으로|부터|까지|처럼|보다|한테|께서|이?라고|이?라는|이?며|이?고|이?다|이?나|이?랑|입니다|이었다|였다|"
    "이에요|예요|[은는이가을를의에와과도로만인들께서써]){1,3}"
)
_RUSSIAN_ENDINGS = "а я у ю е ы и ом ем ой ей ою ым им ого его ому ую ая ий ый ь й ов ах ам ами".split()  # noqa: SIM905
_RUSSIAN_ENDING = re.compile("(?<=..)(?:[иы]й|ая|[аяьйоеыи])$")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


LEGAL_FORMS = word_set(
    "ltd limited inc incorporated llc llp plc corp corporation co company gmbh ag sa as asa ab oy bv nv spa srl pty"
)
FUNCTION_WORDS = word_set(
    """a about above according across after against all along also although among an and another any are around as
        at be because been before behind being below besides between both but by can despite did do does during each
        either every few following for from had has have he hence her here his however i if in inside instead into is
        it its later like many meanwhile more moreover most much my near neither next no nor not now of off on once one
        only onto or other our out outside over per several she since so some soon still such than that the their then
        there therefore these they this those though through throughout thus to today together too toward towards under
        unlike until up upon via was we were what when where whereas which while who whom whose will with within without
        yet you your"""
)


def cleaned(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def split(text: str) -> list[str]:
    """For a cleaned text: what comes before the first word, that word, what comes before the second, and so on."""
    parts: list[str] = (_ASCII_TOKEN if text.isascii() else _TOKEN).split(text)
    return parts


def words_of(text: str) -> list[str]:
    """The folded words of a cleaned text. In a script without spaces, each letter is a word."""
    if text.isascii() and (plain := text.rstrip(".").replace(", ", " ")).replace(" ", "").isalnum():
        return list(map(intern, plain.lower().split()))
    return list(map(_folded, (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)))


@lru_cache(maxsize=1 << 17)
def _folded(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()
    folded = _DROPPED.sub("", unicodedata.normalize("NFKC", word).casefold().replace("’", "'"))
    return "and" if folded == "&" else folded


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Enough to see that "operates", "operated" and "operator" are one word."""
    root = _ENDING.sub("", word, count=1)
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


@lru_cache(maxsize=4096)
def label_stems(label: str, small_words: bool = False) -> frozenset[str]:
    """The stems of the words that carry a property's meaning, or of all its words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cleaned(label))
    return frozenset(stem(word) for word in words_of(spaced) if small_words or word not in FUNCTION_WORDS)


def forms(word: str, first: bool, last: bool) -> tuple[str, ...]:
    """A word of a name, then its plural, its Russian cases, or the word with an Arabic or Hebrew particle."""
    letter = word[-1]
    if "а" <= letter <= "я" and len(word) > 2:
        root = _RUSSIAN_ENDING.sub("", word, count=1)
        return tuple(dict.fromkeys([word, *(root + ending for ending in _RUSSIAN_ENDINGS)]))
    if first and "א" <= letter <= "ת":
        return (word, *(joint + particle + word for joint in ("", "ו") for particle in "בלמהשכ"), "ו" + word)
    if first and "ء" <= letter <= "ي":
        attached = [word, "ب" + word, "ك" + word, "ل" + (word[1:] if word.startswith("ال") else word)]
        return tuple(joint + form for joint in ("", "و", "ف") for form in attached)
    if not last or len(word) < 3 or not "a" <= letter <= "z":
        return (word,)
    if letter == "y":
        return word, word + "s", word[:-1] + "ies"
    return (word, word + "s", word + "es") if letter in "sxzho" else (word, word + "s")


def without_particles(word: str) -> list[str]:
    """The nouns that a Korean word could be, once its particles are taken off."""
    cuts = range(max(1, len(word) - 8), len(word)) if "가" <= word[-1] <= "힣" else ()
    return [word[:cut] for cut in cuts if _KOREAN_PARTICLES.fullmatch(word, cut)]
