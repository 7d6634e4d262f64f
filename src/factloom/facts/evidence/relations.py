"""Everyday ways to word the commonest relations, so that "married to" gives a spouse and "bought" an owner."""

from functools import cache, lru_cache
from typing import NamedTuple

from factloom.facts.evidence.tokens import label_stems

# Before the colon are labels that mean the same. After it are wordings that imply them, but may mean less or more.
# A "~" marks those that run the other way.
_RELATIONS = """
founder, founded by, ~founded: established by, formed by, set up by, started by
founded in, established in, formed in, inception: set up in, started in, incorporated in
published in, released in: came out in
born in:
birth place, birthplace, place of birth: born in
died in:
owner, owned by, ~owns: belongs to, acquired by, bought by
acquired, ~acquired by: bought, purchased, took over
parent organization, parent organisation, parent company, subsidiary of, sub organization of, ~subsidiary, \
~sub organization: owned by, unit of, division of
works for, works at, employer, employed by, ~employee, ~employs: teaches at, hired by
member of, ~member: fellow of, joined
leader, led by, head, headed by, ~head of, ~leads, ~heads: chief executive, ceo, managing director
chief executive, chief executive officer, ceo:
reports to, manager, supervisor, ~direct report:
job title, occupation, profession, role: works as
number of employees: employs, staff, workers
alumni of, alma mater, educated at, ~alumni: graduated from, studied at
location, located in, contained in place: based in, situated in, headquartered in, headquarters, lies in, stands in, \
held in, takes place in
headquarters, headquarters location, headquartered in, based in:
home location, residence, lives in: resides in
work location: works in
spouse, married to: married, wife, husband
children, child, ~parent: son, daughter, ~father, ~mother
sibling: brother, sister
award, award received:
author, writer, written by, ~wrote:
screenwriter: written by
creator, created by: developed by
director, directed by:
publisher, published by:
actor, cast member, starring: stars
organizer, organiser, organized by, organised by: hosted by
sponsor, sponsored by:
operator, operated by, ~operates: run by
manufacturer, manufactured by, made by, ~manufactures, ~makes: produced by
ingredient:
alternate name, alternative name, alias, known as:
url, website, homepage:
telephone, phone, phone number, telephone number:
email, email address:
color, colour:
material: made of, made from
weight: weighs
"""
# These hold only within one field, so they are not for an ontology of everything.
_WITHIN_A_FIELD = """
part: contains, consists of
ingredient: contains, made with, made from
member of: works for, works in, works at
sub organization of: part of
unit of: part of, division of
expertise, area of expertise, expertise in: expert in, specialises in, specializes in
"""


class Phrase(NamedTuple):
    text: str
    turned: bool
    """Its subject is the relation's object: "owns" for "owner"."""


@cache
def phrases_by_label(within_field: bool) -> dict[str, list[Phrase]]:
    found: dict[str, list[Phrase]] = {}
    for line in filter(None, (_RELATIONS + _WITHIN_A_FIELD * within_field).splitlines()):
        labels, implying = (
            [Phrase(entry.strip("~ "), "~" in entry) for entry in part.split(",") if entry] for part in line.split(":")
        )
        for label in labels:
            phrases = (Phrase(text, turned != label.turned) for text, turned in labels + implying)
            found.setdefault(label.text, []).extend(phrases)
    return found


@lru_cache(maxsize=4096)
def related_stems(stems: frozenset[str]) -> frozenset[str]:
    """With those of the other ways to word a label: "established" for "founding date"."""
    alike = (phrases for label, phrases in phrases_by_label(False).items() if stems >= label_stems(label))
    return stems.union(*(label_stems(phrase.text) for phrases in alike for phrase in phrases))
