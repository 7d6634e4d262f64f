"""GraphQL's names are ASCII letters, digits and underscores. The names of schemas and fields can be anything."""

import re
from collections.abc import Iterable

from anyascii import anyascii

from factloom.plans.vocabulary import unique_name

_VALID = re.compile(r"(?!__)[A-Za-z_][A-Za-z0-9_]*")


def graphql_names(names: Iterable[str], taken: set[str]) -> dict[str, str]:
    """A name that is valid and free stays. The others are spelt in ASCII, and numbered if they then clash."""
    given = list(names)
    kept = {name for name in given if _VALID.fullmatch(name)} - taken
    taken |= kept
    return {name: name if name in kept else unique_name(_spelt(name), taken) for name in given}


def _spelt(name: str) -> str:
    if _VALID.fullmatch(name):
        return name
    spelt = "_".join(re.findall("[A-Za-z0-9]+", anyascii(name))) or "unnamed"
    return f"_{spelt}" if spelt[0].isdigit() else spelt
