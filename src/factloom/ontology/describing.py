"""An ontology in words, for people to read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from factloom.namespaces import local_name
from factloom.ontology.hierarchy import Ontology, SomeTerm
from factloom.ontology.terms import Class, Property, Requirement, Restriction
from factloom.values.data_range import ANY_LITERAL, DataRange

_MOST_LISTED = 8


def outline(ontology: Ontology) -> str:
    """The class tree, the properties and the individuals, by label. Borrowed terms are left out."""
    sections = {
        "Classes": list(_class_tree(ontology)),
        "Properties": [_property_line(ontology, term) for term in _by_label(ontology.properties.values())],
        "Individuals": list(_individual_lines(ontology)),
    }
    return "\n\n".join("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)


def describe_requirement(ontology: Ontology, requirement: Requirement) -> str:
    groups = [" or ".join(sorted(map(ontology.label, group))) for group in requirement]
    return " and ".join(f"({group})" if len(groups) > 1 and " or " in group else group for group in groups)


def describe_objects(ontology: Ontology, term: Property) -> str:
    objects = _alternatives(ontology, term.range, term.range_individuals, term.values)
    if term.takes_entities and not (term.range or term.range_individuals):
        objects.insert(0, "any entity")
    return " or ".join(objects)


def describe_signature(ontology: Ontology, term: Property) -> str:
    return f"{describe_requirement(ontology, term.domain) or 'anything'} → {describe_objects(ontology, term)}"


def describe_values(values: DataRange) -> str:
    limits = {
        "≥ {}": values.min_inclusive,
        "> {}": values.min_exclusive,
        "≤ {}": values.max_inclusive,
        "< {}": values.max_exclusive,
        "length ≥ {}": values.min_length,
        "length ≤ {}": values.max_length,
        "at most {} digits": values.total_digits,
        "at most {} decimals": values.fraction_digits,
        "one of {}": _few(f'"{text}"' for text in values.one_of) or None,
    }
    facets = [form.format(limit) for form, limit in limits.items() if limit is not None]
    facets += [f"matching {pattern}" for pattern in values.patterns]
    name = "any value" if values.datatype == ANY_LITERAL else local_name(values.datatype)
    return f"{name} [{', '.join(facets)}]" if facets else name


def describe_restriction(ontology: Ontology, restriction: Restriction) -> str:
    low, high = restriction.minimum, restriction.maximum
    if restriction.only:
        amount = "only"
    elif high is None:
        amount = f"at least {low}"
    elif low == high:
        amount = f"exactly {high}"
    else:
        amount = f"{low} to {high}" if low else f"at most {high}"
    name = ("inverse of " if restriction.inverse else "") + ontology.label(restriction.property)
    filler = _alternatives(ontology, restriction.classes, restriction.individuals, restriction.values)
    return f"{name}: {amount} {' or '.join(filler)}".rstrip()


def _class_tree(ontology: Ontology) -> Iterator[str]:
    classes = _by_label(ontology.classes.values())
    children: dict[str, list[Class]] = defaultdict(list)
    for term in classes:
        for parent in term.parents:
            children[parent].append(term)
    roots = [term for term in classes if all(ontology.classes[parent].borrowed for parent in term.parents)]
    shown: set[str] = set()
    # Classes in a cycle lie under no root, so every class gets a turn after the roots.
    for root in roots + classes:
        waiting = [] if root.iri in shown else [(root, "")]
        while waiting:
            term, indent = waiting.pop()
            if term.iri in shown:
                yield f"{indent}{term.label} (see above)"
                continue
            shown.add(term.iri)
            yield indent + _with_remarks(term.label, _class_remarks(ontology, term))
            yield from (f"{indent}  - {describe_restriction(ontology, limit)}" for limit in term.restrictions)
            waiting += [(child, indent + "  ") for child in reversed(children[term.iri])]


def _class_remarks(ontology: Ontology, term: Class) -> Iterator[str]:
    if equivalents := [iri for iri in term.equivalents if not ontology.classes[iri].borrowed]:
        yield f"same as {_labels(ontology, equivalents)}"
    if term.disjoint:
        yield f"never {_labels(ontology, term.disjoint)}"
    if term.members:
        yield f"one of {_labels(ontology, term.members)}"
    yield from (f"identified by {_labels(ontology, key)}" for key in term.keys)
    if term.deprecated:
        yield "deprecated"


def _property_line(ontology: Ontology, term: Property) -> str:
    parents = [iri for iri in term.parents if not ontology.properties[iri].borrowed]
    equivalents = [iri for iri in term.equivalents if not ontology.properties[iri].borrowed]
    remarks = {
        "at most one": term.functional,
        "identifies its subject": term.inverse_functional,
        "transitive": term.transitive,
        "symmetric": term.iri in term.inverses,
        f"inverse of {_labels(ontology, term.inverses - {term.iri})}": term.inverses - {term.iri},
        f"a kind of {_labels(ontology, parents)}": parents,
        f"same as {_labels(ontology, equivalents)}": equivalents,
        "deprecated": term.deprecated,
    }
    return _with_remarks(
        f"{term.label}: {describe_signature(ontology, term)}", (remark for remark, holds in remarks.items() if holds)
    )


def _individual_lines(ontology: Ontology) -> Iterator[str]:
    by_type: dict[str, list[str]] = defaultdict(list)
    for term in _by_label(ontology.individuals.values()):
        for iri in ontology.most_specific(term.types) or [""]:
            by_type[ontology.label(iri) or "(no class)"].append(term.label)
    return (f"{name}: {_few(labels)}" for name, labels in sorted(by_type.items()))


def _alternatives(
    ontology: Ontology, classes: Requirement, individuals: frozenset[str], values: Iterable[DataRange]
) -> list[str]:
    entities = f"{{{_labels(ontology, individuals)}}}" if individuals else describe_requirement(ontology, classes)
    return list(filter(None, [entities, *map(describe_values, values)]))


def _by_label(terms: Iterable[SomeTerm]) -> list[SomeTerm]:
    own = (term for term in terms if not term.borrowed)
    return sorted(own, key=lambda term: (term.deprecated, term.label.casefold(), term.iri))


def _with_remarks(text: str, remarks: Iterable[str]) -> str:
    joined = "; ".join(remarks)
    return f"{text} ({joined})" if joined else text


def _labels(ontology: Ontology, iris: Iterable[str]) -> str:
    return _few(sorted(map(ontology.label, iris)))


def _few(names: Iterable[str]) -> str:
    listed = list(names)
    more = f" and {len(listed) - _MOST_LISTED} more" if len(listed) > _MOST_LISTED else ""
    return ", ".join(listed[:_MOST_LISTED]) + more
