"""Scores fuzzy search: python -m benchmarks.quality.search DATA [--only PART] [--values N]

DATA holds matching/*/{values.csv,queries.csv}. Times are CPU time on one thread. `scale` compares the search with
an exact one. It embeds every value, so give it --home to keep them.
"""

import argparse
import csv
import random
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, median, quantiles
from tempfile import TemporaryDirectory
from unittest.mock import patch

import factloom
from factloom.evaluation.matching import evaluate_matching
from factloom.models.embedder import open_embedder
from factloom.progress import Progress
from factloom.search import ranking, text_index, vector_files
from factloom.settings import Settings

SETTINGS = Settings(threads=1)
SCHEMA = {"name": "places", "fields": [{"name": "id", "type": "int"}, {"name": "text", "indexed": True}]}


def read_texts(data: Path, pattern: str) -> list[str]:
    texts = []
    for path in sorted(data.glob(f"matching/{pattern}/values.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            texts += [row["text"] for row in csv.DictReader(file)]
    return texts


def accuracy(data: Path, scratch: Path) -> None:
    """The weights were fitted on every other AutoFJ set, and on every other address and product, from the first."""
    sets = sorted(data.glob("matching/autofj-*"))
    for half, name in enumerate(("tuned", "kept aside")):
        for source in ("chicago-addresses", "abt-buy"):
            folder = scratch / f"{source}-{half}"
            folder.mkdir()
            (folder / "values.csv").write_bytes((data / "matching" / source / "values.csv").read_bytes())
            header, *lines = (data / "matching" / source / "queries.csv").read_bytes().splitlines(keepends=True)
            (folder / "queries.csv").write_bytes(b"".join([header, *lines[half::2]]))
            print(name, evaluate_matching([folder], SETTINGS, None, Progress())[0], flush=True)
        print(name, "AutoFJ", evaluate_matching(sets[half::2], SETTINGS, None, Progress())[-1], flush=True)


def made_up_values(data: Path, count: int) -> list[str]:
    """Addresses and names, of words that are as common as they are in the data."""
    words, chance = [word for text in read_texts(data, "autofj-*") for word in text.split()], random.Random(0)
    words = [word for word in words if word.isalpha() and word.istitle()]
    values: dict[str, None] = {}
    while len(values) < count:
        if len(values) % 2:
            values[" ".join(chance.choices(words, k=chance.randint(2, 4)))] = None
        else:
            kind = chance.choice(["St", "Ave", "Rd", "Lane"])
            values[f"{chance.randint(1, 9999)} {chance.choice(words)} {kind}".upper()] = None
    return list(values)


def misspelt(value: str, chance: random.Random) -> str:
    place = chance.choice([place for place, character in enumerate(value) if character.isalpha()])
    return (value[:place] + value[place + 1 :]).title().replace(" Rd", " Road")


def scale(values: Sequence[str], home: Path, scratch: Path) -> None:
    chance = random.Random(1)
    wanted = chance.sample(values, 300)
    queries = [misspelt(value, chance) for value in wanted]
    with factloom.open(home, threads=1, search_embeddings=False) as kb:
        load(kb, values, home / "values.csv")
        print(f"3-grams of {len(values):,} values: {seconds(kb.refresh):.1f} s", flush=True)
    with factloom.open(home, threads=1) as kb:
        print(f"Embedding: {seconds(kb.refresh):.0f} s", flush=True)
        kb.find("warm", "places")
        for name, search in (
            ("find", lambda text: kb.find(text, "places")),
            ("look-up by spelling", lambda text: kb._look_up([text], [("places", "text")], meaning=False)),
        ):
            times = [1000 * seconds(search, query) for query in queries]
            print(f"{name}: median {median(times):.1f} ms, p95 {quantiles(times, n=20)[-1]:.1f} ms", flush=True)
        for name, sought in (("text", queries[:100]), ("vector", list(open_embedder(SETTINGS).embed(queries[:100])))):
            found = [[match.text for match in matches] for matches in kb.find_all(sought, "places")]
            with (
                patch.object(vector_files, "MOST_EXACT", sys.maxsize),
                patch.object(text_index, "MOST_POSTINGS", sys.maxsize),
                patch.object(ranking, "BY_GRAMS", 2000),
                patch.object(ranking, "BY_VECTOR", 2000),
            ):
                exact = [[match.text for match in matches] for matches in kb.find_all(sought, "places")]
            shares = [len({*ours} & {*best}) / len(best) for ours, best in zip(found, exact, strict=True) if best]
            right = fmean(ours[:1] == [value] for ours, value in zip(found, wanted, strict=False))
            print(f"By {name}: {fmean(shares):.3f} of the exact search's top 10; the original first for {right:.2f}")
        load(kb, ["1 Added Street", "2 Added Street"], scratch / "more.csv")
        print(f"Indexing two more values: {seconds(kb.refresh):.2f} s")
        kb.remove(scratch / "more.csv")


def load(kb: factloom.KnowledgeBase, values: Sequence[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(values)])
    kb.add_schema(SCHEMA)
    kb.add(path, schema="places")


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["accuracy", "scale"])
    parser.add_argument("--values", type=int, default=1_000_000)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        if options.only in (None, "accuracy"):
            accuracy(options.data, scratch)
        if options.only in (None, "scale"):
            scale(made_up_values(options.data, options.values), options.home or scratch / "scale", scratch)


if __name__ == "__main__":
    main()
