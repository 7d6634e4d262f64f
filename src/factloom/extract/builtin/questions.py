"""A property's label, put into grammatical questions and statements."""

from dataclasses import dataclass, replace
from enum import Enum

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, infinitive, lemmas, root, singular, tag_of
from factloom.facts.evidence.relations import phrases_by_label
from factloom.names import words

_CAN_DECLINE = ' (or "unanswerable")'
_WHEN_OR_WHERE = frozenset({"date", "year", "place", "location"})


class Form(Enum):
    NOUN = "home port, has part"
    VERB = "calls at, treats, wrote"
    COMPLEMENT = "operated by, is part of"


@dataclass(frozen=True)
class Wording:
    form: Form
    words: tuple[str, ...]
    """Without a leading "is" or "has"."""
    noun: str = ""
    """What the label calls its object after the verb: "drug" in "interacts with drug"."""
    borrowed: bool = False
    """It is an everyday way to say the same, and not the ontology's own."""
    turned: bool = False
    """Its subject is the property's object: "owns" for "owner"."""

    @property
    def phrase(self) -> str:
        return " ".join(self.words)

    def ask_object(self, subject: str, wanted: str) -> str:
        """`subject` is such as "the ship". `wanted` is "who", "when", "what" or the name of a class."""
        plain = wanted in ("who", "when", "what")
        if self.form is Form.NOUN:
            return f"{wanted.capitalize() if plain else 'What'} is the {self.phrase}?"
        opening = f"Which {self.noun or wanted}" if self.noun or not plain else wanted.capitalize()
        first, *rest = self.words[:-1] if wanted == "when" and self.words[-1] in ("in", "on", "at") else self.words
        if self.form is Form.COMPLEMENT:
            return " ".join([opening, "was" if wanted == "when" else "is", subject, first, *rest]) + "?"
        return " ".join([opening, "does" if first.endswith("s") else "did", subject, infinitive(first), *rest]) + "?"

    def state(self, subject: str, value: str) -> str:
        if self.form is Form.NOUN:
            return f"The {self.phrase} of {subject} is {value}."
        return f"{subject} {'is ' if self.form is Form.COMPLEMENT else ''}{self.phrase} {value}."


def word_label(label: str, range_label: str = "", takes_values: bool = False) -> Wording:
    """The range tells a plural noun from a verb: "awards" whose range is Award is a noun."""
    parts = regex.findall(r"[^\W_]+", regex.sub(r"(?<=\d) (?=(?:st|nd|rd|th)\b)", "", words(label))) or ["value"]
    opening = ""
    while len(parts) > 1 and tag_of(parts[0]) in "bhdt":
        opening += tag_of(parts.pop(0))
    # A participle such as "run" or "set" looks like any other word.
    tags = regex.sub(r"^w(?=y$)", "v", "".join(map(tag_of, parts)))
    if opening.startswith("h") and "b" not in opening and not regex.match(r"v[opy]*$", tags):
        return Wording(Form.NOUN, tuple(parts))
    if tags == "v" and (takes_values or "b" in opening):
        return Wording(Form.COMPLEMENT, (*parts, "in") if takes_values else tuple(parts))
    if _opens_with_verb(parts, tags, range_label, takes_values) and "b" not in opening:
        verb = regex.match(r".(?:.*[opy])?", tags)
        end = verb.end() if verb else 1
        return Wording(Form.VERB, tuple(parts[:end]), " ".join(parts[end:]))
    if tags[-1] in "opy" or "b" in opening:
        return Wording(Form.COMPLEMENT, tuple(parts))
    if regex.fullmatch(r"v[py]w+", tags) or (regex.fullmatch(r"wow+", tags) and parts[0] in ("member", "part")):
        return Wording(Form.COMPLEMENT, tuple(parts[:2]), " ".join(parts[2:]))
    return Wording(Form.NOUN, tuple(parts))


def _opens_with_verb(parts: list[str], tags: str, range_label: str, takes_values: bool) -> bool:
    first = parts[0]
    if tags[0] == "v":
        return tags == "v"
    if tags[0] != "z" or "v" in tags or (tags[1:2] == "o" and "NOUN" in lemmas(first)):
        return False
    if lemmas(first) and "VERB" not in lemmas(first):
        return False
    if tags[1:2] in ("p", "y") or (lemmas(first) and "NOUN" not in lemmas(first)):
        return True
    return not takes_values and singular(first) not in words(range_label).split()


def everyday_wordings(label: Wording, range_noun: str, broad: bool) -> list[Wording]:
    """Empty if the label is not that of an everyday relation."""
    phrases = phrases_by_label(not broad)
    # The table has "founded in" for "founding date", "year founded" and "place of foundation".
    roots = [root(word) for word in content_words(label.phrase) if word not in _WHEN_OR_WHERE]
    is_dated = label.form is Form.NOUN and len(content_words(label.phrase)) == 2
    participles = (key for key in phrases if is_dated and key.endswith(" in") and [root(key[:-3])] == roots)
    # "Member of team" is "member of" where all that it can take is a team.
    implied = label.noun == range_noun and not broad
    keys = (f"{label.phrase} {label.noun}".strip(), *participles, label.phrase if implied else "")
    found = next((phrases[key] for key in keys if key in phrases), [])
    return [replace(word_label(text), borrowed=True, turned=turned) for text, turned in found]


def content_words(phrase: str) -> list[str]:
    return [word for word in phrase.split() if word not in FUNCTION_WORDS]


def question_prompt(passage: str, question: str) -> str:
    return f"{passage}\n{question}{_CAN_DECLINE}"


ENTAILMENT_OPTIONS = ("yes", "no", "it is not possible to tell")


def entailment_prompt(passage: str, statement: str) -> str:
    return f"Premise: {passage} Hypothesis: {statement} Does the premise entail the hypothesis?"
