"""What kind of value a property's literals are, whatever its range says, and how a query is to read them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from pyoxigraph import Store

from factloom.namespaces import XSD
from factloom.plans.sparql.layout import HOLE, Form, Stored
from factloom.plans.sparql.terms import DATATYPES, NUMBERS
from factloom.plans.vocabulary import Kind
from factloom.stores.graph.closure import batched
from factloom.stores.graph.ntriples import Batch, quads_of, read_triple, suffix_of, write_term
from factloom.values import datatypes as xsd

# A literal's text and datatype, or a resource and nothing, as in an Edge.
Term = tuple[str, str]

_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d:\d\d(\.\d+)?"
# Oxigraph holds 18 digits on either side of the point.
_SHAPES: dict[Form, str] = {
    "integer": r"[-+]?\d{1,18}",
    "number": r"[-+]?\d{1,18}(\.\d{1,18})?",
    "double": r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?",
    "boolean": "true|false",
    "date": _DAY,
    "time": _CLOCK,
    "timestamp": f"{_DAY}T{_CLOCK}",
    "duration": r"-?P(\d+D)?(T[\dHMS.]+)?",
}
_FORMS: dict[str, Form] = {datatype.strip("<>"): form for form, datatype in DATATYPES.items()}
_FORMS |= {xsd.FLOAT: "double", xsd.YEAR: "integer", xsd.DURATION: "duration"}
_TEXT = f"STR({HOLE})"
_LOCAL = f'REPLACE({_TEXT}, "(Z|[-+][0-9]{{2}}:[0-9]{{2}})$", "")'
_READINGS: dict[Form, str] = {form: f"{datatype}({_TEXT})" for form, datatype in DATATYPES.items()} | {
    "text": _TEXT,
    "date": f"{DATATYPES['date']}({_LOCAL})",
    "time": f"{DATATYPES['time']}({_LOCAL})",
    "timestamp": f'({DATATYPES["timestamp"]}(REPLACE({_LOCAL}, "^(.{{10}})$", "$1T00:00:00")) - '
    f'COALESCE(TIMEZONE({HOLE}), "PT0S"^^{DATATYPES["duration"]}))',
}


def as_kept(texts: Iterable[str], datatype: str) -> dict[str, Term]:
    """What each text is in the graph. Oxigraph keeps numbers and dates by value, so that the xsd:int 01 is 1."""
    if not datatype.startswith(XSD) or datatype == xsd.STRING:
        return {text: (text, datatype) for text in texts}
    kept = {}
    for batch in batched(texts):
        store = Store()
        triples = [f"_:{place} <{XSD}> {write_term(text, datatype)}" for place, text in enumerate(batch)]
        store.extend(quads_of([Batch("", triples)]))
        for edge in (read_triple(str(quad)) for quad in store):
            kept[batch[int(edge.subject[2:])]] = edge.object, edge.datatype
    return kept


def stored_as(literals: Iterable[Term], declared: Kind, path: str) -> Stored:
    """Texts count as numbers or dates only if all of them are such, and the range or the other values say so."""
    spelt: dict[str, list[str]] = defaultdict(list)
    for text, datatype in literals:
        spelt[datatype].append(text)
    if not spelt:
        return Stored(path=path, form=declared)
    forms = {datatype: _form(datatype, texts) for datatype, texts in spelt.items()}
    typed: set[Form] = set(forms.values()) - {"text"}
    texts = [text for datatype, form in forms.items() if form == "text" for text in spelt[datatype]]
    if texts:
        typed.add(_form_of_texts(texts, _common(typed or {declared})))
    form = _common(typed)
    suffixes = tuple(sorted(map(suffix_of, spelt)))
    if form == "any":
        return Stored(path=path, form=form)
    if form == "text":
        return Stored(path=path, form=form, reading=HOLE if suffixes == ("",) else _TEXT, suffixes=suffixes)
    if suffixes == (f"^^{DATATYPES[form]}",) and _all_are(form, spelt):
        return Stored(path=path, form=form, suffixes=suffixes)
    by_value = form in NUMBERS and not texts and _all_are("number", spelt)
    return Stored(path=path, form=form, reading=_READINGS[form], suffixes=suffixes if by_value else ())


def _form(datatype: str, texts: list[str]) -> Form:
    form = _FORMS.get(xsd.family(datatype), _FORMS.get(datatype, "text"))
    if form in ("integer", "number") and not _fit(form, texts) and _fit("double", texts):
        return "double"
    return "text" if form == "duration" and not _fit(form, texts) else form


def _form_of_texts(texts: list[str], expected: Form) -> Form:
    tried = NUMBERS if expected in NUMBERS else (expected,) if expected in _SHAPES else ()
    return next((form for form in tried if _fit(form, texts)), "text")


def _common(forms: set[Form]) -> Form:
    if forms <= set(NUMBERS):
        return max(forms, key=NUMBERS.index)
    return "timestamp" if forms == {"date", "timestamp"} else min(forms) if len(forms) == 1 else "any"


def _all_are(form: Form, spelt: Mapping[str, list[str]]) -> bool:
    return all(_fit(form, texts) for texts in spelt.values())


def _fit(form: Form, texts: list[str]) -> bool:
    return all(map(re.compile(_SHAPES[form], re.ASCII).fullmatch, texts))
