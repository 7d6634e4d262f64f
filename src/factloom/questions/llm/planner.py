"""Asks a model for a plan, checks it, and sends back what is wrong with it a bounded number of times."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from factloom.errors import Error
from factloom.extract.llm.prompt import environment
from factloom.models.language_model import JsonObject, LanguageModel
from factloom.plans.check import check
from factloom.plans.plan import Node, Query, Value
from factloom.plans.serializing import parse_plan, plan_json_schema
from factloom.plans.walking import every
from factloom.questions.attempts import Attempt, Linked
from factloom.questions.graph.target import GraphTarget
from factloom.questions.llm.describing import describe
from factloom.questions.llm.selecting import Embed, select_terms
from factloom.questions.planning import Unplanned
from factloom.questions.targets import name_of

ATTEMPTS = 3
LONGEST_QUERY = 20_000
MOST_VARIABLES = 40
_BUDGET = 250
_WIDENING = 3
_LONGEST_FAULT = 2000
# A plan that had to be mended is right less often.
_CONFIDENCE = (0.9, 0.75, 0.6)
_TERM = re.compile(r"<([^<>\s]*)>|(?<![\w?$])([\w.-]{0,100}+):((?:[\w%-]|\.(?=\w))*)")


class _Reply(BaseModel):
    source: str | None = None
    plan: dict[str, Any] | None = None
    sparql: str | None = None
    cannot: str | None = None


class _Shown(NamedTuple):
    name: str
    description: str


class _Fault(Exception):
    """What is wrong with a reply, in words for the model."""

    def __init__(self, reason: str, wants_more_terms: bool = False) -> None:
        super().__init__(reason)
        self.wants_more_terms = wants_more_terms


@dataclass
class ModelPlanner:
    """Plans one question, and counts the calls and tokens that this takes."""

    model: LanguageModel
    embed: Embed
    question: str
    linked: Sequence[Linked]
    examples: Sequence[str] = ()
    hints: Sequence[str] = ()
    calls: int = 0
    tokens: int = 0
    _faults: list[tuple[str, str]] = field(default_factory=list)

    def plan(self, objection: Callable[[Attempt], str | None]) -> Attempt | Unplanned:
        """`objection` tries a checked plan, and says what the model should reconsider. It is heeded once."""
        budget, fallback = _BUDGET, None
        while self.calls < ATTEMPTS:
            reply = self._ask(budget)
            try:
                attempt = self._attempt(reply)
                if (doubt := objection(attempt)) is None or fallback:
                    return attempt
                fallback = attempt
                raise _Fault(f"{doubt} If that is a slip, mend it. Otherwise give the same plan again.")
            except (_Fault, Error) as fault:
                partial = any(len(one.target.vocabulary.terms) > budget for one in self.linked)
                widen = partial and isinstance(fault, _Fault) and fault.wants_more_terms
                if reply.cannot and not (reply.plan or reply.sparql or widen):
                    return fallback or Unplanned("The model found no way to answer that from what is stored.")
                if widen:
                    budget *= _WIDENING
                said = reply.model_dump_json(exclude_none=True)
                self._faults.append((said[:LONGEST_QUERY], str(fault)[:_LONGEST_FAULT]))
        return fallback or Unplanned(f"The model gave no usable query in {ATTEMPTS} tries. {self._faults[-1][1]}")

    def _ask(self, budget: int) -> _Reply:
        sources = []
        for target, names in self.linked:
            terms = select_terms(self.question, target.vocabulary, names, budget, self.embed)
            sources.append(_Shown(name_of(target), describe(self.question, target, terms, names)))
        prompt = _template().render(
            question=self.question,
            sources=sources,
            examples=self.examples,
            hints=self.hints,
            faults=self._faults,
            today=date.today(),
        )
        self.calls += 1
        answer = self.model.ask(prompt, _reply_schema(), _read)
        self.tokens += answer.tokens
        return answer.value

    def _attempt(self, reply: _Reply) -> Attempt:
        wanted = "graph" if reply.sparql and not reply.plan else reply.source
        linked = next((linked for linked in self.linked if name_of(linked.target) == wanted), self.linked[0])
        target, confidence = linked.target, _CONFIDENCE[self.calls - 1]
        text = json.dumps(reply.plan, ensure_ascii=False) if reply.plan else reply.sparql or ""
        if len(text) > LONGEST_QUERY:
            raise _Fault(f"The query has {len(text):,} characters, and the limit is {LONGEST_QUERY:,}.")
        if reply.plan:
            return Attempt(target, self._checked(parse_plan(reply.plan), linked), confidence, self.model.name)
        if reply.sparql and isinstance(target, GraphTarget):
            self._refuse_guesses(list(target.labels(_iris_in(reply.sparql, target))), linked)
            return Attempt(target, reply.sparql, confidence * 0.9, self.model.name)
        raise _Fault("There is no plan. More terms are listed now, if there are any.", wants_more_terms=True)

    def _checked(self, query: Query, linked: Linked) -> Query:
        nodes = list(every(Node, query))
        if not nodes:
            raise _Fault("The plan reads nothing that is stored. Give it a variable over a class.")
        if len(nodes) > MOST_VARIABLES:
            raise _Fault(f"The plan has {len(nodes):,} variables, and the limit is {MOST_VARIABLES}.")
        if problems := check(query, linked.target.vocabulary):
            raise _Fault("\n".join(map(str, problems[:8])), any(problem.unknown_term for problem in problems))
        texts = [value.value for value in every(Value, query) if isinstance(value.value, str)]
        self._refuse_guesses([*(node.iri for node in nodes if node.iri), *linked.target.labels(texts)], linked)
        return query

    def _refuse_guesses(self, iris: Sequence[str], linked: Linked) -> None:
        """An IRI that was not shown may exist, and yet be some other thing's."""
        shown = {name.iri for name in linked.names} | {term.iri for term in linked.target.vocabulary.terms.values()}
        given = "\n".join([self.question, *self.hints, *self.examples])
        for iri in iris:
            if iri not in shown and not re.search(rf"{re.escape(iri)}(?![\w/-])", given):
                raise _Fault(f"<{iri}> is not among the IRIs listed. Use a listed one, or test a label.")


