"""From a question to a query that has run: by an approved plan, a model's, or the built-in planner's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING

from factloom.errors import Error, TimedOut
from factloom.questions.attempts import Attempt, Linked
from factloom.questions.builtin.planner import plan_question
from factloom.questions.emptiness import Near
from factloom.questions.linking import LinkedName
from factloom.questions.memory import PlanCache, approved_plan, examples
from factloom.questions.plain_text import cell_text, plain_text
from factloom.questions.planning import Planned, Unplanned
from factloom.questions.relevance import relevance
from factloom.questions.running import Outcome, run
from factloom.questions.targets import Target, name_of
from factloom.telemetry import measured, tally_cache

if TYPE_CHECKING:
    from factloom.models.language_model import LanguageModel
    from factloom.questions.llm.selecting import Embed

_MOST_COMPARED = 200


@dataclass(frozen=True)
class Means:
    """What the knowledge base lends to answer a question."""

    targets: Sequence[Target]
    link: Callable[[str, Target], list[LinkedName]]
    near: Near
    embed: Embed
    model: LanguageModel | None
    cache: PlanCache
    approved: dict[str, str]


@dataclass
class Asking:
    """One question. Without `runs`, a plan is made and checked but never tried."""

    question: str
    means: Means
    hints: Sequence[str] = ()
    runs: bool = True
    notes: list[str] = field(default_factory=list)
    model_calls: int = 0
    tokens: int = 0
    _outcomes: dict[Attempt, Outcome] = field(default_factory=dict, init=False)
    _linked: list[Linked] = field(default_factory=list, init=False)

    @measured("plan")
    def plan(self) -> Attempt | Unplanned:
        """An approved plan, or else the model's, or else the built-in planner's."""
        if attempt := approved_plan(self.question, self.means.approved, self.means.targets):
            return attempt
        by_model = self._by_model(self.means.model) if self.means.model else None
        if isinstance(by_model, Attempt):
            return by_model
        built_in = self._built_in()
        if isinstance(built_in, Attempt) or built_in.readings:
            return built_in
        return by_model or built_in

    def outcome(self, attempt: Attempt) -> Outcome:
        """Run the attempt's query, unless that has been done."""
        if attempt not in self._outcomes:
            self._outcomes[attempt] = run(attempt, self.means.near)
        return self._outcomes[attempt]

    @property
    def linked(self) -> list[Linked]:
        """The targets, those where most of the question's words mean something first. The graph wins a tie."""
        # With a cached_property, Python 3.11 would make all questions wait for one lock.
        if not self._linked:
            linked = [Linked(target, self.means.link(self.question, target)) for target in self.means.targets]
            self._linked = sorted(linked, key=lambda one: -self._relevance(one)) if len(linked) > 1 else linked
        return self._linked

    def _relevance(self, linked: Linked) -> int:
        return relevance(self.question, linked.target.vocabulary, linked.names)

    def _by_model(self, model: LanguageModel) -> Attempt | Unplanned | None:
        """None, with a note, if the model cannot be used."""
        from factloom.questions.llm.planner import ModelPlanner

        shown = examples(self.question, self.means.approved, self.means.targets)
        context = [self.hints, shown, self.runs, str(date.today())]
        attempt = self.means.cache.get(self.question, context)
        tally_cache("plans", attempt is not None)
        if attempt:
            return attempt
        linked = [one for one in self.linked if len(self.linked) == 1 or self._relevance(one)] or self.linked
        planner = ModelPlanner(model, self.means.embed, self.question, linked, shown, self.hints)
        try:
            planned = planner.plan(self._objection)
        except Error as error:
            self.notes.append(f"The model could not be used, so the built-in planner was. {error}")
            return None
        finally:
            self.model_calls, self.tokens = planner.calls, planner.tokens
        if isinstance(planned, Attempt):
            self.means.cache.put(self.question, context, planned)
        return planned

    def _objection(self, attempt: Attempt) -> str | None:
        """What the model should reconsider, now that its query has been tried. Raises Error if that cannot run."""
        try:
            emptiness = self.outcome(attempt).emptiness if self.runs else None
        except TimedOut:
            return "It ran past the time limit."
        return emptiness.reason if emptiness and emptiness.near else None

    def _built_in(self) -> Attempt | Unplanned:
        attempts: list[Attempt] = []
        refusals: list[Unplanned] = []
        assumptions: dict[Target, Sequence[str]] = {}
        for target, names in self.linked:
            planned = plan_question(self.question, target, names)
            if isinstance(planned, Planned):
                attempts.append(Attempt(target, planned.query, planned.confidence, "builtin"))
                assumptions[target] = planned.notes
            elif planned.readings and not attempts:
                return planned
            else:
                refusals.append(planned)
        if not attempts:
            return refusals[0]
        if not self.runs:
            return attempts[0]
        chosen = self._first_with_data(attempts)
        self.notes += assumptions[chosen.target]
        return chosen

    def _first_with_data(self, attempts: Sequence[Attempt]) -> Attempt:
        """Where both targets can read the question, one may lack the data. If both have some, a difference is noted."""
        first, *others = sorted(map(self.outcome, attempts), key=lambda outcome: outcome.emptiness is not None)
        for other in others:
            if not other.emptiness and _content(other) != _content(first):
                ours, theirs = name_of(first.attempt.target), name_of(other.attempt.target)
                shown = plain_text(other.result.columns, other.result.rows, _labels(other)).replace("\n", " / ")
                note = f"This is from the {ours}. The answer from the {theirs} differs: {shown}"
                self._outcomes[first.attempt] = first._replace(notes=(*first.notes, note))
        return first.attempt


def _labels(outcome: Outcome) -> dict[str, str]:
    cells = (cell for row in outcome.result.rows[:_MOST_COMPARED] for cell in row)
    return outcome.attempt.target.labels(cell for cell in cells if isinstance(cell, str))


def _content(outcome: Outcome) -> object:
    """Equal for the same answer from the graph and from the tables. Of a long one, only the length is compared."""
    if len(rows := outcome.result.rows) > _MOST_COMPARED:
        return len(rows)
    labels = _labels(outcome)
    return sorted(sorted(cell_text(cell, labels).casefold() for cell in row) for row in rows)
