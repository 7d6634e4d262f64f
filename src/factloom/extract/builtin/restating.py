"""Spells out what a clause says in passing, as plain clauses: "Norline CEO Ada Voss" says whom she works for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import regex

from factloom.extract.builtin.grammar import ASIDE, NOT_REALLY
from factloom.extract.builtin.kinds import Kind, Kinds, head_word, kind_of_noun
from factloom.extract.builtin.roles import UNPAID, is_body, with_roles
from factloom.extract.builtin.tokens import Token, tags_of, tokenise

Fields = Mapping[str, Sequence[Token]]

# Besides the tags of english.py, the patterns below have R for a role, - for "-based", and these for words and nouns.
_WORD_TAGS = {
    "L": "at for with",
    "I": "in",
    "A": "as",
    "V": "works worked serves served joins joined",
    "H": "appointed named hired elected became",
    "G": "won received awarded",
    "B": "novel book memoir poem",
    "S": "executives officers directors staff management leadership",
    "F": " ".join(NOT_REALLY - {"vice", "deputy"}) + " retired late until",
}
_TAG_OF_WORD = {word: tag for tag, words in _WORD_TAGS.items() for word in words.split()}
_TAG_OF_KIND = {Kind.ORGANISATION: "O", Kind.PLACE: "K", Kind.WORK: "W"}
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
    rf"{_PERSON}(?:{_IS}|h?b?H|VA){_ROLES}(?:[oL]{_BODY})?": _JOB,
    rf"{_PERSON}\({_ROLES}(?:[oL,]{_BODY})?\)": _JOB,
    rf"{_PERSON}{_IS}(?P<body>N)s{_ROLES}": _JOB,
    rf"(?<=^(?P<body>N)sw?S:.*){_PERSON}\({_ROLES}\)": _JOB,
    # Norline's CEO, Ada Voss; Norline chairman Ada Voss; the engineer Ada Voss; The CEO of Norline is Ada Voss
    rf"(?:(?P<body>N)s?w?|(?<!kw?))(?P<role>R)[,b.:]?{_PERSON}(?!s)": _JOB,
    rf"t(?P<role>R)[oL]{_BODY}[,b]{_PERSON}": _JOB,
    # Ada Voss joined Norline as an engineer; Norline named Ada Voss as its CEO
    rf"{_PERSON}h?x?VL?{_BODY}(?:I[DY])?A{_ROLES}": _JOB,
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
    tokens = with_roles(_with_places_apart(clause), kinds)
    tags = "".join(map(_tag, tokens))
    for pattern, templates in _PATTERNS.items():
        for found in pattern.finditer(tags, overlapped=True):
            # What is said to be over, or only planned, is left unsaid.
            if "F" in tags[max(found.start() - 2, 0) : found.end() + 1]:
                continue
            groups = (name for name in pattern.groupindex if found[name])
            fields = {name: [tokens[found.start(name)]] for name in groups}
            fields = {name: field for name, field in fields.items() if _can_fill(name, field[0].text, kinds)}
            readings = (
                [_with_role(fields, found, at, tokens[at], kinds) for at in found.starts("role")]
                if "role" in fields
                else [fields]
            )
            yield from filter(None, (_filled(template, each) for each in readings for template in templates))


def _can_fill(field: str, text: str, kinds: Kinds) -> bool:
    if field == "person":
        return kinds.may_be(text, Kind.PERSON)
    if field == "place":
        return kinds.may_be(text, Kind.PLACE) and not kinds.is_nationality(text)
    return field != "prize" or bool(_PRIZE.search(text))


def _with_role(fields: Fields, found: regex.Match[str], at: int, role: Token, kinds: Kinds) -> Fields:
    # In "an author and a professor at Yale", only the last is at Yale.
    apart = regex.search("[dt]", found.string[at : found.end("role")])
    body = fields["body"][0].text if "body" in fields and not apart else ""
    # "A partner of Karl Moe" is no job title.
    has_job = head_word(role.text) not in UNPAID and not (body and role.text.islower() and kinds.is_personal(body))
    return {
        "person": fields.get("person", []),
        "worker": fields.get("person", []) if has_job else [],
        "body": fields["body"] if body and is_body(body, role.text, kinds) else [],
        "title": [replace(role, tag="w" if role.text.islower() else "N")],
        "role": tokenise(role.text.lower()),
    }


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
    if token.text.lower().startswith("ex-"):
        return "F"
    if token.tag in "NR":
        return token.tag
    kind = kind_of_noun(token.text) if token.tag == "w" else None
    return _TAG_OF_WORD.get(token.text.lower()) or (_TAG_OF_KIND.get(kind, token.tag) if kind else token.tag)


def _with_places_apart(clause: Sequence[Token]) -> list[Token]:
    """With "New York-based" as a name and an ending."""
    tokens: list[Token] = []
    for token in clause:
        if token.tag == "w" and token.text.endswith("-based") and token.text[0].isupper():
            place = f"{tokens.pop().text} {token.text}" if tags_of(tokens[-1:]) == "N" else token.text
            tokens += [Token(place.removesuffix("-based"), "N"), Token("-based", "-", "")]
        else:
            tokens.append(token)
    return tokens
