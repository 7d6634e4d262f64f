"""Scores selection: python -m benchmarks.quality.selection DATA [--cases N] [--only PART]

DATA holds extraction/*/{ontology.ttl,cases.jsonl} and ontologies/schemaorg.ttl.
"""

import argparse
import json
import random
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from factloom.documents.sentences import split_sentences
from factloom.models.embedder import open_embedder
from factloom.names import words
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import read_ontology
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.selection.selecting import Selection, Selector
from factloom.settings import Settings

# The weights were fitted on these folders alone.
TUNED = {f"webnlg-{name}" for name in ("airport", "athlete", "company", "food", "university", "writtenwork")}
TUNED |= {f"tekgen-{name}" for name in ("movie", "space", "nature")}
SCHEMA_ORG = Path("ontologies/schemaorg.ttl")


@dataclass(frozen=True)
class Case:
    text: str
    gold: frozenset[str]
    """The labels of the properties that it states."""


def sentences(text: str) -> list[str]:
    return [text[sentence.start : sentence.end] for sentence in split_sentences(text)]


def read_cases(folder: Path, limit: int) -> list[Case]:
    rows = map(json.loads, (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines())
    cases = [Case(row["text"], frozenset(words(p) for _, p, _ in row["triples"])) for row in rows if row["triples"]]
    return random.Random(0).sample(cases, min(limit, len(cases)))


def load(paths: Iterable[Path]) -> Ontology:
    return build_ontology([read_ontology(path) for path in paths])


def open_selector(ontology: Ontology) -> Selector:
    chosen = Settings(threads=1)
    return Selector(ontology, open_embedder(chosen), chosen, sys.exit)


def recall(case: Case, selection: Selection) -> float:
    return len(case.gold & {words(term.label) for term in selection.properties}) / len(case.gold)


def together(data: Path, cases: dict[Path, list[Case]]) -> dict[str, dict[str, float]]:
    """Every ontology and schema.org are loaded. In a pair, a text from another folder follows the case's own."""
    selector = open_selector(load([*(folder / "ontology.ttl" for folder in cases), data / SCHEMA_ORG]))
    figures = {}
    for folder, own in cases.items():
        others = [case for other in cases if group_of(other.name) == group_of(folder.name) for case in cases[other]]
        partners = random.Random(0).sample(others, len(own))
        selections = [selector.select(sentences(case.text)) for case in own]
        pairs = [selector.select(sentences(f"{a.text}\n\n{b.text}")) for a, b in zip(own, partners, strict=True)]
        figures[folder.name] = {
            "recall": fmean(map(recall, own, selections)),
            "in a pair": fmean(map(recall, own, pairs)),
            "properties": fmean(len(selection.properties) for selection in selections),
            "classes": fmean(len(selection.classes) for selection in selections),
        }
    return figures


def alone(folder: Path, cases: list[Case], off_topic: list[Case]) -> dict[str, float]:
    """A matched property is right if it is in the gold. A class is right if it is, or is above, the domain or range of
    a gold property, or if the text has its label. Gold is incomplete, so these are lower bounds."""
    ontology = load([folder / "ontology.ttl"])
    selector = open_selector(ontology)
    properties, classes, listed, selections = [], [], [], []
    for case in cases:
        selections.append(selection := selector.select(sentences(case.text)))
        gold = [term for term in ontology.properties.values() if words(term.label) in case.gold]
        concerned = ontology.closure(iri for term in gold for group in term.domain + term.range for iri in group)
        listed += [words(term.label) in case.gold for term in selection.properties]
        properties += [words(term.label) in case.gold for term in selection.properties if term.iri in selection.scores]
        classes += [
            term.iri in concerned or words(term.label) in words(case.text)
            for term in selection.classes
            if term.iri in selection.scores
        ]
    return {
        "terms right": fmean(properties + classes or [0]),
        "properties right": fmean(properties or [0]),
        "with unscored": fmean(listed or [0]),
        "recall": fmean(map(recall, cases, selections)),
        "filled recall": fmean(recall(case, selector.select(sentences(case.text), fill=True)) for case in cases),
        "other topics": fmean(len(selector.select(sentences(case.text)).scores) for case in off_topic),
    }


def group_of(name: str) -> str:
    return name if name == "redocred" else "tuned on" if name in TUNED else "kept aside"


def show(title: str, figures: dict[str, dict[str, float]]) -> None:
    columns = list(next(iter(figures.values())))
    print(f"\n{title:28}" + "".join(f"{column:>18}" for column in columns))
    rows = {name: list(row.values()) for name, row in figures.items() if group_of(name) != name}
    for group in sorted(set(map(group_of, figures))):
        members = [row for name, row in figures.items() if group_of(name) == group]
        rows[f"MEAN {group}"] = [fmean(row[column] for row in members) for column in columns]
    for name, row in rows.items():
        print(f"{name:28}" + "".join(f"{value:18.3f}" for value in row))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", type=int, default=100, help="how many to sample from each folder")
    parser.add_argument("--only", choices=["together", "alone"])
    options = parser.parse_args()
    folders = [folder for folder in sorted(options.data.glob("extraction/*")) if not folder.name.endswith("-unseen")]
    cases = {folder: read_cases(folder, options.cases) for folder in folders}
    if options.only in (None, "together"):
        show("All loaded together", together(options.data, cases))
    if options.only in (None, "alone"):
        off_topic = {own: [case for f in folders if f != own for case in cases[f][:2]] for own in folders}
        show("One small ontology", {own.name: alone(own, cases[own], off_topic[own]) for own in folders})


if __name__ == "__main__":
    main()
