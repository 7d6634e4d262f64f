"""How a graph lies in a Cypher store. Labels, types and keys are the vocabulary's ids, through `stored_name`.

- Every entity and every class is a node labelled `Resource`, whose `iri` is indexed.
- An entity has a label for each class that it belongs to, superclasses included, and an `is_a` relationship to the
  node of each.
- A class's node is labelled `Class`, and has a `subClassOf` relationship to each class directly above it, and to each
  equivalent one.
- `own_class` leads from an entity to the narrowest of its classes.
- A relation is one relationship for each pair that it holds of, sub-properties and inverses included.
- An attribute is a property: one value if the attribute is `single`, otherwise a list of distinct values, and absent
  where there is none. Values are strings, integers, floats, booleans, dates, local times, local datetimes in UTC,
  and durations. Unless the vocabulary has an attribute `name`, that property holds one label.
- One node labelled `Watermark` says which state of the record this is.
"""

import re
from typing import Literal
from urllib.parse import quote

Dialect = Literal["neo4j", "memgraph", "falkordb"]
RESOURCE, WATERMARK, IRI, NAME, SUBCLASS_OF = "Resource", "Watermark", "iri", "name", "subClassOf"

# Servers read backticks and backslashes in a name differently, so no stored name has one.
_UNSAFE = re.compile(r"[%`\\\x00-\x1f]")


def stored_name(id: str) -> str:
    """Different ids get different names, and none gets one of the layout's own."""
    if id in (RESOURCE, WATERMARK, IRI, SUBCLASS_OF):
        return f"{id}%"
    return _UNSAFE.sub(lambda character: quote(character[0]), id)


def quoted_name(id: str) -> str:
    name = stored_name(id)
    return name if re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name) else f"`{name}`"
