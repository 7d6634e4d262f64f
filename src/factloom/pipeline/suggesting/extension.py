"""An ontology with the terms that some sightings need, as Turtle in which each suggestion gives its reasons."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from textwrap import shorten

from pyoxigraph import Literal, NamedNode

from factloom.namespaces import OWL, RDFS, XSD, local_name
from factloom.ontology.axioms.building import Builder
from factloom.ontology.axioms.vocabulary import DOMAIN, DOMAIN_INCLUDES, RANGE, RANGE_INCLUDES, namespace_of
from factloom.ontology.changes.statements import Statement, statements
from factloom.ontology.files.owl_syntaxes import OWL_PREFIXES
from factloom.ontology.files.reading import OntologyFile, as_ntriples
from factloom.ontology.files.tidying import mend_iri
from factloom.ontology.files.writing import export_ontology
from factloom.ontology.results import Suggestion
from factloom.pipeline.suggesting.needs import DECIMAL, INTEGER, Need, Needs
from factloom.pipeline.suggesting.sightings import Sighting

_QUOTES = 3
_KINDS = ("class", "property", "domain", "range")
_PLAIN_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


class Extension:
    """`base` is the ontology that grows, and `needs` knows those of the whole collection."""

    def __init__(self, base: OntologyFile, needs: Needs, sightings: Sequence[Sighting]) -> None:
        self._base, self._needs, self._ontology = base, needs, needs.ontology
        self._builder = Builder([base], "en")
        own = Counter(map(namespace_of, sorted(self._builder.inventory.classes | self._builder.inventory.properties)))
        self._namespace = own.most_common(1)[0][0] if own else f"{base.iri or 'urn:factloom:ontology'}#"
        self._prefixes = {"": self._namespace} | OWL_PREFIXES | base.prefixes
        self._support: dict[Need, list[Sighting]] = defaultdict(list)
        for sighting in sightings:
            for need in needs.of(sighting):
                self._support[need].append(sighting)
        self._order = sorted(self._support, key=lambda n: (_KINDS.index(n.kind), -len(self._support[n]), n))
        self._iris: dict[Need, str] = {}
        taken = {*self._ontology.classes, *self._ontology.properties, *self._ontology.individuals}
        for need in self._order:
            if not need.wanted:
                self._iris[need] = self._new_iri(need, taken)
                taken.add(self._iris[need])

    def suggestions(self) -> list[Suggestion]:
        return [self._suggestion(need) for need in self._order]

    def turtle(self) -> str:
        said = statements(self._base)
        widened = dict(self._widened(said))
        kept = as_ntriples(triple for each in said if each not in widened for triple in each.triples)
        rest = export_ontology([replace(self._base, ntriples=kept, prefixes=self._prefixes)], "turtle")
        blocks = ["\n".join(f"@prefix {prefix}: <{iri}> ." for prefix, iri in sorted(self._prefixes.items()))]
        # The first header names the ontology, and those of its imports come later.
        blocks += [f"<{self._base.iri}> a {self._short(OWL + 'Ontology')} ."] if self._base.iri else []
        for need in self._order:
            item = self._suggestion(need)
            lines = [f"{item.message} (seen {item.count}×)", *(f"  {quote}" for quote in item.quotes)]
            comment = "".join(f"# {' '.join(line.splitlines())}\n" for line in lines)
            blocks.append((comment + ("" if need.wanted else self._declaration(need))).rstrip())
        blocks.append("\n".join(dict.fromkeys(line for lines in widened.values() for line in lines)))
        if unchanged := "".join(line for line in rest.splitlines(keepends=True) if not line.startswith("@prefix ")):
            blocks.append(f"# The rest is as it was.\n{unchanged}")
        return "\n\n".join(filter(None, blocks)).rstrip() + "\n"

    def _new_iri(self, need: Need, taken: Collection[str]) -> str:
        name = "".join(word[:1].upper() + word[1:] for word in re.findall(r"\w+", need.term)) or "term"
        iri = mend_iri(self._namespace + (name if need.kind == "class" else name[0].lower() + name[1:])).value
        while iri in taken:
            iri += "_"
        return iri

    def _suggestion(self, need: Need) -> Suggestion:
        support = self._support[need]
        if need.kind == "class":
            message = f"new class {self._label(need.term)}"
        elif need.kind == "property":
            domain, range, _ = self._signature(need)
            subjects, objects = (" or ".join(map(self._label, ends)) for ends in (domain, range))
            message = f"new property {need.term}: {subjects or 'anything'} → {objects or 'any entity'}"
        else:
            message = f"wider {need.kind} of {self._ontology.label(need.term)}: also {self._label(need.wanted)}"
        quotes = [
            shorten(quote, 200, placeholder=" ...") for quote in [*dict.fromkeys(s.quote for s in support)][:_QUOTES]
        ]
        return Suggestion(need.kind, self._iris.get(need, need.term), message, len(support), quotes)

    def _signature(self, need: Need) -> tuple[list[str], list[str], bool]:
        """A new property's domain and range, and whether it takes entities."""
        support = self._support[need]
        domain = self._classes([each.subject_type for each in support])
        if 2 * sum(bool(each.object_type) for each in support) >= len(support):
            return domain, self._classes([each.object_type for each in support]), True
        datatypes = {each.datatype for each in support if not each.object_type}
        if datatypes == {INTEGER, DECIMAL}:
            return domain, [DECIMAL], False
        return domain, [*datatypes] if len(datatypes) == 1 else [XSD + "string"], False

    def _classes(self, names: Sequence[str | None]) -> list[str]:
        """The most general of these classes. With untyped things too, only a class that most of the things have."""
        found = [self._needs.class_of(name) for name in names]
        known = {name for name in found if name}
        general = sorted(name for name in known if not any(self._is_below(name, other) for other in known))
        untyped = found.count(None)
        return general if not untyped or (len(general) == 1 and untyped * 2 <= len(found)) else []

    def _is_below(self, name: str, other: str) -> bool:
        return other in self._ontology.ancestors(name) and name not in self._ontology.ancestors(other)

    def _declaration(self, need: Need) -> str:
        if need.kind == "class":
            kind, label, signature = "Class", self._label(need.term), {}
        else:
            domain, range, is_relation = self._signature(need)
            kind, label = "ObjectProperty" if is_relation else "DatatypeProperty", need.term
            signature = {DOMAIN: domain, RANGE: range}
        parts = [f"a {self._short(OWL + kind)}", f"{self._short(RDFS + 'label')} {Literal(label)}"]
        parts += [f"{self._short(side)} {self._any_of(ends)}" for side, ends in signature.items() if ends]
        return f"{self._short(self._iris[need])} " + " ;\n    ".join(parts) + " ."

    def _widened(self, said: list[Statement]) -> Iterator[tuple[Statement, list[str]]]:
        """Each statement that is too narrow, with what replaces it. It may be of a super-property or an inverse."""
        wanted: dict[tuple[str, str], set[str]] = defaultdict(set)
        for need in (need for need in self._order if need.wanted):
            is_range = need.kind == "range"
            for iri, backwards in self._ontology.implied((need.term, is_range)):
                wanted[iri, RANGE if backwards else DOMAIN].add(need.wanted)
            for hint in RANGE_INCLUDES if is_range else DOMAIN_INCLUDES:
                wanted[need.term, hint].add(need.wanted)
        for each in said:
            if not (more := wanted.get((each.subject, each.predicate))):
                continue
            start, target = f"{self._short(each.subject)} {self._short(each.predicate)}", each.triples[0].object
            if each.predicate not in (DOMAIN, RANGE):
                if isinstance(target, NamedNode):
                    yield each, [f"{start} {self._any_of([name])} ." for name in (target.value, *sorted(more))]
            elif each.object == f"<{INTEGER}>":
                yield each, [f"{start} {self._short(DECIMAL)} ."]
            elif groups := self._builder.expressions.filler(str(target).strip("<>")).classes:
                unmet = [{name for name in more if not self._ontology.meets([name], (group,))} for group in groups]
                if any(unmet):
                    wider = (sorted(group | extra) for group, extra in zip(groups, unmet, strict=True))
                    yield each, [f"{start} {self._any_of(names)} ." for names in wider]

    def _any_of(self, names: Sequence[str]) -> str:
        terms = [self._short(self._iris.get(Need("class", name), name)) for name in names]
        union = f"[ a {self._short(OWL + 'Class')} ; {self._short(OWL + 'unionOf')} ( {' '.join(terms)} ) ]"
        return union if len(terms) > 1 else terms[0]

    def _label(self, name: str) -> str:
        return name[0].upper() + name[1:] if Need("class", name) in self._iris else self._ontology.label(name)

    def _short(self, iri: str) -> str:
        name = local_name(iri)
        prefix = next((prefix for prefix, namespace in self._prefixes.items() if namespace + name == iri), None)
        return f"{prefix}:{name}" if prefix is not None and _PLAIN_NAME.fullmatch(name) else f"<{iri}>"
