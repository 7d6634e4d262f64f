"""Questions about the classes themselves."""

from collections.abc import Sequence

import regex

from factloom.plans.from_ontology import CLASS, OWN_CLASS, SUBCLASS_OF
from factloom.plans.plan import Column, Link, Node, Plan, Query, Ref, call
from factloom.questions.builtin.items import Item
from factloom.questions.builtin.wrapping import whether
from factloom.questions.targets import Target

_KIND = Node("kind", CLASS.id)


def about_classes(items: Sequence[Item], target: Target) -> Query | None:
    tags = "".join(item.tag for item in items).rstrip(".")
    classes = [item.of for item in items if item.of]
    if target.vocabulary.tables:
        return None
    if regex.fullmatch(r"wbV|wk(oC)?[bV]{2}p?", tags):  # "What is Tern?", "What kind of ship is Tern?"
        thing = Node("thing", iri=next(item.name.iri for item in items if item.name))
        links = (Link("thing", OWN_CLASS.id, "kind"),)
        return Plan(nodes=(thing, _KIND), links=links, select=(Column("class", Ref("kind")),)) if thing.iri else None
    if regex.fullmatch(r"bC(ko)?C", tags):  # "Is a ferry a ship?"
        nodes = tuple(Node(f"kind{number}", iri=term.iri) for number, term in enumerate(classes, 1))
        return whether(Plan(nodes=nodes, links=(Link("kind1", SUBCLASS_OF.id, "kind2"),), select=()))
    asks_for_kinds = regex.fullmatch(r"(wb?|#)[lu]*(ko?C|Ck)[br]*C?", tags)
    # "Which animals are mammals?" asks for kinds of animal when no single one is known.
    if not (asks_for_kinds or (regex.fullmatch(r"[w#]CbC?", tags) and _has_only_kinds(classes[-1].id, target))):
        return None
    above = [Node(f"above{number}", iri=term.iri) for number, term in enumerate(classes, 1)]
    shown = Column("count", call("count_distinct", Ref("kind"))) if tags[0] == "#" else Column("class", Ref("kind"))
    upward = tuple(Link("kind", SUBCLASS_OF.id, node.var) for node in above)
    return Plan(nodes=(_KIND, *above), links=upward, select=(shown,))


def _has_only_kinds(class_id: str, target: Target) -> bool:
    populated = whether(Plan(nodes=(Node("member", class_id),), select=()))
    below = (term for term in target.vocabulary.classes.values() if class_id in term.ancestors - {term.id})
    return any(below) and not target.run(populated).rows[0][0]
