"""Runs extractors over gold folders, through the gate, and scores what comes out."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from factloom.errors import ChunkFailed, Error
from factloom.evaluation.common import extractor_settings, mean, spread
from factloom.evaluation.gold import Case, Gold, read_gold
from factloom.evaluation.metrics import Tally, Triple, benchmark_score, forgiving_tally, unfiltered_score
from factloom.knowledge_base.scratch import scratch_knowledge_base
from factloom.progress import Progress
from factloom.results import Fact
from factloom.settings import Settings


@dataclass(frozen=True)
class ExtractionScore:
    """The columns are explained in docs/evaluation.md."""

    folder: str
    extractor: str
    cases: int
    failed: int
    f1: float
    unfiltered_f1: float
    forgiving_f1: float
    accepted_precision: float
    accepted_recall: float
    seconds_a_case: float | None


@dataclass
class _Outcome:
    case: Case
    accepted: Sequence[Triple] = ()
    held: Sequence[Triple] = ()
    failed: bool = False
    seconds: float | None = None


@dataclass
class _Run:
    folder: str
    extractor: str
    outcomes: list[_Outcome] = field(default_factory=list)


def evaluate_extraction(
    folders: Sequence[Path],
    extractors: Sequence[str],
    settings: Settings,
    limit: int | None,
    progress: Progress,
    examples: bool = False,
) -> list[ExtractionScore]:
    """A row for each folder and extractor, recorded replies included; with several folders, also rows for all."""
    choices = extractor_settings(extractors, settings)
    golds = [(gold, spread(gold.cases, limit)) for gold in map(read_gold, folders)]
    if examples and (bare := next((gold for gold, _ in golds if not gold.examples), None)):
        raise Error(f"{bare.name} has no train.jsonl. Put examples there, in the layout of cases.jsonl.")
    progress.started("Scoring", sum(len(cases) for _, cases in golds) * len(choices))
    runs = []
    for gold, cases in golds:
        runs += [_extract(gold, cases, name, chosen, progress, examples) for name, chosen in choices.items()]
        runs += [_recorded(gold, cases, name, replies) for name, replies in gold.replies.items()]
    scores = [_score(run.folder, [run]) for run in runs]
    if len(golds) > 1:
        for name in dict.fromkeys(run.extractor for run in runs):
            group = [run for run in runs if run.extractor == name]
            if len(group) == len(golds):
                scores.append(_score("(all)", group))
    return scores


def _extract(
    gold: Gold, cases: Sequence[Case], name: str, settings: dict[str, object], progress: Progress, examples: bool
) -> _Run:
    run = _Run(gold.name, name)
    with scratch_knowledge_base(settings) as kb:
        kb.add_ontology(gold.ontology)
        if examples and gold.examples:
            kb.add_examples(gold.examples)
        for case in cases:
            started = time.perf_counter()
            try:
                facts = kb.extract(case.text)
            except ChunkFailed as error:
                progress.note(f"{gold.name}, case {case.id}, {name}: {error}")
                run.outcomes.append(_Outcome(case, failed=True))
            else:
                accepted, held = _triples(facts, "accepted"), _triples(facts, "held")
                run.outcomes.append(_Outcome(case, accepted, held, seconds=time.perf_counter() - started))
            progress.advanced(gold.name)
    return run


def _recorded(gold: Gold, cases: Sequence[Case], name: str, replies: Mapping[str, Sequence[Triple]]) -> _Run:
    return _Run(gold.name, f"recorded {name}", [_Outcome(case, replies.get(case.id, ())) for case in cases])


def _triples(facts: Iterable[Fact], status: str) -> list[Triple]:
    chosen = (fact for fact in facts if fact.status == status)
    return [(fact.subject.label, fact.predicate.label.replace(" ", "_"), fact.object.label) for fact in chosen]


def _score(folder: str, runs: Sequence[_Run]) -> ExtractionScore:
    outcomes = [outcome for run in runs for outcome in run.outcomes]
    f1, unfiltered = (
        fmean(fmean(metric([*o.accepted, *o.held], o.case.triples).f1 for o in run.outcomes) for run in runs)
        for metric in (benchmark_score, unfiltered_score)
    )
    offered = sum((forgiving_tally([*o.accepted, *o.held], o.case.triples, o.case.aliases) for o in outcomes), Tally())
    accepted = sum((forgiving_tally(o.accepted, o.case.triples, o.case.aliases) for o in outcomes), Tally())
    return ExtractionScore(
        folder=folder,
        extractor=runs[0].extractor,
        cases=len(outcomes),
        failed=sum(outcome.failed for outcome in outcomes),
        f1=round(f1, 3),
        unfiltered_f1=round(unfiltered, 3),
        forgiving_f1=round(offered.score.f1, 3),
        accepted_precision=round(accepted.score.precision, 3),
        accepted_recall=round(accepted.score.recall, 3),
        seconds_a_case=mean((outcome.seconds for outcome in outcomes), 2),
    )
