"""Spells out what a clause says in passing, as plain clauses: "Norline CEO Ada Voss" says whom she works for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import regex

from factloom.extract.builtin.english import is_known, lemmas, word_set
from factloom.extract.builtin.grammar import ASIDE, NOT_REALLY
from factloom.extract.builtin.kinds import Kind, Kinds, head_word, is_job, kind_of_noun
from factloom.extract.builtin.tokens import Token, spell, tags_of, tokenise

Fields = Mapping[str, Sequence[Token]]

# These patterns have more tags than english.py:
#   R a job title    K a noun for a place    O one for an organisation    B for a book    W for another work
#   L at, for, with    I in    A as    E joined    H hired    G won    F former    S staff    - "-based"
_WORD_TAGS = {"L": "at for with", "I": "in", "A": "as", "E": "joined joins", "H": "appointed named hired elected"}
_WORD_TAGS |= {
    "G": "won received awarded",
    "B": "novel book memoir poem",
    "F": " ".join(NOT_REALLY - {"vice", "deputy"}),
}
_WORD_TAGS |= {"S": "executives officers directors staff management leadership"}
_TAG_OF_WORD = {word: tag for tag, words in _WORD_TAGS.items() for word in words.split()}
_TAG_OF_KIND = {Kind.ORGANISATION: "O", Kind.PLACE: "K", Kind.WORK: "W"}
_RANKS = word_set(
    "senior junior chief managing deputy vice lead assistant associate financial technical operating prime general"
)
_NO_JOBS = word_set("founder co-founder owner")
_MAKERS = word_set("director producer writer composer designer developer architect editor singer painter")
_NO_FIELD = _NO_JOBS | _MAKERS - {"director"} | word_set("ceo cfo chairman executive")
_AGENT = regex.compile(r"\w{3}(?:er|or|ist|man)$")
_PRIZE = regex.compile(r"\b(?:Prize|Award|Medal)\b")

_PERSON, _BODY, _PLACE = "(?P<person>N)", "t?(?P<body>N)(?![wN]|s[wN])", "t?(?P<place>N)(?![NKOWs])"
_ROLE = r"[tdi]?N?[wv]{0,2}(?P<role>R)"
_ROLES = rf"{_ROLE}(?:(?:,?a|[,.])(?:{_ROLE}|w(?=[,a])))*(?![wzNKOWB])"
_IS = rf"{ASIDE}(?:,?r?h?x?bx?|,)"
_JOB = ("{worker}'s job title: {title}", "{worker} works for {body}", "{body}'s {role} is {person}")
_LOCATION = ("{thing} is located in {place}",)
_SEAT = ("{thing} is based in {place}",)
_WORK = ("{work} was released in {year}", "{work} was written by {person}")
_RULES = {
    # Ada Voss, an engineer at Norline; Ada Voss is the CEO of Norline; Ada Voss became CEO; Ada Voss (CEO, Norline)
    rf"{_PERSON}(?:{_IS}|h?b?H|[vz]A){_ROLES}(?:[oL]{_BODY})?": _JOB,
    rf"{_PERSON}\({_ROLES}(?:[oL,]{_BODY})?\)": _JOB,
    rf"{_PERSON}{_IS}(?P<body>N)s{_ROLES}": _JOB,
    rf"(?<=^(?P<body>N)sw?S:.*){_PERSON}\({_ROLES}\)": _JOB,
    # Norline's CEO, Ada Voss; Norline chairman Ada Voss; the engineer Ada Voss; The CEO of Norline is Ada Voss
    rf"(?:(?P<body>N)s?w?|(?<![Fk]w?))(?P<role>R)[,b.:]?{_PERSON}(?!s)": _JOB,
    rf"t(?P<role>R)[oL]{_BODY}[,b]{_PERSON}": _JOB,
    # Ada Voss joined Norline as an engineer; Norline named Ada Voss as its CEO
    rf"{_PERSON}h?x?(?:E|[vz]L){_BODY}(?:I[DY])?A{_ROLES}": _JOB,
    rf"(?P<body>N)h?H{_PERSON}A?{_ROLES}(?![oL])": _JOB,
    # Ada Voss (1901-1980) was
    rf"{_PERSON}\((?P<born>[DY])\.(?P<died>[DY])\),?[bd]": ("{person} was born in {born}", "{person} died in {died}"),
    rf"^{_PERSON}(?:[^rjP]*a)?[hbx]*Gt?Y?(?P<prize>N)": ("{person}'s award: {prize}",),
    # Oda is a port in Norway; Norline, a Bergen company; Bergen-based Norline
    rf"(?P<thing>N){_IS}d[NwvgKO]{{0,4}}[KO]I{_PLACE}": _LOCATION,
    rf"(?P<thing>N){_IS}d(?P<place>N)w{{0,2}}O(?![wKO])": _SEAT,
    r"(?P<place>N)-[wO]{0,3}(?P<thing>N)": _SEAT,
    rf"(?P<thing>N){_IS}d(?P<place>N)-": _SEAT,
    # Salt is a 1932 film; Salt, a novel by Ada Voss; Ada Voss's novel Salt
    rf"(?P<work>N){_IS}d(?P<year>Y)?[Nwvg]{{0,6}}(?:W|B(?:y{_PERSON})?)(?![wz])": _WORK,
    rf"{_PERSON}s(?P<year>Y)?w?B[,.]?t?(?P<work>N)": _WORK,
}
_PATTERNS = {regex.compile(pattern): templates for pattern, templates in _RULES.items()}
_FIELD = regex.compile(r"\{(\w+)\}")


def restatements(clause: Sequence[Token], kinds: Kinds) -> Iterator[list[Token]]:
    tokens = _with_roles(clause, kinds)
    tags = "".join(map(_tag, tokens))
    for pattern, templates in _PATTERNS.items():
        for found in pattern.finditer(tags, overlapped=True):
            groups = (name for name in pattern.groupindex if found[name])
            fields = {name: [tokens[found.start(name)]] for name in groups}
            fields = {name: field for name, field in fields.items() if _can_fill(name, field[0].text, kinds)}
            readings: list[Fields] = [fields]
            if "role" in fields:
                # In "an author and a professor at Yale", only the last is at Yale.
                roles = (
                    (tokens[at], bool(regex.search("[dt]", tags[at : found.end("role")])))
                    for at in found.starts("role")
                )
                readings = [_with_role(fields, role, apart, kinds) for role, apart in roles]
            yield from filter(None, (_filled(template, each) for each in readings for template in templates))


def _can_fill(field: str, text: str, kinds: Kinds) -> bool:
    if field == "person":
        return kinds.may_be(text, Kind.PERSON)
    if field == "place":
        return kinds.may_be(text, Kind.PLACE) and not kinds.is_nationality(text)
    return field != "prize" or bool(_PRIZE.search(text))


def _with_role(fields: Fields, role: Token, apart: bool, kinds: Kinds) -> Fields:
    noun = head_word(role.text)
    has_body = "body" in fields and not apart and _is_body(fields["body"][0].text, noun, kinds)
    return {
        "person": fields.get("person", []),
        "worker": [] if noun in _NO_JOBS else fields.get("person", []),
        "body": fields["body"] if has_body else [],
        "title": [replace(role, tag="w" if role.text.islower() else "N")],
        "role": tokenise(role.text.lower()),
    }


def _is_body(name: str, role: str, kinds: Kinds) -> bool:
    """Not so in "a professor of Chemistry", "the president of Peru", "the director of Jaws" or "Polish chemist"."""
    if kinds.of_name(name)[Kind.ORGANISATION] > 0.5:
        return True
    plain = is_known(name.lower()) or kinds.is_nationality(name)
    return role not in _MAKERS and not plain and kinds.may_be(name, Kind.ORGANISATION)


def _filled(template: str, fields: Fields) -> list[Token]:
    """Empty if a field is missing."""
    tokens: list[Token] = []
    for at, piece in enumerate(_FIELD.split(template)):
        if at % 2 == 0:
            tokens += tokenise(piece)
        elif not fields.get(piece):
            return []
        else:
            tokens += fields[piece]
    return [replace(token, space="" if token.tag in "s:" else " ") for token in tokens]


def _tag(token: Token) -> str:
    if token.tag in "NR":
        return token.tag
    kind = kind_of_noun(token.text) if token.tag == "w" else None
    return _TAG_OF_WORD.get(token.text.lower()) or (_TAG_OF_KIND.get(kind, token.tag) if kind else token.tag)


def _with_roles(clause: Sequence[Token], kinds: Kinds) -> list[Token]:
    """With one token for each job title, such as "chief technology officer" or "Head of Sales"."""
    tokens: list[Token] = []
    for token in clause:
        text, before = token.text, tokens[-1] if tokens else token
        if token.tag == "w" and text.endswith("-based") and text[0].isupper():
            place = f"{tokens.pop().text} {text}" if before.tag == "N" else text
            tokens += [Token(place.removesuffix("-based"), "N"), Token("-based", "-", "")]
        elif token.tag in "wN" and (titles := _titles(text) or _calling(token, tokens, kinds)):
            for title in titles:
                while tokens and _qualifies_title(tokens[-1]):
                    title = f"{tokens.pop().text} {title}"
                tokens += [Token(title, "R"), Token("/", ",")]
            tokens.pop()
        elif tags_of(tokens[-2:]) == "Ro" and head_word(tokens[-2].text) not in _NO_FIELD and _is_field(token, kinds):
            tokens[-2:] = [Token(spell([*tokens[-2:], token]), "R")]
        else:
            tokens.append(token)
    return tokens


def _titles(text: str) -> list[str]:
    """Those among "Founder/CEO". "Ada Judge" is none."""
    parts = (part for part in text.split("/") if is_job(head_word(part)) or part.lower() in _NO_JOBS)
    return [
        part
        for part in parts
        if all(word.isupper() or is_known(word.lower().removeprefix("co-")) for word in part.split()[:-1])
    ]


def _calling(token: Token, before: Sequence[Token], kinds: Kinds) -> list[str]:
    """What follows a nationality and ends like "sprinter" is one, as in "a Kenyan sprinter"."""
    opening = regex.search(r"bdv?(N)w{0,2}$", tags_of(before[-7:]))
    is_agent = opening and token.tag == "w" and _AGENT.search(token.text) and "ADJ" not in lemmas(token.text)
    return [token.text] if opening and is_agent and kinds.is_nationality(before[-7:][opening.start(1)].text) else []


def _qualifies_title(token: Token) -> bool:
    word = token.text.lower()
    is_noun = "NOUN" in lemmas(word) and "ADJ" not in lemmas(word) and _tag(token) == "w" and not kind_of_noun(word)
    return token.tag == "R" or word in _RANKS or (token.tag in "wg" and is_noun)


def _is_field(name: Token, kinds: Kinds) -> bool:
    """ "Sales" is, in "Head of Sales"; "Norline" and "Peru" are not."""
    everyday = name.tag == "N" and all(map(is_known, name.text.lower().split()))
    return everyday and kinds.may_be(name.text, Kind.OTHER)
