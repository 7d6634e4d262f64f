"""Job titles, and the names that somebody can hold one at."""

from collections.abc import Sequence

import regex

from factloom.extract.builtin.english import is_known, lemmas
from factloom.extract.builtin.grammar import NOT_REALLY
from factloom.extract.builtin.kinds import Kind, Kinds, head_word, is_job, kind_of_noun
from factloom.extract.builtin.tokens import Token, spell, tags_of
from factloom.facts.evidence.tokens import word_set

UNPAID = word_set("founder co-founder owner")
"""Roles that are listed with job titles, but are none."""
_MAKERS = word_set("director producer writer composer designer developer architect editor singer painter")
# What follows "founder of" or "CEO of" is a name, even if it is made of everyday words.
_WITHOUT_FIELD = UNPAID | (_MAKERS - {"director"}) | word_set("ceo cfo chairman executive")
_RANKS = word_set(
    "senior junior chief managing deputy vice lead assistant associate financial technical operating prime general"
)
_AGENT = regex.compile(r"\w{3}(?:er|or|ist|man)$")


def with_roles(clause: Sequence[Token], kinds: Kinds) -> list[Token]:
    """With one token, tagged R, for each role such as "chief technology officer" or "Head of Sales"."""
    tokens: list[Token] = []
    for token in clause:
        roles = [token.text] if _is_calling(token, tokens[-7:], kinds) else _roles_in(token)
        for place, role in enumerate(roles):
            while not place and tokens and _qualifies(tokens[-1], kinds):
                role = f"{tokens.pop().text} {role}"
            tokens += [Token("/", ",")] * bool(place) + [Token(role, "R")]
        if not roles:
            tokens.append(token)
        if tags_of(tokens[-3:]) == "RoN" and _is_field(token.text, tokens[-3].text, kinds):
            tokens[-3:] = [Token(spell(tokens[-3:]), "R")]
    return tokens


def is_body(name: str, role: str, kinds: Kinds) -> bool:
    """Not so in "the president of Peru", "the director of Jaws" or "Polish chemist"."""
    if kinds.of_name(name)[Kind.ORGANISATION] > 0.5:
        return True
    plain = is_known(name.lower()) or kinds.is_nationality(name)
    return head_word(role) not in _MAKERS and not plain and kinds.may_be(name, Kind.ORGANISATION)


def _roles_in(token: Token) -> list[str]:
    """There are two in "Founder/CEO", and none in "Ada Judge"."""
    parts = token.text.split("/") if token.tag in "wN" else []
    roles = (part for part in parts if is_job(head_word(part)) or part.lower() in UNPAID)
    return [role for role in roles if all(word.isupper() or _is_everyday(word) for word in role.split()[:-1])]


def _is_calling(token: Token, before: Sequence[Token], kinds: Kinds) -> bool:
    """As "sprinter" is, in "is a Kenyan sprinter"."""
    if token.tag != "w" or not _AGENT.search(token.text) or "ADJ" in lemmas(token.text):
        return False
    opening = regex.search(r"bdv?(N)w{0,2}$", tags_of(before))
    return opening is not None and kinds.is_nationality(before[opening.start(1)].text)


def _qualifies(token: Token, kinds: Kinds) -> bool:
    """Whether a word before a role is part of it, as "senior" and "Marketing" are, and "famous" is not."""
    word = token.text.lower()
    if token.tag == "R" or word in _RANKS:
        return True
    if token.tag == "N":
        return is_known(word) and kinds.is_abstract(word)
    is_noun = token.tag in "wg" and "NOUN" in lemmas(word) and "ADJ" not in lemmas(word)
    return is_noun and not kind_of_noun(word) and word not in NOT_REALLY


def _is_field(name: str, role: str, kinds: Kinds) -> bool:
    """As Sales is, in "Head of Sales"."""
    return head_word(role) not in _WITHOUT_FIELD and _is_everyday(name) and kinds.may_be(name, Kind.OTHER)


def _is_everyday(words: str) -> bool:
    return all(is_known(word.removeprefix("co-")) for word in words.lower().split())
