"""How `factloom add` tells what it has done."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby

from factloom.cli.facts import print_facts
from factloom.cli.output import harmless, print_rows, short, tell
from factloom.namespaces import local_name
from factloom.results import RefusedRow, Rejection, Report

_EXAMPLES = 5


def print_sample(report: Report) -> None:
    if report.sample or report.held or not report.sample_rows:
        print_facts([*report.sample, *report.held])
    for (schema, *columns), rows in groupby(report.sample_rows, lambda row: (row.schema, *row.values)):
        tell(f"Rows for {schema}:")
        print_rows(("line", *columns), ((row.line, *row.values.values()) for row in rows))


def print_summary(report: Report) -> None:
    """The counts, a few examples of what was not accepted, and the command to run next."""
    refused = refused_rows(report)
    refused_count = sum(table.refused for table in report.tables)
    refusals = [f"{short(row.source)}, line {row.line}: {row.reason}" for row in refused]
    violations = [violation.reason for violation in report.violations]
    lines = [
        *_counts(report),
        *_examples("Refused", refusals, "`factloom refused SOURCE`" if refused_count else "--json", refused_count),
        *_examples("Rejected", list(map(_rejection_line, _rejections(report))), "--json"),
        *_examples("Against the ontology, but kept", violations, "`factloom violations`"),
    ]
    print(harmless("\n".join(lines)))
    if refused_count:
        source = shlex.quote(short(refused[0].source))
        tell(f"To mend them: `factloom refused {source} --csv > mend.csv`, then add that.")
    elif report.added and (_accepted_facts(report) or report.held):
        tell("Next: `factloom facts`" + (", or `factloom review` for the held ones." if report.held else "."))
    elif report.added and report.tables:
        tell("Next: `factloom find TEXT`, `factloom graphql QUERY` or `factloom schema show NAME`.")


def refused_rows(report: Report) -> list[RefusedRow]:
    return [item for item in report.rejected if isinstance(item, RefusedRow)]


def _rejections(report: Report) -> list[Rejection]:
    return [item for item in report.rejected if isinstance(item, Rejection)]


def _accepted_facts(report: Report) -> int:
    return report.accepted - sum(table.accepted for table in report.tables) or len(report.sample)


def _counts(report: Report) -> Iterator[str]:
    failed = {failure.source for failure in report.failed}
    sources = {"added": report.added, "unchanged": report.unchanged, "removed": report.removed, "failed": failed}
    if states := [f"{len(names):,} {state}" for state, names in sources.items() if names]:
        yield f"Sources: {', '.join(states)}."
    for table in report.tables:
        yield f"Rows of {table.schema}: {table.accepted:,} accepted, {table.refused:,} refused."
    accepted, held, rejected = _accepted_facts(report), len(report.held), len(_rejections(report))
    has_other_news = report.tables or report.sample_rows or refused_rows(report) or failed
    if accepted or held or rejected or report.unchecked or not has_other_news:
        unchecked = f", {report.unchecked:,} unchecked" if report.unchecked else ""
        yield f"Facts: {accepted:,} accepted, {held:,} held for review, {rejected:,} rejected{unchecked}."
    if report.tokens:
        yield f"Tokens: {report.tokens:,}."


def _examples(title: str, items: Sequence[str], listed_by: str, total: int = 0) -> Iterator[str]:
    """The first few. `total` is how many there are, if the items are not all."""
    if items:
        yield f"{title}:"
        yield from (f"  {item}" for item in items[:_EXAMPLES])
        if (more := (total or len(items)) - _EXAMPLES) > 0:
            yield f"  ... and {more:,} more, which {listed_by} lists."


def _rejection_line(item: Rejection) -> str:
    predicate = local_name(item.predicate) if "://" in item.predicate else item.predicate
    return f"{item.subject} | {predicate} | {item.object}: {item.reason}"
