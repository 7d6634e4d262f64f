"""Whether a name, or a class, is of people, organisations, places or something else."""

from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np
import regex

from factloom.extract.builtin.english import is_known, root, singular
from factloom.facts.evidence.tokens import word_set
from factloom.models.embedder import Vectors, unit_rows

Embed = Callable[[Sequence[str]], Vectors]


class Kind(Enum):
    PERSON = "person"
    ORGANISATION = "organisation"
    PLACE = "place"
    WORK = "work"
    EVENT = "event"
    NAMED = "another thing that goes by a name"
    OTHER = "a thing that may go by an everyday word"


_NOUNS = {
    Kind.PERSON: "person human people man woman employee author artist athlete politician scientist doctor physician "
    "patient student teacher manager director engineer musician singer actor writer player researcher captain chef "
    "president king queen founder officer lawyer pilot professor chairman ceo cfo executive composer painter coach",
    Kind.ORGANISATION: "organisation organization company corporation firm business institution institute "
    "university college school agency bank team club party band group council committee association society "
    "ministry department airline publisher press studio manufacturer commission foundation union league laboratory "
    "inc ltd llc plc corp co gmbh ag fc sc industries productions pictures records holdings partners solutions "
    "startup technologies labs lines systems bros entertainment",
    Kind.PLACE: "place location city town village country state province region county district island continent "
    "port harbour airport river lake sea mountain valley street road park station municipality township kingdom "
    "republic observatory stadium building bay area territory",
    Kind.WORK: "work book novel film movie album song play poem painting journal magazine newspaper article series "
    "game episode opera documentary award prize single track",
    Kind.EVENT: "event war battle festival conference tournament election concert exhibition",
    Kind.NAMED: "ship vessel boat ferry aircraft spacecraft satellite project mission",
    Kind.OTHER: "vehicle machine device tool product software animal plant species food dish ingredient "
    "drug disease symptom chemical material substance language genre colour sport currency concept method component",
}
_KIND_OF_NOUN = {noun: kind for kind, nouns in _NOUNS.items() for noun in nouns.split()}
_NAMES = {
    Kind.PERSON: "Mary Collins;David Hughes;Ingrid Larsen;Carlos Mendoza;Wei Zhang;Priya Sharma;Ahmed Hassan;"
    "Yuki Tanaka;Pierre Dubois;Olga Ivanova;Kwame Mensah;J. R. Whitfield;Giulia Romano;Stefan Becker;Thomas;Robertson",
    Kind.ORGANISATION: "Halden Industries Ltd;Northgate Bank;Microsoft;Siemens;Toyota;Ministry of Finance;Labour Party;"
    "University of Leeds;Red Cross;Orion Pictures;Real Madrid;Atlas Airlines;National Research Council;BBC;Royal Navy",
    Kind.PLACE: "France;Brazil;Kenya;Japan;Chicago;Hamburg;Mumbai;Ontario;Yorkshire;Lake Victoria;Mount Olympus;"
    "Danube River;Kent County;South America;Krakow;San Pedro",
    Kind.OTHER: "The Silent Road;A Night to Remember;Love and War;Star Quest II;World Cup;Nobel Prize;Second World War;"
    "Windows XP;Model 300;Journal of Physics;Christianity;Spanish;lasagne;penicillin;Symphony No. 5;Clean Air Act",
}
_FIRST_NAMES = (
    "Mary Ingrid Priya Olga Giulia Fatima Susan Emma Keiko Carmen Alice Helen",
    "David Carlos Ahmed Pierre Stefan Ivan Rahul George Kenji Peter Henry Marco",
)
_EVERYDAY_WORDS = (
    "income information growth policy work process system data research staff cost support production traffic",
    "eagle apple star oak falcon rose amber hunter atlas puffin horizon victory pioneer spirit",
)
_ADJECTIVES = ("Norwegian Mexican Kenyan Japanese Spanish Korean French German", "Adrian Duncan Brian Peter Maria Sean")
_NATIONALITY = regex.compile(r"\p{Lu}\w+(?:an|ese|ish|ch|ek|ss|i)")
_CALLING = regex.compile(r"\w{3,}(?:naut|[ae]list|[^l]ist|ician|grapher|wright|smith|person)")
_JOBS = word_set(
    "accountant actor actress adviser advisor ambassador analyst architect athlete attorney auditor banker "
    "businessman businesswoman ceo cfo chair chairman chairwoman chancellor chef chief cio coach commander composer "
    "consultant coo coordinator counsel cto curator designer developer diplomat director doctor drummer editor "
    "engineer entrepreneur executive footballer governor head historian inspector judge lawyer lecturer librarian "
    "manager mayor minister nurse officer painter partner pilot poet president producer professor programmer rector "
    "reporter researcher screenwriter secretary senator singer songwriter spokesman spokeswoman supervisor surgeon "
    "teacher translator treasurer writer"
)
_JOB_ENDING = regex.compile(
    r"(?:olog|urg|onom|chem|physic|scient|art|journal|novel|column|pian|guitar|bass|violin|vocal|therap|special)ist$"
    r"|\w{3}(?:ician|grapher|naut)$"
)
_WORD_DIMENSIONS = 2048
_SHARPNESS = 15
_NEAR_NOUN = 0.45
_PERHAPS, _SURELY = 0.25, 0.75


