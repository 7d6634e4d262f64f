"""A sentence as tagged tokens, in which a name, a date or a number is one token."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, is_known, is_noun, lemmas, tag_of
from factloom.extract.builtin.kinds import Kind, is_job, kind_of_noun
from factloom.extract.builtin.scanning import scan
from factloom.facts.evidence.tokens import word_set


@dataclass(frozen=True)
class Token:
    text: str
    tag: str
    """One of those listed in english.py."""
    space: str = " "
    """What comes before it."""
    doubtful: bool = False
    """It may be everyday words: it has a capital only where any word would, or it ends in a lower-case noun."""
    referents: tuple[str, ...] = ()
    """For what stands in for a name, such as a pronoun: the names that it may mean, the likeliest first."""

    @property
    def may_be_label(self) -> bool:
        return self.tag in "wzvg" or self.doubtful or (self.tag == "N" and self.text.isupper())


def spell(tokens: Sequence[Token]) -> str:
    return "".join(token.space + token.text for token in tokens).strip()


def tags_of(tokens: Sequence[Token]) -> str:
    return "".join(token.tag for token in tokens)


_LONGEST_NAME = 16
_PARTICLES = word_set("de del della der den di da do dos du la le van von bin ibn al el y e & upon am v vs.")
_CALENDAR = word_set(
    "monday tuesday wednesday thursday friday saturday sunday january february march april may june july august "
    "september october november december bc bce ad ce usd eur gbp"
)
# Nouns that follow a name and say what it is: "the Lazio region".
SAYS_WHAT_IT_IS = word_set("region district province area stadium club mission language company league")
_ROYAL = word_set("king queen prince princess emperor head")
TITLES = word_set(
    "president chairman chairwoman ceo cfo coo cto director professor captain king queen prince princess pharaoh "
    "emperor senator governor mayor minister secretary judge chief officer founder manager head dean rector"
)


def tokenise(sentence: str, declared: Collection[str] = (), spellings: Collection[str] = ()) -> list[Token]:
    """`declared` are names in any case; `spellings` are the words found in mid-sentence nearby."""
    tokens = [Token(*word) for word in scan(sentence, declared)]
    for index, token in enumerate(tokens):
        if token.tag == "?":
            tokens[index] = _capitalised(tokens, index, spellings)
    return _join_compounds(_join_names(_join_opening_title(tokens)))


def _capitalised(tokens: Sequence[Token], index: int, spellings: Collection[str]) -> Token:
    token, word = tokens[index], tokens[index].text.lower()
    following = tags_of(tokens[index + 1 : index + 2])
    opens = all(earlier.tag in ".(" for earlier in tokens[max(index - 3, 0) : index]) or tokens[index - 1].tag == ":"
    in_name = following == "?" or (not opens and tokens[index - 1].tag == "N")
    if (word in _CALENDAR and not in_name) or (word == "one" and opens and following != "?"):
        return replace(token, tag="k")
    if (word in TITLES or is_job(word)) and word not in _ROYAL and tags_of(tokens[index + 1 : index + 3]) == "??":
        # "President Ada Voss" is a title and a name.
        return replace(token, tag="w")
    if opens and word == "former":
        return replace(token, tag="w")
    if token.text[1:] != word[1:]:
        return replace(token, tag="N")
    if word in FUNCTION_WORDS:
        if word == "a" and following == "?" and len(tokens[index + 1].text.rstrip(".")) == 1:
            return replace(token, tag="N")
        joins = in_name and not opens and (tokens[index - 1].tag == "N" or word not in ("i", "the"))
        return replace(token, tag="N" if joins else tag_of(word))
    if not opens or token.text in spellings:
        return replace(token, tag="N")
    tag = tag_of(word)
    if not is_known(word):
        return replace(token, tag="x" if tag == "x" and following == "," else "N")
    if tag == "x" or (tag in "vg" and following not in ("?", "b")):
        return replace(token, tag=tag)
    if following == "?" or following in ("Q", "Z"):
        return replace(token, tag="N")
    # "Use the map" is a command, and "Side effects of" begins a noun phrase.
    leads = regex.match(r"[tdkirP]|z[obhmv]|w\?", tags_of(tokens[index + 1 : index + 3]))
    may_name = "NOUN" in lemmas(word) and word != "prior" and tag == "w" and not leads and word not in spellings
    return replace(token, tag="N", doubtful=True) if may_name else replace(token, tag=tag)


def _join_opening_title(tokens: list[Token]) -> list[Token]:
    """In "Gone for Good is a 1990 film", all before the verb is the title."""
    found = regex.match(
        r"(?!t[wzvg]|[ptdki]N?b)([^,(b]{1,9}?[NQY])(?:\([^()]*\))?bd([YNwvg]{1,9})", tags_of(tokens[:60])
    )
    if not found or not any(kind_of_noun(token.text) is Kind.WORK for token in tokens[slice(*found.span(2))]):
        return tokens
    start, end = int(tokens[0].tag in "td"), found.end(1)
    if end - start < 2 or any(token.tag in "wzvg" for token in tokens[start + 1 : end]):
        return tokens
    return [*tokens[:start], Token(spell(tokens[start:end]), "N", tokens[start].space), *tokens[end:]]


def _join_names(tokens: list[Token]) -> list[Token]:
    joined: list[Token] = []
    index = 0
    while index < len(tokens):
        end = index + 1
        if tokens[index].tag == "N" or _opens_name(tokens, index):
            while end - index < _LONGEST_NAME and (step := _continuation(tokens, index, end)):
                end += step
            end = max(end, _end_of_title(tokens, index))
        if end == index + 1:
            joined.append(tokens[index])
        else:
            joined.append(Token(spell(tokens[index:end]), "N", tokens[index].space))
        index = end
    return joined


def _join_compounds(tokens: list[Token]) -> list[Token]:
    """ "Arrabbiata sauce" is not Arrabbiata. With an article, as in "the Norline ferry", it is no name at all."""
    for found in reversed(list(regex.finditer(r"(?<![tdkiswvQY]|Na|N,)Nw(?=$|[bhvz(),.ropya])", tags_of(tokens)))):
        name, noun = tokens[found.start() : found.end()]
        is_verb = "VERB" in lemmas(noun.text) and regex.match(
            r"z|[opy]", tags_of(tokens[found.end() : found.end() + 1])
        )
        joins = is_noun(noun.text) if " " not in name.text else kind_of_noun(noun.text) not in (None, Kind.PERSON)
        if joins and noun.text not in SAYS_WHAT_IT_IS and not (is_verb and found.start() == 0):
            tokens[found.start() : found.end()] = [Token(spell([name, noun]), "N", name.space, doubtful=True)]
    return tokens


def _tag_before(tokens: Sequence[Token], index: int) -> str:
    return tokens[index - 1].tag if index else ""


def _opens_name(tokens: Sequence[Token], index: int) -> bool:
    """A number may, as in "the 2006 Winter Games"."""
    before, after = _tag_before(tokens, index), tags_of(tokens[index : index + 8])
    return before in "tw," and tokens[index].text[0].isdigit() and bool(regex.match(r"[QYZ]:?t?N++(?!w)", after))


def _continuation(tokens: Sequence[Token], start: int, end: int) -> int:
    """How many more tokens belong to the name that has reached `end`."""
    ahead = tags_of(tokens[end : end + 6])
    if not ahead:
        return 0
    word = tokens[end].text
    if ahead[:2] == ":N" and tokens[end - 1].tag == "Y":
        return 2
    if ahead[0] == "N":
        return 1
    if ahead[:4] == ".N.N" and word in '"“' and tokens[end + 2].text in '"”':
        return 4
    if ahead[0] in "QYZ" and word[0].isdigit() and tokens[end].space and tokens[end - 1].tag == "N":
        counts = ahead[1:2] in ("w", "z") and end > 1 and tokens[start - 1].tag in "vz"
        return 0 if counts or ahead[:3] == "Y.Y" or (ahead[0] != "Z" and not word.isdigit()) else 1
    if ahead[:2] == "tN" and _tag_before(tokens, start) not in ("p", "v", "z") and tokens[end - 1].tag == "N":
        return 2
    if word in _PARTICLES:
        particles = 2 if ahead[2:3] == "N" and tokens[end + 1].text in _PARTICLES else 1
        return particles + 1 if ahead[particles : particles + 1] == "N" else 0
    if word == "," and ahead[1:2] == "N":
        return 2 if tokens[end + 1].text.rstrip(".") in ("Inc", "Ltd", "LLC", "Jr", "Sr") else 0
    return _linked_part(tokens, start, end, ahead)


def _linked_part(tokens: Sequence[Token], start: int, end: int, ahead: str) -> int:
    """The "of Oslo" in "University of Oslo", but not in "Ada Voss of Oslo" or "Mayor of Oslo"."""
    last, word = tokens[end - 1].text.lower(), tokens[end].text
    link = regex.match(r"[opas]t?(N+)", ahead)
    if not link or (tokens[end - 1].doubtful and word != "of"):
        return 0
    plain = "NOUN" in lemmas(last) and last not in TITLES and _tag_before(tokens, start) != "Q"
    everyday = all(is_known(token.text.lower()) for token in tokens[end + link.start(1) : end + link.end()])
    if word == "of":
        return link.end(1) - len(link[1]) + 1 if plain else 0
    if word == "and":
        # "Ministry of Trade and Industry" and "Food and Drug Agency" are one name each.
        before = tags_of(tokens[max(start - 1, 0) : end])
        shared = bool(regex.search(r"[op]N$", before[1:])) or (
            before == "tN" and len(link[1]) > 1 and link[0][1] == "N"
        )
        return link.end() if plain and everyday and shared else 0
    joins = word == "on" or ahead[0] == "s" or (word == "for" and kind_of_noun(last) in (Kind.ORGANISATION, Kind.WORK))
    return link.end() if plain and everyday and joins and end - start > 1 else 0


def _end_of_title(tokens: Sequence[Token], start: int) -> int:
    """Where a name with small words in it ends, if quotation marks or a singular verb show that it is one."""
    ahead = tags_of(tokens[start : start + 14])
    if start and tokens[start - 1].text in '"“‘' and (quoted := regex.match(r"[^.,wzvg]*N(?=,?\.)", ahead)):
        end = start + quoted.end()
        if tokens[end + (tokens[end].tag == ",")].text in '"”’':
            return end
    title = regex.match(r"[NYQ](?:[NYQtdopas:]*N)?", ahead)
    if not title or start + title.end() == len(tokens):
        return 0
    end = start + title.end()
    opens = (start < 2 and _tag_before(tokens, start) in ("", "t", "d")) or (
        ":" in title[0] and tokens[start - 1].tag == "w"
    )
    first = tokens[start].text.lower()
    joins = "a" in title[0] or ":" in title[0] or (is_known(first) and first not in TITLES and "s" not in title[0])
    aside = regex.match(r"\([^()]*\)(?=.)" if ":" in title[0] else r"(?=\()", tags_of(tokens[end : end + 40]))
    verb = tokens[end + aside.end() if aside else end].text
    return end if opens and joins and verb in ("is", "was", "(") else 0
