"""The list of commands. A run loads only its own, as describing them all takes longer than most queries."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup
from typer.main import get_group

# Each command, in the order of the help page, and the module whose `app` has it.
_MODULES = {
    "demo": "demo",
    "ontology": "ontology_changes",
    "schema": "schemas",
    **dict.fromkeys(("add", "sources", "refused", "remove"), "sources"),
    "status": "operations",
    "ask": "questions",
    **dict.fromkeys(("find", "index"), "search"),
    **dict.fromkeys(("facts", "violations", "export"), "facts"),
    **dict.fromkeys(("sparql", "cypher"), "queries"),
    "graphql": "graphql",
    **dict.fromkeys(("review", "examples", "coverage", "explain"), "review"),
    "collection": "collections",
    **dict.fromkeys(("backup", "restore"), "operations"),
    "eval": "evaluation",
    **dict.fromkeys(("serve", "token", "audit", "configure"), "serving"),
    "mcp": "mcp",
    **dict.fromkeys(("worker", "topics", "dead-letters"), "worker"),
}
_GLOBAL_OPTIONS = ("--home", "--collection", "--workspace", "--url", "--set")


class Commands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = _Loading()  # type: ignore[assignment]  # Nothing is added to it later.

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The global options may also follow the command."""
        moved: list[str] = []
        others: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                others += [word, *words]
            elif word in _GLOBAL_OPTIONS:
                if (value := next(words, None)) is None:
                    raise typer.BadParameter("it needs a value", ctx, param_hint=word)
                moved += [word, value]
            elif word.partition("=")[0] in _GLOBAL_OPTIONS:
                moved.append(word)
            else:
                others.append(word)
        return super().parse_args(ctx, moved + others)


class _Loading(Mapping[str, Any]):
    """The commands by name. Each is imported when it is first looked up."""

    def __getitem__(self, name: str) -> Any:
        return _commands_of(_MODULES[name])[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


@cache
def _commands_of(module: str) -> Mapping[str, Any]:
    # Rich's help pages take longer to import than all the rest.
    holder = typer.Typer(rich_markup_mode=None)
    holder.add_typer(import_module(f"factloom.cli.{module}").app)
    return get_group(holder).commands