def kind_of_noun(noun: str) -> Kind | None:
    noun = noun.lower().replace(".", "")
    return _KIND_OF_NOUN.get(noun) or _KIND_OF_NOUN.get(singular(noun)) or (Kind.PERSON if is_job(noun) else None)


def is_job(noun: str) -> bool:
    return noun in _JOBS or bool(_JOB_ENDING.search(noun))


def as_named(kinds: Collection[Kind | None]) -> set[Kind]:
    """A name tells only people, organisations and places from the rest."""
    return {kind if kind in _NAMES else Kind.OTHER for kind in kinds if kind}


def head_word(phrase: str) -> str:
    """The word that says what it is: "university" in "Open University" and in "University of Oslo"."""
    before = phrase.lower().split(" of ")[0].split(" for ")[0].split()
    return before[-1] if before else ""


def embed_words(phrases: Sequence[str]) -> Vectors:
    """For when there is no embedder: phrases are near only as far as they share the roots of words."""
    vectors = np.zeros((len(phrases), _WORD_DIMENSIONS), np.float32)
    for vector, phrase in zip(vectors, phrases, strict=True):
        for word in phrase.lower().split() or [""]:
            vector += np.random.default_rng(crc32(ascii(root(word)).encode())).standard_normal(_WORD_DIMENSIONS)
    return unit_rows(vectors)


