"""A target's selected terms, its values and the question's names, as a model is shown them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from factloom.names import words
from factloom.plans.from_ontology import LABEL
from factloom.plans.plan import Column, Node, Plan, Ref, call
from factloom.plans.vocabulary import Attribute, Class, Relation, Term, described
from factloom.questions.linking import LinkedName
from factloom.questions.targets import Target

_FEW_VALUES = 8
_MOST_NAMES = 40
_MOST_READINGS = 8


def describe(question: str, target: Target, terms: Sequence[Term], names: Sequence[LinkedName]) -> str:
    by_domain: dict[str, list[Term]] = defaultdict(list)
    for term in terms:
        if isinstance(term, Attribute | Relation):
            by_domain[described(term.domain)].append(term)
    namespaces = Counter(term.iri.removesuffix(term.id) for term in terms if term.iri.endswith(term.id))
    usual = max(namespaces, key=namespaces.__getitem__, default="")
    lines = [f"A term's IRI is <{usual}> and then its id, unless another is given."] if usual else []
    for term in (term for term in terms if isinstance(term, Class)):
        above = ", ".join(sorted(term.ancestors - {term.id}))
        kind = f" (a kind of {above})" if above else ""
        lines.append(f"class {term.id}{kind}{_naming(target, term)}{_about(term, usual)}")
        lines += _properties(by_domain.pop(term.id, []), target, usual)
    for domain, properties in by_domain.items():
        lines += [f"of {domain}", *_properties(properties, target, usual)]
    if readings := list(_readings(question, names)):
        lines += ["", "Possible readings of names in the question:", *readings]
    return "\n".join(lines)


def _properties(terms: Sequence[Term], target: Target, usual: str) -> Iterator[str]:
    for term in terms:
        if isinstance(term, Relation):
            transitive = ", transitive" * term.transitive
            yield f"  relation {term.id} to {described(term.range)}{transitive}{_about(term, usual)}"
        elif isinstance(term, Attribute):
            marks = ", unique" * term.identifies + _values(term, target)
            yield f"  attribute {term.id}: {term.kind}{marks}{_about(term, usual)}"


def _naming(target: Target, term: Class) -> str:
    if target.vocabulary.tables or term.built_in:
        return ""
    label = Ref("thing", LABEL.id)
    labelled = Plan(
        nodes=(Node("thing", term.id),),
        where=call("not", call("is_null", label)),
        select=(Column("label", label),),
        limit=1,
    )
    rows = target.run(labelled).rows
    return f", with labels such as {_quoted(rows[0][0], 40)}" if rows else ", with no labels"


def _values(attribute: Attribute, target: Target) -> str:
    if attribute.built_in or attribute.kind not in ("text", "any", "integer"):
        return ""
    values = attribute.choices or target.samples(attribute.id, _FEW_VALUES + 1)
    complete = bool(attribute.choices) or len(values) <= _FEW_VALUES
    shown = ", ".join(_quoted(value, 40) for value in (values[:30] if complete else values[:3]))
    return f", {'values' if complete else 'such as'} {shown}" if values else ", with no values"


def _about(term: Term, usual: str) -> str:
    label = [] if words(term.label) in words(term.id) else [term.label]
    said = "; ".join([*label, *term.synonyms[:3], *filter(None, [" ".join(term.description.split())[:200]])])
    iri = f" <{term.iri}>" if term.iri not in ("", usual + term.id) else ""
    return iri + (f" // {said}" if said else "")


def _readings(question: str, names: Sequence[LinkedName]) -> Iterator[str]:
    by_span: dict[tuple[int, int], list[LinkedName]] = defaultdict(list)
    for name in sorted(names, key=lambda name: -name.score):
        by_span[name.start, name.end].append(name)
    for (start, end), found in sorted(list(by_span.items())[:_MOST_NAMES]):
        for name in found[:_MOST_READINGS]:
            kinds = f" ({', '.join(sorted(name.classes))})" if name.classes else ""
            meaning = f"the entity <{name.iri}>{kinds}" if name.iri else f"a value of {name.attribute}"
            yield f"  {_quoted(question[start:end], 80)}: {_quoted(name.value, 200)}, {meaning}"


def _quoted(value: object, length: int) -> str:
    if isinstance(value, int | float):
        return json.dumps(value)
    return json.dumps(str(value)[:length] + "…" * (len(str(value)) > length), ensure_ascii=False)
