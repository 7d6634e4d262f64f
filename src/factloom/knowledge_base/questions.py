"""The methods for questions in plain language."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from factloom.errors import Error, TimedOut
from factloom.knowledge_base.linking import Linking
from factloom.knowledge_base.targets import Targets
from factloom.questions.answers import Answer, Translation
from factloom.questions.planning import Unplanned
from factloom.telemetry import measured, tally, tally_cache

if TYPE_CHECKING:
    from factloom.models.embedder import Vectors
    from factloom.models.language_model import LanguageModel
    from factloom.models.vector_cache import RecentVectors
    from factloom.questions.asking import Asking
    from factloom.questions.targets import Target

_LONGEST_QUESTION = 2000
_CACHED_ANSWERS = 128
_CACHED_PHRASES = 20_000


class QuestionMethods(Linking, Targets):
    @measured("ask")
    def ask(self, question: str, *, on_text: Callable[[str], object] | None = None) -> Answer:
        """Answer a question in plain language, from the graph or the tables.

        The answer has its text, its rows, the query that ran, and citations. If the question cannot be answered,
        `answered` is false and `text` says why. `on_text` is called with each piece of the text as it is written.
        """
        from factloom.questions.wording import answer_text

        question = _tidied(question)
        answer = self._rows.consistently(lambda: self._answer(question))
        pieces = []
        for piece in answer_text(question, answer, self._wording_model, self._progress.note):
            pieces.append(piece)
            if on_text:
                on_text(piece)
        return replace(answer, text="".join(pieces))

    def ask_all(self, questions: Iterable[str]) -> list[Answer]:
        """Answer each question as `ask` does, in order. Calls to a language model are made several at a time."""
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
        """Turn a question into a query, without running it.

        The `language` is graphql or sql for the tables, and sparql or cypher for the graph. `max_results` limits the
        query's rows, and `context_hints` are passed on to a language model. If the question cannot be planned, that is
        an error.
        """
        from factloom.questions.translating import translation

        if max_results is not None and max_results < 1:
            raise Error("max_results must be 1 or more.")
        targets = [target for target in self._targets() if language in target.languages]
        if not targets:
            raise Error(
                f"Nothing here can be queried in {language!r}. Tables take graphql or sql, a graph sparql or cypher."
            )
        asking = replace(self._asking(_tidied(question), targets), hints=_hint_lines(context_hints), runs=False)
        if isinstance(planned := asking.plan(), Unplanned):
            raise Error(" ".join([planned.reason, *planned.readings, *asking.notes]))
        return translation(planned, language, max_results)

    def approve(self, question: str) -> None:
        """Keep the plan that a question now gets, to use when it is asked again and as an example for a model."""
        from factloom.questions.memory import Approved

        question, targets = _tidied(question), self._targets()
        planned = self._asking(question, targets).plan() if targets else Unplanned("Nothing is stored.")
        if isinstance(planned, Unplanned):
            raise Error(f"There is no plan to approve. {planned.reason}")
        Approved(self._record).put(question, planned)

    def unapprove(self, question: str) -> None:
        """Forget the plan that `approve` kept for a question."""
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
            repeated: Answer = pickle.loads(cached[0])
            return repeated
        answer = self._fresh_answer(asking)
        # After a failure of the model or a time-out, the next try may go better. Held facts change no target.
        if answer.answered and answer.citations and not asking.notes:
            # A caller may change its answer, so a copy is kept. Pickling makes one far sooner than deepcopy.
            cached.append(pickle.dumps(replace(answer, model_calls=0, tokens=0)))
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

    def _asking(self, question: str, targets: Sequence[Target]) -> Asking:
        from factloom.questions.asking import Asking, Means
        from factloom.questions.memory import Approved, PlanCache

        model = self._planner_model
        cache = PlanCache(self._record, self.home, self._targets(), f"{model.name} {model.url}" if model else "")
        approved = Approved(self._record).all()
        return Asking(question, Means(targets, self._link, self._near, self._embed_phrases, model, cache, approved))

    @cached_property
    def _answers(self) -> Callable[..., list[bytes]]:
        """Gives a list to keep the answer in, for a question and its targets. Each write replaces the targets."""
        return lru_cache(maxsize=_CACHED_ANSWERS)(lambda *key: [])

    def _embed_phrases(self, phrases: Sequence[str]) -> Vectors:
        return self._phrases.embed(phrases)

    @cached_property
    def _phrases(self) -> RecentVectors:
        from factloom.models.embedder import open_embedder
        from factloom.models.vector_cache import RecentVectors

        return RecentVectors(open_embedder(self.settings), _CACHED_PHRASES)

    @cached_property
    def _planner_model(self) -> LanguageModel | None:
        settings = self.settings
        name = settings.planner_model or settings.llm_model
        is_wanted = settings.planner == "llm" or (settings.planner is None and name)
        return self._model(name, settings.planner_url, settings.planner_key) if is_wanted else None

    @cached_property
    def _wording_model(self) -> LanguageModel | None:
        name = self.settings.wording_model
        return self._model(name, self.settings.wording_url, self.settings.wording_key) if name else None

    def _model(self, name: str | None, url: str | None, key: object) -> LanguageModel:
        """A model at its own `url`, or else at llm_url. The key of llm_url is sent to no other."""
        from factloom.models.language_model import LanguageModel

        endpoint = {"llm_url": url, "llm_key": key} if url else {"llm_key": key or self.settings.llm_key}
        return LanguageModel(self.settings.model_copy(update={"llm_model": name, **endpoint}))


def _tidied(question: str) -> str:
    if not isinstance(question, str) or not question.strip():
        raise Error('Ask a question in words, such as "Which ships call at Oda?"')
    if len(question) > _LONGEST_QUESTION:
        raise Error(f"The question has {len(question):,} characters, and the limit is {_LONGEST_QUESTION:,}.")
    return " ".join(question.encode(errors="replace").decode().split())


def _hint_lines(hints: Iterable[str] | Mapping[str, object]) -> list[str]:
    if isinstance(hints, Mapping):
        return [f"{name}: {hint}" for name, hint in hints.items()]
    return [hints] if isinstance(hints, str) else list(hints)