class Kinds:
    """Judges by nearness to examples, which takes no time of the reader model."""

    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self.of_name = lru_cache(maxsize=4096)(self._of_name)
        self.is_nationality = lru_cache(maxsize=4096)(self._is_nationality)
        self._vector = lru_cache(maxsize=4096)(lambda phrase: self.vectors([phrase])[0])

    def vectors(self, phrases: Sequence[str]) -> Vectors:
        """Centred, so that unrelated phrases have a cosine near 0 whichever model embeds them."""
        return unit_rows(self._embed(phrases) - self._centre)

    def nearness(self, one: str, other: str) -> float:
        return float(self._vector(one) @ self._vector(other))

    def share(self, name: str, wanted: Collection[Kind | None]) -> float:
        """How likely the name is to be of one of these kinds."""
        return sum(self.of_name(name)[kind] for kind in _NAMES if kind in as_named(wanted))

    def _of_name(self, name: str) -> dict[Kind, float]:
        """How likely each kind is, going by the name alone. All but people, organisations and places are OTHER."""
        centre, directions = self._name_directions
        weights = np.exp(_SHARPNESS * (directions @ (self._embed([name])[0] - centre)))
        shares = dict(zip(_NAMES, (weights / weights.sum()).tolist(), strict=True))
        said = kind_of_noun(head_word(name)) if " " in name else None
        # Park and Lake are surnames too.
        if said is Kind.ORGANISATION or (said is Kind.PLACE and shares[Kind.PERSON] < 0.8):
            return {kind: 0.3 * share + 0.7 * (kind is said) for kind, share in shares.items()}
        return shares

    def may_be(self, name: str, kind: Kind | None) -> bool:
        """People and places have names of their own sort. Other things can have any that is not plainly theirs."""
        shares = self.of_name(name)
        if evident := self.evident(name, ()):
            return evident is kind
        if kind is Kind.PERSON or kind is Kind.PLACE:
            # The "OBE" after a name is nobody.
            return shares[kind] > _PERHAPS and not (kind is Kind.PERSON and name.isupper() and " " not in name)
        return shares[Kind.PLACE] < _SURELY and (" " not in name or shares[Kind.PERSON] < _SURELY)

    def is_personal(self, name: str) -> bool:
        """Whether it is beyond fair doubt somebody's full name."""
        parts = name.lower().split()
        if not 2 <= len(parts) <= 5 or regex.search(r"\d|\b(?![IV]+\b)\p{Lu}{2}", name):
            return False
        return self.of_name(name)[Kind.PERSON] > (0.97 if all(map(is_known, parts)) else 0.85)

    def evident(self, name: str, nouns: Iterable[str]) -> Kind | None:
        """The kind that is plain from the nouns that the text calls a thing, or else from its name."""
        if said := next(filter(None, map(kind_of_noun, nouns)), None):
            return said
        head = kind_of_noun(head_word(name)) if " " in name else None
        if head in (Kind.ORGANISATION, Kind.PLACE) and head and self.of_name(name)[head] > 0.5:
            return head
        return Kind.PERSON if self.is_personal(name) else None

    def is_abstract(self, word: str) -> bool:
        """Whether an everyday word is more like "revenue" than like the words that things are named after."""
        return self._leaning(word, _EVERYDAY_WORDS) > 0.25

    def _is_nationality(self, word: str) -> bool:
        return bool(_NATIONALITY.fullmatch(word)) and self._leaning(word, _ADJECTIVES) > 0.1

    def _leaning(self, word: str, poles: tuple[str, str]) -> float:
        """About 0.5 for a word like those of the first pole, and -0.5 for one like the second."""
        first, second = (self._embed(examples.split()).mean(axis=0) for examples in poles)
        return float((self._embed([word])[0] - (first + second) / 2) @ (first - second) / ((first - second) ** 2).sum())

    def is_female(self, name: str) -> bool | None:
        """By a person's first name; None if that does not tell."""
        if " " not in name or self.of_name(name)[Kind.PERSON] < 0.5:
            return None
        leaning = self._leaning(name.split()[0], _FIRST_NAMES)
        return leaning > 0 if abs(leaning) > 0.2 else None

    def of_class(self, labels: Iterable[str]) -> Kind | None:
        """`labels` are those of the class and its ancestors, the most general first."""
        heads = [head_word(label) for label in labels if label]
        if listed := next(filter(None, map(kind_of_noun, heads)), None):
            return listed
        if not heads or heads[-1] in ("agent", "entity", "thing"):
            return None
        # By meaning, a calling lies nearer to its field than to people: a cosmonaut to spacecraft, a novelist to books.
        if _CALLING.fullmatch(heads[-1]):
            return Kind.PERSON
        nearness = self._noun_vectors @ self.vectors(heads[-1:])[0]
        return list(_KIND_OF_NOUN.values())[nearness.argmax()] if nearness.max() > _NEAR_NOUN else None

    @cached_property
    def _centre(self) -> Vectors:
        centre: Vectors = self._embed(list(_KIND_OF_NOUN)).mean(axis=0)
        return centre

    @cached_property
    def _noun_vectors(self) -> Vectors:
        return self.vectors(list(_KIND_OF_NOUN))

    @cached_property
    def _name_directions(self) -> tuple[Vectors, Vectors]:
        means = np.stack([self._embed(names.split(";")).mean(axis=0) for names in _NAMES.values()])
        return means.mean(axis=0), unit_rows(means - means.mean(axis=0))