def _iris_in(sparql: str, target: GraphTarget) -> Iterator[str]:
    prefixes = {**target.prefixes, **dict(re.findall(r"(?i)PREFIX\s+([\w.-]*):\s*<([^<>\s]*)>", sparql))}
    for whole, prefix, rest in _TERM.findall(sparql):
        if whole or rest:
            yield whole or prefixes.get(prefix, "") + rest


def _read(data: JsonObject) -> _Reply:
    try:
        reply = _Reply.model_validate_json(json.dumps(data, default=float))
    except ValidationError:
        reply = _Reply()
    if not (reply.plan or reply.sparql or reply.cannot):
        raise ValueError('has no "plan", "sparql" or "cannot"')
    return reply


@cache
def _template() -> Any:
    return environment().from_string(Path(__file__).with_name("prompt.jinja").read_text(encoding="utf-8"))


@cache
def _reply_schema() -> dict[str, Any]:
    plan, text = _strict(plan_json_schema()), {"type": ["string", "null"]}
    properties = {
        "source": {"type": "string", "enum": ["graph", "tables"]},
        "plan": {"anyOf": [*plan["anyOf"], {"type": "null"}]},
        "sparql": text,
        "cannot": text,
    }
    return {**_strict({"type": "object", "properties": properties}), "$defs": plan["$defs"]}


def _strict(schema: Any) -> Any:
    """OpenAI's strict mode wants every key required, and no defaults. The prompt says what the parts mean."""
    if isinstance(schema, list):
        return [_strict(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {key: _strict(part) for key, part in schema.items() if key not in ("default", "title", "description")}
    if "properties" in plain:
        plain |= {"required": list(plain["properties"]), "additionalProperties": False}
    return plain
