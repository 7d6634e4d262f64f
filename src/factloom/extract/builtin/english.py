"""What the extractor knows of English words."""

import gzip
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

import regex

# Each token of a sentence has a one-letter tag, so that grammar can be written as regular expressions over tags.
#   N name        D date         Y year          Q number       Z code, such as 09L/27R
#   t the         d a, an        k this, some    P pronoun      s 's           i its, his     j whose
#   b be          h have         m modal, do     n not          x adverb
#   o of          y by           p preposition   a and          c other conjunction    r which, who
#   v past form of a verb        g -ing form     z plural noun or "-s" verb            w any other word
#   , : ; ( ) stand for themselves, and . for all other punctuation
_CLOSED_CLASSES = {
    "t": "the",
    "d": "a an",
    "k": "this these those some any each every all both either neither another other others such many much more most "
    "few fewer several various no my our your their less same",
    "i": "its his her",
    "j": "whose",
    "P": "i we you he she it they me us him them itself himself herself themselves someone something anyone anything "
    "everyone everything nobody nothing none there here what how why",
    "b": "is are was were be been being am",
    "h": "has have had having",
    "m": "do does did can could may might must shall should will would cannot",
    "n": "not never nor",
    "x": "also still now then once later often always already just only even very too however therefore thus "
    "moreover furthermore meanwhile nevertheless instead today yesterday tomorrow again soon almost nearly "
    "approximately perhaps yet ever sometimes together rather afterwards please",
    "o": "of",
    "y": "by",
    "p": "in on at to for from with as into onto over under about above below after before between among through "
    "during within without near across along around against behind beside besides beyond despite except inside "
    "outside per since than toward towards until upon via aboard throughout like unlike alongside amid",
    "a": "and",
    "c": "or but while whereas because although though if unless so whether when where",
    "r": "which who whom that",
}
FUNCTION_WORDS = {word: tag for tag, members in _CLOSED_CLASSES.items() for word in members.split()}

# Words of one family that no suffix connects.
_KIN = dict(
    regex.findall(
        r"(\w+)=(\w+)",
        "alternative=alternate birth=bear death=die author=write spouse=marry marriage=marry publication=publish "
        "production=produce length=long height=high tall=high width=wide depth=deep weight=weigh successor=succeed "
        "predecessor=precede",
    )
)
_PLURAL = regex.compile(r"[^sui]s$")
_VERB_ENDING = regex.compile(r"(?<=[^s])s$|ed$")
_SUFFIX = regex.compile(r"(?<=\w{3})(?:ation|ator|ate|ment|ence|ion|ing|er|or|e)$|(?<=\w{3}(\w))\1(?:er|ing)$")


@lru_cache(maxsize=65536)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """A lower-case word's dictionary forms, by part of speech (NOUN, VERB, ADJ, ADV). Empty for an unknown word."""
    found = {}
    for lines in _lemma_lists():
        # A hyphen is the next character after the comma.
        for line in lines[bisect_left(lines, f"{word.lower()},") : bisect_left(lines, f"{word.lower()}-")]:
            listed, part_of_speech, forms = line.lower().split(",")
            if listed == word.lower():
                found[part_of_speech.upper()] = tuple(forms.split("/"))
    return found


@cache
def _lemma_lists() -> list[list[str]]:
    """LemmInflect's dictionary and then its corrections, as sorted lines. Its own reader takes ten times as long."""
    folder = Path(str(distribution("lemminflect").locate_file("lemminflect/resources")))
    files = gzip.decompress((folder / "lemma_lu.csv.gz").read_bytes()), (folder / "lemma_overrides.csv").read_bytes()
    return [sorted(line for line in file.decode().splitlines() if line.count(",") == 2) for file in files]


def is_known(word: str) -> bool:
    return word in FUNCTION_WORDS or bool(lemmas(word))


def is_noun(word: str) -> bool:
    """Whether it can be one, as any unknown word can."""
    return "NOUN" in lemmas(word) or not lemmas(word)


@lru_cache(maxsize=65536)
def singular(noun: str) -> str:
    unknown = noun[:-1] if _PLURAL.search(noun) and not lemmas(noun) else noun
    return lemmas(noun).get("NOUN", (unknown,))[0]


@lru_cache(maxsize=65536)
def infinitive(verb: str) -> str:
    regular = _VERB_ENDING.sub("", verb)
    return next((form for form in lemmas(verb).get("VERB", (regular,)) if form != verb), verb)


@lru_cache(maxsize=65536)
def root(word: str) -> str:
    """Equal for words of one family, such as "operates", "operated" and "operator"."""
    word = word.removeprefix("co-")
    base = infinitive(word) if "VERB" in lemmas(word) or word.endswith("ed") else singular(word)
    return regex.sub(r"(?<=\w{3})i$", "y", _SUFFIX.sub("", _KIN.get(base, base)))


@lru_cache(maxsize=65536)
def tag_of(word: str) -> str:
    """The tag of a lower-case word, by its form alone."""
    if word in FUNCTION_WORDS:
        return FUNCTION_WORDS[word]
    if word.endswith(("n't", "n’t")):
        return "n"
    parts = lemmas(word)
    if set(parts) == {"ADV"} or (word.endswith("ly") and ("ADV" in parts or not {"NOUN", "VERB"} & set(parts))):
        return "x"
    if not parts:
        if word.endswith("ed"):
            return "v"
        return "z" if singular(word) != word else "w"
    if "VERB" in parts and infinitive(word) != word:
        if word.endswith("s"):
            return "z"
        if word.endswith("ing"):
            return "g"
        return "w" if word in ("ground", "rose", "bit", "wound") else "v"
    return "z" if singular(word) != word and word.endswith("s") else "w"
