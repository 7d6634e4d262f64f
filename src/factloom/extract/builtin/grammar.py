"""The little grammar that the extractor needs, as patterns over the tags of english.py."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from factloom.extract.builtin.english import is_noun, singular
from factloom.extract.builtin.tokens import Token, spell, tags_of
from factloom.facts.evidence.tokens import word_set

# What may come before the subject: "In 1990,", "Built in Oda,", "Later".
OPENING = r"(?:\.*+(?:[pvgcyx][^,]*+,(?:[NY],)*+|p[DY]|x|kw(?=t?N))){0,3}?\.*"
# What may come before a name and leave it the same thing: "the old ferry", "the Danish firm".
LEAD = r"(?:[td]?(?:[YN]?[wvg]{0,2}w)?\.?)"
ASIDE = r"(?:\.?(?:\([^()]*+\))?)"
_ENDS_NAME = r"(?![wz][bhm]|s|w[vzo]|(?:\([^()]*+\))?wN)"
_SUBJECT = regex.compile(rf"{OPENING}(?:(?:t?Ns|i)(?=w+\.?N)|t?w?Ns?w+,(?=N,))?{LEAD}(N){_ENDS_NAME}")
_OWNER = regex.compile(rf"{OPENING}{LEAD}(N)s")
_NEXT_CLAUSE = regex.compile(
    r"(?<=[bhmvzw].*)(?:;|,?[ac](?=(?:tw?)?[NP]x?(?:[bhm]|[vz][^,a.)]))|,[ac](?=t?w+oN[bh])|(?:,?[ac]|,)(?=i[wvgN]+b))"
)
_LINK = regex.compile(r"(?<=tw)o(?=N(?!bt?N))|(?<=[wb])v(?=N)|(?<=(?:^|[^p]|.[bvz]x?p)tw{1,3}),(?=N)")
_NAME_ITEM = rf"{LEAD}(?P<item>N){ASIDE}"
_ANY_ITEM = r"[td]?(?:Qw?o?)?(?P<item>N(?![wz])|(?:wQ|[wvgN]{0,2})[wzg])(?![wzN])" + ASIDE
_PLACES_WITH_OF = word_set("city town village port state province island county region district kingdom")
NOT_REALLY = word_set("former fake false would-be proposed planned possible potential alleged future ex vice deputy")
_DESCRIPTIONS = [
    regex.compile(pattern)
    for pattern in (
        rf"^{OPENING}{LEAD}(?P<name>N){ASIDE},?r?x?bx?d(?P<noun>[YNwvgx]{{0,6}}w)(?![wzNs])",
        rf"^{OPENING}(?P<name>N)(?:,(?P<name>N))*,?a(?P<name>N)bk?(?P<noun>[Nw]{{0,3}}z)(?![wzNs])",
        r"^t?(?P<name>N):d(?P<noun>[YNwvg]{0,6}w)(?![wzNs])",
        rf"(?<![op]t?)(?P<name>N){ASIDE},d(?P<noun>[YNwvg]{{0,6}}w)(?![wzNs])",
        r"(?<=^|[tdsopy,]|[vz])(?P<noun>[Nwv]{0,2}w)\.?(?P<name>N)(?![wNs][bhvz.,]|s)",
    )
]


def with_plain_links(tokens: Sequence[Token]) -> list[Token]:
    """Makes "the port of Oda", "the port, Oda" and "a port called Oda" read like "the port Oda",
    and "is used to treat" like "can treat"."""
    marked = list(tokens)
    for found in _LINK.finditer(tags_of(tokens)):
        noun, word = tokens[found.start() - 1].text, tokens[found.start()].text
        if word in ("called", "named", ",") or (word == "of" and noun in _PLACES_WITH_OF):
            marked[found.start()] = replace(tokens[found.start()], tag=".")
    for found in regex.finditer(r"(?<=w)t(?=N)", tags_of(tokens)):
        if tokens[found.start()].text == "The":
            marked[found.start()] = replace(tokens[found.start()], tag=".")
    for found in regex.finditer(r"(?<=bx?)vp(?=w)", tags_of(tokens)):
        if spell(tokens[found.start() : found.end()]) == "used to":
            marked[found.start() : found.end()] = [replace(token, tag="m") for token in tokens[slice(*found.span())]]
    return marked


def without_amounts(tokens: Sequence[Token]) -> Sequence[Token]:
    """The list "450g flour, 1 pinch of salt" as "flour, salt"."""
    amounts = list(regex.finditer(r"(?<=^|,)Q(?:[wzN]o|(?P<unit>w))?(?=[Nwzv])", tags_of(tokens)))
    dropped = {
        at
        for found in amounts
        for at in range(found.start(), found.end() - bool(found["unit"] and tokens[found.end() - 1].space))
    }
    return [token for at, token in enumerate(tokens) if at not in dropped] if len(amounts) > 1 else tokens


def subject_of(tags: str) -> int | None:
    """Where the name is that a clause has as its subject."""
    found = _SUBJECT.match(tags)
    return found.start(1) if found else None


def topic_of(tags: str) -> int | None:
    """The subject, or its owner: Tern in "Tern's home port is Oda" and in "The home port of Tern is Oda"."""
    found = _SUBJECT.match(tags) or _OWNER.match(tags) or regex.match(rf"{OPENING}t[wvg]+o{LEAD}(N)", tags)
    return found.start(1) if found else None


def is_apart(tokens: Sequence[Token], subject: int, object: int) -> bool:
    """Whether the object is in a relative clause on another name, as in "Tern meets Gull, which calls at Vik"."""
    found = regex.finditer(r"N[,(]?[rjc]", tags_of(tokens), pos=subject + 1, endpos=max(object, subject + 1))
    return any(tokens[at.end() - 1].tag != "c" or tokens[at.end() - 1].text == "where" for at in found)


def split_clauses(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Splits where another subject with its own verb begins."""
    tags = tags_of(tokens)
    start = 0
    for joint in _NEXT_CLAUSE.finditer(tags):
        before = tags[start : joint.start()]
        depends = tokens[joint.end() - 1].text in ("where", "when", "or", "if", "unless", "whether")
        inside = before.count("(") > before.count(")")
        if not depends and not inside and regex.search(r"[bhmvz].", before) and not regex.search(r"r[td]?w?N$", before):
            yield tokens[start : joint.start()]
            start = joint.end()
    yield tokens[start:]


