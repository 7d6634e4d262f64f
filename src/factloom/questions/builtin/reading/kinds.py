"""Questions about the classes themselves."""

from collections.abc import Sequence

from factloom.plans.from_ontology import CLASS, OWN_CLASS, SUBCLASS_OF
from factloom.plans.plan import Column, Link, Node, Plan, Query, Ref, call
from factloom.questions.builtin.building.wrapping import has_match, whether
from factloom.questions.builtin.items import Item
from factloom.questions.builtin.sentence import Sentence
from factloom.questions.targets import Target

_KIND = Node("kind", CLASS.id)


def about_classes(items: Sequence[Item], target: Target) -> Query | None:
    sentence, classes = Sentence(items), [item.of for item in items if item.of]

    def is_all(pattern: str) -> bool:
        return bool(sentence.match(f"({pattern}) STOP* $"))

    if target.vocabulary.tables:
        return None
    if is_all("WHAT BE NAME | WHAT KIND (OF CLASS)? [BE NAME]{2} IN?"):  # "What is Tern?", "What kind of ship is Tern?"
        thing = Node("thing", iri=next((item.name.iri for item in items if item.name), None))
        links = (Link("thing", OWN_CLASS.id, "kind"),)
        return Plan(nodes=(thing, _KIND), links=links, select=(Column("class", Ref("kind")),)) if thing.iri else None
    if is_all("BE CLASS (KIND OF)? CLASS"):  # "Is a ferry a ship?"
        nodes = tuple(Node(f"kind{number}", iri=term.iri) for number, term in enumerate(classes, 1))
        return whether(Plan(nodes=nodes, links=(Link("kind1", SUBCLASS_OF.id, "kind2"),), select=()))
    # "What kinds of ship are there?", and "Which animals are mammals?" when no single one is known.
    asks_for_kinds = is_all("(WHAT BE? | COUNT) [ALL DISTINCT]* (KIND OF? CLASS | CLASS KIND) [BE THAT]* CLASS?")
    if not (asks_for_kinds or (is_all("[WHAT COUNT] CLASS BE CLASS?") and _has_only_kinds(classes[-1].id, target))):
        return None
    above = [Node(f"above{number}", iri=term.iri) for number, term in enumerate(classes, 1)]
    counted = Column("count", call("count_distinct", Ref("kind")))
    shown = counted if sentence.tag(0) == "COUNT" else Column("class", Ref("kind"))
    upward = tuple(Link("kind", SUBCLASS_OF.id, node.var) for node in above)
    return Plan(nodes=(_KIND, *above), links=upward, select=(shown,))


def _has_only_kinds(class_id: str, target: Target) -> bool:
    below = (term for term in target.vocabulary.classes.values() if class_id in term.ancestors - {term.id})
    return any(below) and not has_match(Plan(nodes=(Node("member", class_id),), select=()), target)
