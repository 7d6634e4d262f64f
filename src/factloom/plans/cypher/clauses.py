"""The clauses of one pattern. They are written out last, since using an attribute anywhere can add one."""

from __future__ import annotations

from dataclasses import dataclass, field

from factloom.plans.cypher.terms import Unsayable
from factloom.plans.plan import Ref


@dataclass
class Clauses:
    portable: bool
    names: dict[Ref, str] = field(default_factory=dict)
    """Its variables: of nodes, of columns, and of attributes whose values repeat the match."""
    matched: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    """Those of the relationships that it matches."""
    has_paths: bool = False
    later: list[str] = field(default_factory=list)
    """Subqueries and UNWINDs, which follow the MATCH."""
    optional: list[Clauses] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    """Subqueries that stand in for EXISTS."""
    conditions: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        lines = [f"MATCH {', '.join(self.matched)}"] if self._is_one_match() else [f"MATCH {m}" for m in self.matched]
        if self.has_paths:
            lines.append("WITH DISTINCT *")  # Several paths can link one pair.
        lines += [*self.later, *(part._as_optional() for part in self.optional), *self.tests]
        if self.conditions:
            if not (lines and lines[-1].startswith(("MATCH", "WITH"))):
                lines.append("WITH *")
            lines.append(f"WHERE {' AND '.join(self.conditions)}")
        return lines

    def _is_one_match(self) -> bool:
        """One MATCH never uses a relationship twice, as two links of a plan may."""
        return bool(self.matched) and len(set(self.types)) == len(self.types)

    def _as_optional(self) -> str:
        # FalkorDB makes each link of an optional match optional on its own, and can lose its conditions.
        is_simple = len(self.matched) == 1 and not self.conditions if self.portable else self._is_one_match()
        if is_simple and not (self.has_paths or self.later or self.tests):
            return "OPTIONAL " + " ".join(self.lines())
        if self.portable:
            raise Unsayable("an optional part that is more than one match")
        return block("OPTIONAL CALL (*)", [*self.lines(), f"RETURN {', '.join(self.names.values())}"])


def block(opening: str, lines: list[str]) -> str:
    if len(lines) == 1 and "\n" not in lines[0]:
        return f"{opening} {{ {lines[0]} }}"
    return f"{opening} {{\n  " + "\n".join(lines).replace("\n", "\n  ") + "\n}"
