"""A pattern's variables, links and attributes, as triple patterns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf

from factloom.plans.from_ontology import CLASS, IS_A, OWN_CLASS, SUBCLASS_OF
from factloom.plans.plan import Link, Node, Ref, Rows
from factloom.plans.sparql.layout import HOLE, Layout
from factloom.plans.sparql.terms import NOTHING, Term, iri
from factloom.plans.sparql.text import Group, Step, Variables, braced, filtered, optional_value

# From this many constants, Oxigraph would rather read a whole class than start from them.
_MANY = 10
_TO_CLASSES = (IS_A.id, OWN_CLASS.id, SUBCLASS_OF.id)


@dataclass(eq=False)
class Frame:
    """One pattern. A Ref gets its variable, and its triple pattern, when it is first used."""

    layout: Layout
    variables: Variables
    nodes: Mapping[str, Node | Rows]
    optional: bool = False
    group: Group = field(default_factory=Group)
    required: set[Ref] = field(default_factory=set)
    """A match in which one of these is null is of no use."""
    names: dict[Ref, str] = field(default_factory=dict)
    preferred: Mapping[Ref, str] = field(default_factory=dict)
    """The variables of the columns that select a Ref as it is."""
    terms: dict[Ref, Term] = field(default_factory=dict)
    _guards: dict[str, str] = field(default_factory=dict)
    _memberships: dict[str, Step] = field(default_factory=dict)

    def name(self, ref: Ref) -> str:
        if ref not in self.names:
            wanted = f"{ref.var} {ref.attribute}" if ref.attribute else ref.var
            self.names[ref] = self.preferred.get(ref) or self.variables.new(wanted)
        return self.names[ref]

    def known(self) -> list[str]:
        return [*self.names.values(), *self._guards.values()]

    def subject(self, var: str) -> str:
        node = self.nodes[var]
        return iri(node.iri) if isinstance(node, Node) and node.iri is not None else self.name(Ref(var))

    def subject_outside(self, var: str) -> str:
        """A variable of this optional pattern, as a subject outside it.

        An unbound variable would match anything, so a null is replaced by what matches nothing.
        """
        if var not in self._guards:
            self._guards[var] = self.variables.new(f"{var} if any")
            self.group.afterwards.append(
                f"BIND(COALESCE({self.term(Ref(var)).text}, {NOTHING}) AS {self._guards[var]})"
            )
        return self._guards[var]

    def term(self, ref: Ref) -> Term:
        if ref not in self.terms:
            self.terms[ref] = self._attribute(ref, ref.attribute) if ref.attribute else self._thing(ref)
        return self.terms[ref]

    def value(self, subject: str, attribute: str, variable: str) -> tuple[str, list[str], Term]:
        """The triple pattern for a value, the conditions that go with it, and the value."""
        stored = self.layout.properties[attribute]
        term = Term(stored.reading.replace(HOLE, variable), stored.form, stored.reading in (HOLE, f"STR({HOLE})"))
        conditions = [f"isLiteral({variable})"] if stored.mixed else []
        return f"{subject} {stored.path} {variable} .", conditions, term

    def add_class(self, node: Node, links: Sequence[Link]) -> None:
        relations = [link.relation for link in links if node.var in (link.subject, link.object)]
        if node.of == CLASS.id and SUBCLASS_OF.id in relations:
            return
        subject = self.subject(node.var)
        ways = [_filled(way, subject) for way in self.layout.members[node.of]] if node.of else []
        if node.of == CLASS.id:
            self._keep_classes(subject)
        if len(ways) == 1 and "[]" not in ways[0].split():
            size = 0 if node.iri else self.layout.class_sizes.get(node.of or "", 0)
            self.group.steps.append(self._memberships.setdefault(node.var, Step(f"{ways[0]} .", size=size)))
        elif ways and (relations or node.iri):
            self.group.filters.append(f"({' || '.join(f'EXISTS {braced([way])}' for way in ways)})")
        elif ways:
            union = braced(["\nUNION ".join(braced([way]) for way in ways)])
            self.group.steps.append(Step(braced([f"SELECT DISTINCT {subject} WHERE {union}"]), subquery=True))

    def add_link(self, link: Link, subject: str, object: str) -> None:
        stored = self.layout.properties[IS_A.id if link.relation == OWN_CLASS.id else link.relation]
        path = stored.path
        if link.transitive and link.relation not in _TO_CLASSES:
            path = f"({path})+" if "|" in path else f"{path}+"
        matches = inf
        if subject.startswith("<"):
            matches = 1
        elif object.startswith("<"):
            matches = stored.sharing
        size = 0 if link.transitive else stored.size
        self.group.steps.append(Step(f"{subject} {path} {object} .", matches, size=size))
        if matches == inf:
            self._leave_out_class(link.subject, stored.implied)
            self._leave_out_class(link.object, stored.implied_of_objects)
        if stored.mixed:
            self.group.filters.append(f"!isLiteral({object})")
        if link.relation in _TO_CLASSES:
            self._keep_classes(object)
        if link.relation == SUBCLASS_OF.id:
            self._keep_classes(subject)
            self.group.filters.append(f"({subject} != {object})")
        if link.relation == OWN_CLASS.id:
            self.group.filters.append(self._has_no_narrower_class(subject, object))

    def add_look_up(self, var: str, attribute: str, literals: Sequence[str], may_repeat: bool) -> None:
        """Match the things whose attribute is one of the literals. With `may_repeat`, one thing can have several."""
        stored, subject = self.layout.properties[attribute], self.subject(var)
        matches = stored.sharing * len(literals)
        if len(literals) == 1:
            self.group.steps.append(Step(f"{subject} {stored.path} {literals[0]} .", matches))
            return
        variable = self.variables.new(f"{var} {attribute}")
        lines = [f"VALUES {variable} {{ {' '.join(literals)} }}", f"{subject} {stored.path} {variable} ."]
        if may_repeat:
            lines = [braced([f"SELECT DISTINCT {subject} WHERE {braced(lines)}"])]
        leads = may_repeat and len(literals) >= _MANY
        self.group.steps += [Step(line, matches, subquery=may_repeat, leads=leads) for line in lines]

    def _thing(self, ref: Ref) -> Term:
        subject = self.subject(ref.var)
        if self.optional and subject.startswith("<"):
            self.group.values.append(Step(f"BIND({subject} AS {self.name(ref)})"))
            subject = self.name(ref)
        return Term(subject, "entity", True)

    def _attribute(self, ref: Ref, attribute: str) -> Term:
        stored, node = self.layout.properties[attribute], self.nodes[ref.var]
        variable = self.name(ref) if stored.reading == HOLE else self.variables.new(f"{ref.var} {attribute}")
        triple, conditions, term = self.value(self.subject(ref.var), attribute, variable)
        of = node.of if isinstance(node, Node) else None
        size = stored.size if triple.startswith("?") else 0
        if ref in self.required or of in stored.complete:
            self._leave_out_class(ref.var, stored.implied)
            self.group.steps.append(Step(triple, size=size))
            self.group.filters += conditions
            return term
        self.group.values.append(optional_value(triple, conditions, size))
        return replace(term, certain=False)

    def _has_no_narrower_class(self, subject: str, own_class: str) -> str:
        other = self.variables.new("other class")
        below = self.layout.properties[SUBCLASS_OF.id].path
        is_narrower = [
            f"({other} != {own_class})",
            f"EXISTS {{ {other} {below} {own_class} }}",
            f"NOT EXISTS {{ {own_class} {below} {other} }}",
        ]
        return f"NOT EXISTS {braced([f'{subject} a {other} .', *map(filtered, is_narrower)])}"

    def _leave_out_class(self, var: str, implied: frozenset[str]) -> None:
        """Drop the test of a variable's class, if a property that it is known to have implies that class."""
        if var in self._memberships and isinstance(node := self.nodes[var], Node) and node.of in implied:
            self.group.steps.remove(self._memberships.pop(var))

    def _keep_classes(self, name: str) -> None:
        """Keep a variable to the user's own named classes."""
        others = f" && {name} NOT IN ({', '.join(self.layout.not_classes)})" if self.layout.not_classes else ""
        if name.startswith("?") and (condition := f"(isIRI({name}){others})") not in self.group.filters:
            self.group.filters.append(condition)


def _filled(pattern: str, subject: str) -> str:
    """An IRI in the pattern can hold the hole's characters too."""
    return " ".join(subject if word == HOLE else word for word in pattern.split(" "))
