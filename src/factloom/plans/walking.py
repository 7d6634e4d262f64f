"""Every part of a plan."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import TypeVar

Part = TypeVar("Part")


def every(kind: type[Part], tree: object) -> Iterator[Part]:
    """The parts of this kind, at any depth, inner patterns and queries included."""
    if isinstance(tree, kind):
        yield tree
    if is_dataclass(tree):
        tree = tuple(getattr(tree, field.name) for field in fields(tree))
    for branch in tree if isinstance(tree, tuple) else ():
        yield from every(kind, branch)
