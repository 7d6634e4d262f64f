"""Every part of a plan."""

from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import TypeVar

from factloom.plans.plan import Node, Query, Value

Part = TypeVar("Part")


def every(kind: type[Part], tree: object) -> Iterator[Part]:
    """The parts of this kind, at any depth, inner patterns and queries included."""
    if isinstance(tree, kind):
        yield tree
    fields = vars(tree).values() if is_dataclass(tree) else ()
    for branch in tree if isinstance(tree, tuple) else fields:
        if branch and not isinstance(branch, str):
            yield from every(kind, branch)


def texts_of(query: Query) -> list[str]:
    """The IRIs and other texts that it names."""
    constants = [*(node.iri for node in every(Node, query)), *(value.value for value in every(Value, query))]
    return [constant for constant in constants if isinstance(constant, str)]
