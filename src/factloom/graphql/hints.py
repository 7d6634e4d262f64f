"""What to write instead, for the mistakes that everyone makes first."""

import re
from collections.abc import Iterable

from factloom.graphql.tables import Table

_NO_SUBFIELDS = re.compile(r"Field '(\w+)' must not have a selection")
_NO_FIELD = re.compile(r"Cannot query field '(\w+)' on type '(\w+)Type'\.")
_BARE_VALUE = re.compile(r"Expected value of type '(?:String|Int|Float|Boolean|Decimal|Date|Time|Timestamp)Filter'")


def with_hint(message: str, tables: Iterable[Table]) -> str:
    """An error message of graphql-core, with advice if there is any."""
    if _BARE_VALUE.match(message):
        return f"{message} Put the value in a test, such as {{eq: ...}}."
    references = [(table, name, reference) for table in tables for name, reference in table.references.items()]
    if found := _NO_SUBFIELDS.match(message):
        ways = [name for _, name, reference in references if reference.own.name == found[1] and not reference.backwards]
        return f"{message} The row that it refers to is under {_either(ways)}." if ways else message
    if found := _NO_FIELD.match(message):
        ways = [name for table, name, to in references if (to.target.name, table.name.capitalize()) == found.groups()]
        return f"{found[0]} Its rows are under {_either(ways)}." if ways else message
    return message


def _either(names: Iterable[str]) -> str:
    return " or ".join(map(repr, dict.fromkeys(names)))
