"""The methods for questions in plain language."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from factloom.errors import Error, TimedOut
from factloom.knowledge_base.facts import FactMethods
from factloom.knowledge_base.linking import LinkingMethods
from factloom.knowledge_base.targets import TargetMethods
from factloom.questions.answers import Answer, Translation
from factloom.questions.planning import Unplanned
from factloom.telemetry import measured, tally, tally_cache

if TYPE_CHECKING:
    from factloom.models.language_model import LanguageModel
    from factloom.models.vector_cache import RecentVectors
    from factloom.plans.vocabulary import Attribute
    from factloom.questions.asking import Asking
    from factloom.questions.targets import Target

LONGEST_QUESTION = 2000
_CACHED_ANSWERS = 128
_CACHED_PHRASES = 20_000


class QuestionMethods(LinkingMethods, TargetMethods, FactMethods):
    @measured("ask")
    def ask(self, question: str, *, on_text: Callable[[str], object] | None = None) -> Answer:
        """Answer from the graph or the tables, with the query and citations, or say why that cannot be done.

        `on_text` is given the answer's text piece by piece, as a wording model writes it.
        """
        question = _tidied(question)
        answer, pieces = self._rows.consistently(lambda: self._answer(question)), []
        for piece in self._text(question, answer):
            pieces.append(piece)
            if on_text:
                on_text(piece)
        return replace(answer, text="".join(pieces))

    def ask_all(self, questions: Iterable[str]) -> list[Answer]:
        """An answer for each question, in order. Calls to a model are made several at a time."""
        if isinstance(questions, str):
            raise Error("ask_all takes a list of questions. For one question, use ask.")
        pool = ThreadPoolExecutor(self.settings.llm_concurrency if self._planner_model else 1)
        try:
            return list(pool.map(self.ask, [_tidied(question) for question in questions]))
        finally:
            # After Ctrl-C, a call to a model that is under way is not waited for.
            pool.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt), cancel_futures=True)

    def translate(
        self,
        question: str,
        max_results: int | None = None,
        context_hints: Iterable[str] | Mapping[str, object] = (),
        language: str = "graphql",
    ) -> Translation:
        """The question as graphql or sql on the tables, or as sparql or cypher on the graph. It is not run."""
        from factloom.questions.translating import translation

        if max_results is not None and max_results < 1:
            raise Error("max_results must be 1 or more.")
        targets = [target for target in self._targets() if language in target.languages]
        if not targets:
            raise Error(
                f"Nothing here can be queried in {language!r}. Tables take graphql or sql, a graph sparql or cypher."
            )
        hints = [context_hints] if isinstance(context_hints, str) else context_hints
        lines = [f"{name}: {hint}" for name, hint in hints.items()] if isinstance(hints, Mapping) else list(hints)
        asking = replace(self._asking(_tidied(question), targets), hints=lines, runs=False)
        if isinstance(planned := asking.plan(), Unplanned):
            raise Error(" ".join([planned.reason, *planned.readings, *asking.notes]))
        return translation(planned, language, max_results)

    def approve(self, question: str) -> None:
        """Keep the plan that this question now gets: for the same question, and as an example for a model."""
        from factloom.questions.memory import Approved

        question, targets = _tidied(question), self._targets()
        planned = self._asking(question, targets).plan() if targets else Unplanned("Nothing is stored.")
        if isinstance(planned, Unplanned):
            raise Error(f"There is no plan to approve. {planned.reason}")
        Approved(self._record).put(question, planned)

    def unapprove(self, question: str) -> None:
        from factloom.questions.memory import Approved

        Approved(self._record).delete(_tidied(question))

    def _answer(self, question: str) -> Answer:
        if not (targets := self._targets()):
            return Answer(False, "Nothing is stored yet. Add documents or tables with `factloom add`.")
        asking = self._asking(question, targets)
        cached = self._answers(question, tuple(targets), asking.means.approved.get(question))
        tally_cache("answers", bool(cached))
        if cached:
            tally("questions", "repeated", "answered")
            return deepcopy(cached[0])
        answer = self._fresh_answer(asking)
        # After a failure of the model or a time-out, the next try may go better. Held facts change no target.
        if answer.answered and answer.citations and not asking.notes:
            cached.append(deepcopy(replace(answer, model_calls=0, tokens=0)))
        return answer

    def _fresh_answer(self, asking: Asking) -> Answer:
        from factloom.questions.retrieval import description, related
        from factloom.questions.running import answer_from

        kind = "unplanned"
        try:
            if isinstance(planned := asking.plan(), Unplanned):
                question, linked, record = asking.question, asking.linked, self._record
                answer = description(question, linked, record) or related(question, planned, linked, self.find, record)
            else:
                kind = planned.kind
                answer = answer_from(asking.outcome(planned))
        except TimedOut as error:
            answer = Answer(False, f"I could not answer that. {error}")
        tally("questions", kind, "answered" if answer.answered else "unanswered")
        return replace(answer, notes=answer.notes + asking.notes, model_calls=asking.model_calls, tokens=asking.tokens)

    def _text(self, question: str, answer: Answer) -> Iterable[str]:
        from factloom.questions.wording import answer_text

        return answer_text(question, answer, self._wording_model, self._progress.note)

    def _asking(self, question: str, targets: Sequence[Target]) -> Asking:
        from factloom.questions.asking import Asking, Means
        from factloom.questions.memory import Approved, PlanCache

        model = self._planner_model
        cache = PlanCache(self._record, self.home, self._targets(), f"{model.name} {model.url}" if model else "")
        approved = Approved(self._record).all()
        return Asking(question, Means(targets, self._link, self._near, self._phrases, model, cache, approved))

    def _near(self, target: Target, attribute: Attribute, text: str) -> list[str]:
        if target.vocabulary.tables:
            return [
                match.text for match in self._look_up([text], [(min(attribute.domain[0]), attribute.field)], limit=3)[0]
            ]
        if attribute.built_in:
            return [match.text for match in self._look_up([text], kinds=["entity"], limit=3)[0]]
        return [name.value for name in self._link(f'"{text}"', target) if name.attribute == attribute.id][:3]

    @cached_property
    def _answers(self) -> Callable[..., list[Answer]]:
        """A slot for the answer to a question on these targets, which are replaced at every write."""
        return lru_cache(maxsize=_CACHED_ANSWERS)(lambda *key: [])

    @cached_property
    def _phrases(self) -> RecentVectors:
        from factloom.models.embedder import open_embedder
        from factloom.models.vector_cache import RecentVectors

        return RecentVectors(open_embedder(self.settings), _CACHED_PHRASES)

    @cached_property
    def _planner_model(self) -> LanguageModel | None:
        s = self.settings
        name = s.planner_model or s.llm_model
        wanted = s.planner == "llm" or (s.planner is None and name)
        return self._model(name, s.planner_url, s.planner_key) if wanted else None

    @cached_property
    def _wording_model(self) -> LanguageModel | None:
        s = self.settings
        return self._model(s.wording_model, s.wording_url, s.wording_key) if s.wording_model else None

    def _model(self, name: str | None, url: str | None, key: object) -> LanguageModel:
        """The shared key goes only to the shared URL."""
        from factloom.models.language_model import LanguageModel

        own = {"llm_url": url, "llm_key": key} if url else {"llm_key": key or self.settings.llm_key}
        return LanguageModel(self.settings.model_copy(update={"llm_model": name, **own}))


def _tidied(question: str) -> str:
    if not isinstance(question, str) or not question.strip():
        raise Error('Ask a question in words, such as "Which ships call at Oda?"')
    if len(question) > LONGEST_QUESTION:
        raise Error(f"The question has {len(question):,} characters, and the limit is {LONGEST_QUESTION:,}.")
    return " ".join(question.encode(errors="replace").decode().split())
