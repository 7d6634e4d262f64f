"""A schema's fields, put into questions and statements."""

from dataclasses import dataclass
from functools import cached_property

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, lemmas, singular, tag_of
from factloom.extract.builtin.questions import Form, Wording, word_label
from factloom.extract.rows.spans import FOUND_BY_FORM
from factloom.names import words
from factloom.tables.schema import Field, Schema

_TRUTHS = ({"true", "false"}, {"yes", "no"}, {"y", "n"})
_NAMING = ("name", "full name", "title")
_NEEDS_OWNER = (*_NAMING, "id", "number", "no", "code", "reference", "key")
_CONDITION = regex.compile(r"(?i)(?:whether(?: or not)?|(?:true|yes) (?:if|when)) (.+)")
_ASIDE = regex.compile(r"[,;:(]|\.(?:\s|$)")
_ADDRESSES = dict.fromkeys(("email", "mail"), r"\b[\w.+-]{1,64}@\w[\w.-]*\w") | dict.fromkeys(
    ("url", "website"), r"\b(?:https?://|www\.)[^\s<>()]*[\w/]"
)
_LONGEST_GIST = 12


@dataclass(frozen=True, eq=False)
class Column:
    field: Field
    noun: str
    """What one row is of, such as "invoice"."""

    @cached_property
    def label(self) -> str:
        return words(self.field.name)

    @cached_property
    def truths(self) -> tuple[str, str] | None:
        """How it spells yes and no, if those are all that it takes."""
        if self.field.type == "boolean":
            return "true", "false"
        if {choice.lower() for choice in self.field.enum} not in _TRUTHS:
            return None
        no, yes = sorted(self.field.enum, key=str.lower)
        return yes, no

    @property
    def is_copied(self) -> bool:
        return not (self.truths or self.field.enum)

    @property
    def is_typed(self) -> bool:
        return self.field.type in FOUND_BY_FORM

    @property
    def is_name(self) -> bool:
        return self.label.removeprefix(f"{self.noun} ") in _NAMING or self.label == self.noun

    @cached_property
    def questions(self) -> list[str]:
        """One from the name and, since a name may be as short as "amt", one from the description."""
        if self.field.description.strip().endswith("?"):
            return [self.field.description.strip()]
        wanted = "when" if self.field.type in ("date", "time", "timestamp") else "what"
        return list(dict.fromkeys(wording.ask_object(f"the {self.noun}", wanted) for wording in self._asked))

    def statements(self, subject: str, value: str) -> list[str]:
        return [wording.state(subject, value) for wording in self._wordings]

    def assertion(self, subject: str) -> str:
        """The statement that a yes in this column makes."""
        if condition := _CONDITION.match(self._gist):
            return f"{condition[1][0].upper()}{condition[1][1:]}."
        parts = self.label.split() or ["true"]
        opens_with_verb = tag_of(parts[0]) in "bhm" or (len(parts) > 1 and self._wordings[0].form is Form.VERB)
        if opens_with_verb:
            return f"{subject} {self.label}."
        is_noun = set(lemmas(parts[-1])) <= {"NOUN", "VERB"} and tag_of(parts[-1]) != "v" and tag_of(parts[0]) != "p"
        return f"{subject} {'has' if is_noun else 'is'} {self.label}."

    @cached_property
    def giveaway(self) -> regex.Pattern[str]:
        """Matches a value that needs no reading: an e-mail or web address, or a code after the label, as "room B12"."""
        last = (self.label.removesuffix(" address").split() or [""])[-1]
        code = rf"\b{regex.escape(last)} #?\K(?=[\w/-]{{0,40}}\d)\w[\w/-]*\w(?![.,]?\w)"
        return regex.compile(_ADDRESSES.get(last, code), regex.IGNORECASE)

    @cached_property
    def meanings(self) -> list[str]:
        """Phrases that a text which gives the field may come near to."""
        described = _CONDITION.sub(r"\1", self._gist).lower().split()
        telling = [word for word in described if word not in FUNCTION_WORDS and word not in self.noun.split()]
        return [self.label, " ".join(telling)] if telling else [self.label]

    @property
    def _asked(self) -> list[Wording]:
        owned = Wording(Form.NOUN, (self.label, "of", "the", self.noun))
        return [owned, *self._wordings[1:]] if self.label in _NEEDS_OWNER else self._wordings

    @cached_property
    def _wordings(self) -> list[Wording]:
        named = word_label(self.label, takes_values=self.is_typed)
        described = regex.sub(r"^(?:the|an?|its|their) ", "", self._gist.lower()).split()
        is_phrase = described and tag_of(described[0]) in "wzvg" and described[0] not in ("where", "when")
        return [named, Wording(Form.NOUN, tuple(described))] if is_phrase else [named]

    @cached_property
    def _gist(self) -> str:
        gist: str = _ASIDE.split(self.field.description, maxsplit=1)[0].strip()
        return gist if len(gist.split()) <= _LONGEST_GIST else ""


@dataclass(frozen=True)
class Table:
    noun: str
    columns: tuple[Column, ...]
    anchor: Column | None
    """The column by which a text tells one row from the next."""
    anchor_is_unique: bool

    def subject(self, anchor: str) -> str:
        """How a statement refers to the row that has this value in the anchor."""
        if not anchor:
            return "it"
        return anchor if self.anchor and self.anchor.is_name else f"the {self.noun}"


def word_schema(schema: Schema) -> Table:
    *modifiers, head = words(schema.name).split() or ["thing"]
    noun = " ".join([*modifiers, singular(head)])
    columns = tuple(Column(field, noun) for field in schema.fields if field.type != "blob")
    copied = [column for column in columns if column.is_copied]
    anchor = max(copied, key=lambda c: (c.is_name, c.field.primary_key, c.field.required, not c.is_typed), default=None)
    unique = anchor is not None and (schema.key == (anchor.field.name,) or (anchor.is_name and len(schema.key) < 2))
    return Table(noun, columns, anchor, unique)