def list_around(tags: str, start: int, end: int) -> list[tuple[int, int]]:
    """The items of the list of which this is one, or only this."""
    for item in (_NAME_ITEM, _ANY_ITEM) if tags[start:end] == "N" else (_ANY_ITEM,):
        pattern = regex.compile(rf"{item}(?:,{item})*,?ax?{item}|(?<=:){item}(?:,{item})+(?=\.?$)")
        for found in pattern.finditer(tags, overlapped=True):
            items = found.spans("item")
            if any(first < end <= last for first, last in items):
                kept = [span for span in items if span[1] > end and _is_item(tags, span, items, tags[start:end] == "N")]
                earlier = [
                    span for span in items if span[1] <= start and (tags[span[0]] == "N") == (tags[start] == "N")
                ]
                return [*earlier, (start, end), *kept]
    return [(start, end)]


def _is_item(tags: str, span: tuple[int, int], items: list[tuple[int, int]], after_name: bool) -> bool:
    item, following = tags[span[0] : span[1]], tags[span[1] :]
    if item == "N":
        # "at Oda and Gull at Vik" lists two statements, not two ports.
        ends_pair = len(items) == 2 and span == items[-1]
        has_own_phrase = regex.match(r"[py]t?[NDYQ]", following)
        return not (ends_pair and has_own_phrase and tags[: items[0][0]].endswith(following[0]))
    if item[0] in "zvg" and ((len(item) > 1 and item[0] == "z") or following[:1] not in ("", ".", ",", "a")):
        return False
    return not after_name or len(items) > 2


def descriptions(tokens: Sequence[Token]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each name that the clause calls something, with the words used: "the ferry Tern", "Tom is a cat"."""
    tags = tags_of(tokens)
    for pattern in _DESCRIPTIONS:
        for found in pattern.finditer(tags):
            *before, head = (token.text.lower() for token in tokens[slice(*found.span("noun"))])
            if NOT_REALLY.isdisjoint(before) and is_noun(head):
                yield from ((name, (*before, singular(head))) for name in found.starts("name"))
