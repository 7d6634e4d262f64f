"""Names, prose and ontologies of any size."""

import random
import re
from itertools import product
from pathlib import Path

FERRIES = Path(__file__).parents[2] / "src" / "factloom" / "demo" / "ferries.ttl"
NAMESPACE = "http://example.org/ferries#"
CALL = re.compile(r"The\s+ferry\s+(\w+)\s+calls\s+at\s+(\w+)\.")
NOUNS, KINDS, VERBS, VALUES = map(
    str.split,
    (
        "anchor berth bridge buoy cabin cable canal cargo channel chart contract crane crew deck depot dock engine "
        "fare fuel harbour hull inspection insurance invoice licence lock manifest pier pilot pump quay radar ramp "
        "repair route schedule survey terminal ticket warehouse",
        "annual auxiliary coastal daily deep electric emergency floating foreign heavy inland main mobile night outer "
        "private public regional seasonal shared spare temporary upper weekly winter",
        "approves delays follows limits needs protects replaces serves supplies uses",
        "age cost height length number rating size status volume weight",
    ),
)


def names(chance: random.Random, count: int) -> list[str]:
    """All different."""
    made: dict[str, None] = {}
    while len(made) < count:
        made["".join(chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(4)).title()] = None
    return list(made)


def remark(chance: random.Random) -> str:
    """A sentence that states no fact about a named thing."""
    first, second, third = (f"{chance.choice(KINDS)} {chance.choice(NOUNS)}" for _ in range(3))
    return f"The {first} {chance.choice(VERBS)} the {second} near the {third}."


def ontology(chance: random.Random, terms: int) -> str:
    """The demo's ontology and so many more terms: a third each of classes, relations and attributes."""
    classes = chance.sample([f"{kind} {noun}" for kind, noun in product(KINDS, NOUNS)], terms // 3)
    lines = [FERRIES.read_text(encoding="utf-8")]
    for number, label in enumerate(classes):
        own, other = (f":{each.title().replace(' ', '')}" for each in (label, chance.choice(classes[: number + 1])))
        parent = "" if own == other else f"; rdfs:subClassOf {other}"
        verb, value, described = chance.choice(VERBS), chance.choice(VALUES), f'rdfs:comment "{remark(chance)}"'
        lines += [
            f'{own} a owl:Class ; rdfs:label "{label}" ; {described} {parent} .',
            f':{verb}{own[1:]} a owl:ObjectProperty ; rdfs:label "{verb} {label}" ; '
            f"rdfs:domain {other} ; rdfs:range {own} .",
            f':{value}Of{own[1:]} a owl:DatatypeProperty ; rdfs:label "{value} of {label}" ; '
            f"rdfs:domain {own} ; rdfs:range xsd:integer .",
        ]
    return "\n".join(lines)


def write_ontology(job, terms: int) -> None:
    """As Turtle for factloom, and as TrustGraph's JSON."""
    import factloom

    (turtle := job.inputs / "ontology.ttl").write_text(ontology(job.chance(), terms), encoding="utf-8")
    with factloom.open(job.inputs / "converting") as kb:
        (job.inputs / "ontology.json").write_text(kb.export_ontology(turtle, "trustgraph"), encoding="utf-8")
