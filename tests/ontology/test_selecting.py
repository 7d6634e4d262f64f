import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from factloom.models.embedder import open_embedder, unit_rows
from factloom.models.vector_cache import RecentVectors
from factloom.namespaces import local_name
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import read_ontology
from factloom.ontology.selection.selecting import Selection, Selector
from factloom.settings import Settings

SHIPS = (Path(__file__).parents[1] / "ships.ttl").read_text()
PREFIXES = """@prefix : <http://example.org/ships#> . @prefix c: <http://example.org/cooking#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
COOKING = """
c:Dish a owl:Class . c:Chef a owl:Class . c:Food a owl:Class .
c:ingredient a owl:ObjectProperty ; rdfs:domain c:Dish ; rdfs:range c:Food .
c:inventedBy a owl:ObjectProperty ; rdfs:domain c:Dish ; rdfs:range c:Chef .
"""
NAUTICAL = ("hull", "keel", "mast", "rudder", "deck", "anchor", "bilge", "stern", "bow", "cabin", "cargo", "sail")
BUSY = "The ferry Tern, launched in 1998 with a tonnage of 900, is operated by Norline and calls at Oda."


class Watched:
    """The real embedder, with a record of what it was asked."""

    def __init__(self, change=lambda vectors: vectors):
        self.real, self.change, self.asked = open_embedder(Settings()), change, []
        self.name = self.real.name

    def embed(self, texts):
        self.asked += texts
        return self.change(self.real.embed(texts))


@pytest.fixture
def selector(tmp_path):
    def selector(turtle=SHIPS, embedder=None, warn=pytest.fail, **settings):
        path = tmp_path / "ontology.ttl"
        path.write_text(PREFIXES + turtle, encoding="utf-8")
        settings = Settings(**{"cache_dir": tmp_path / "cache"} | settings)
        return Selector(build_ontology([read_ontology(path)]), embedder or Watched(), settings, warn)

    return selector


def names(terms):
    return [local_name(term.iri) for term in terms]


def matched(selection):
    return set(map(local_name, selection.scores))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Tern calls at Oda.", {"callsAt"}),
        ("Tern calls at Oda. \ud800", {"callsAt"}),
        ("TERN CALLS AT ODA", {"callsAt"}),
        ("Norline operates Tern.", {"operatedBy"}),
        ("Tonnage: 900", {"tonnage"}),
        ("Tern's home port is Oda.", {"homePort", "Port"}),
        ("Tern was launched in 1998.", {"launched"}),
        ("The firm went bankrupt.", {"Company"}),
    ],
)
def test_a_sentence_matches_what_it_concerns(selector, sentence, expected):
    assert matched(selector().select([sentence])) == expected


@pytest.mark.parametrize(
    "sentences", [[], [""], ["   ", "?!"], ["I baked a cake."], ["The court adjourned.", "It rained."], ["今天下雨。"]]
)
def test_other_topics_select_nothing(selector, sentences):
    assert selector().select(sentences) == Selection([], [], {})


@pytest.mark.parametrize("turtle", ["<urn:o> a owl:Ontology .", ":Ship a owl:Class ; owl:deprecated true ."])
def test_an_ontology_without_usable_terms_selects_nothing(turtle, selector):
    assert (
        selector(turtle + " :Old a owl:Class ; owl:deprecated true .").select(["An old ship."], fill=True).classes == []
    )


def test_matches_come_first_and_best_first(selector):
    selection = selector().select([BUSY], fill=True)
    for terms in (selection.classes, selection.properties):
        scores = [selection.scores.get(term.iri, 0) for term in terms]
        assert scores == sorted(scores, reverse=True)
        assert 0 == scores[-1] < scores[0] <= 1


def test_dependencies_come_without_scores(selector):
    more = """:Ship rdfs:subClassOf :Asset . :Port owl:equivalentClass :P7 .
        :callsAt owl:inverseOf :p1 ; rdfs:subPropertyOf :p2 ; owl:equivalentProperty :p3 ."""
    selection = selector(SHIPS + more).select(["Tern calls at Oda."])
    assert matched(selection) == {"callsAt"}
    assert names(selection.properties) == ["callsAt", "p1", "p2", "p3"]
    assert set(names(selection.classes)) == {"Ship", "Asset", "Port", "P7"}


def test_a_class_brings_a_few_inherited_properties(selector):
    selection = selector(SHIPS + COOKING).select(["Tern is a ferry."])
    assert names(selection.classes)[0] == "Ferry"
    assert len(selection.properties) == 2
    assert all(term.domain == (frozenset({"http://example.org/ships#Ship"}),) for term in selection.properties)


def test_fill_uses_the_budget_for_the_text_s_own_topic(selector):
    selection = selector(SHIPS + COOKING, select_budget=2).select(["Tern sails from Oda to Vik."], fill=True)
    assert set(names(selection.properties)[:5]) == {"operatedBy", "callsAt", "homePort", "tonnage", "launched"}


def test_fill_offers_everyday_properties_that_the_text_does_not_name(selector):
    niche = "".join(f":{word}Gauge a owl:DatatypeProperty ; rdfs:domain :Ship ." for word in NAUTICAL)
    chosen = selector(SHIPS + niche + ":jobTitle a owl:DatatypeProperty .", select_budget=3)
    text = ["Ada Voss, the purser, checked the hull of the ferry."]
    assert "jobTitle" in names(chosen.select(text, fill=True).properties)
    assert "jobTitle" not in names(chosen.select(text).properties)


def test_a_class_with_hundreds_of_properties_stays_within_the_budget(selector):
    many = "".join(f":gauge{n} a owl:DatatypeProperty ; rdfs:domain :Ship ." for n in range(400))
    chosen = selector(SHIPS + many, select_budget=12)
    assert names(chosen.select(["The ship calls at Oda."]).properties)[0] == "callsAt"
    assert 1 < len(chosen.select(["The ship calls at Oda."]).properties) <= 12
    assert len(chosen.select(["The ship calls at Oda."], fill=True).properties) == 36
    assert chosen.select(["I baked a cake."]).properties == []


def test_top_k_and_threshold_are_settings(selector):
    usual = matched(selector().select([BUSY]))
    assert len(matched(selector(select_top_k=1).select([BUSY]))) == 2  # A class and a property.
    assert matched(selector(select_threshold=0.01).select([BUSY])) > usual > set()
    assert matched(selector(select_threshold=1).select([BUSY])) == set()


def test_each_ontology_matches_as_it_would_alone_and_keeps_a_place(selector):
    text = [BUSY, "Leek is an ingredient."]
    apart = selector().select(text).scores | selector(COOKING).select(text).scores
    assert selector(SHIPS + COOKING).select(text).scores == pytest.approx(apart, abs=1e-4)
    assert "ingredient" in names(selector(SHIPS + COOKING, select_budget=2).select(text).properties)


def test_deprecated_terms_are_left_out(selector):
    more = ":callsAt owl:deprecated true . :operatedBy rdfs:subPropertyOf :callsAt . :Company owl:deprecated true ."
    selection = selector(SHIPS + more).select([BUSY], fill=True)
    assert "operatedBy" in names(selection.properties)
    assert {"callsAt", "Company"}.isdisjoint(names(selection.properties + selection.classes))


@pytest.mark.parametrize(
    ("about", "sentence"),
    [
        ('skos:altLabel "skipper"', "Ann is the skipper of Tern."),
        ('rdfs:label "Schiffsführer"@de', "Ann ist der Schiffsführer der Tern."),
        ('rdfs:label "船长"@zh', "安是燕鸥号的船长。"),
        ('rdfs:label "कप्तान"@hi', "ऐन जहाज़ की कप्तान है।"),
        ('rdfs:label "กัปตัน"@th', "แอนเป็นกัปตันของเรือ"),
    ],
)
def test_synonyms_and_other_languages_match(selector, about, sentence):
    turtle = f"""{SHIPS} :P9 a owl:ObjectProperty ; rdfs:label "responsible officer"@en ; {about} .
        :P8 a owl:ObjectProperty ; rdfs:label "colour"@en, "颜色"@zh, "रंग"@hi, "สีทา"@th ."""
    assert matched(selector(turtle).select([sentence])) & {"P8", "P9"} == {"P9"}


def test_a_description_counts(selector):
    def score(more):
        selection = selector(f":draught a owl:DatatypeProperty {more} .", select_threshold=0)
        return max(selection.select(["The hull reaches six metres below the waterline."]).scores.values())

    assert score('; rdfs:comment "How far the hull reaches below the waterline."') > 2 * score("")


def test_the_end_of_a_very_long_sentence_is_read(selector):
    assert "tonnage" in matched(selector().select(["and so on " * 1000 + "x" * 2000 + " its tonnage is 900"]))


def test_a_model_whose_vectors_are_all_alike_still_tells_topics_apart(selector):
    chosen = selector(embedder=Watched(lambda vectors: unit_rows(np.pad(vectors, [(0, 0), (0, 1)], constant_values=2))))
    assert matched(chosen.select(["Tern calls at Oda."])) == {"callsAt"}
    assert matched(chosen.select(["I baked a cake."])) == set()


def test_the_result_does_not_depend_on_what_came_before_or_on_threads(selector):
    texts = [[BUSY], ["Tern calls at Oda."], ["Norline operates the ferry Tern."]] * 3
    expected = [selector().select(text) for text in texts]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(selector().select, texts[::-1])) == expected[::-1]


def test_each_term_is_embedded_once_and_the_text_never_reaches_the_disk(selector, tmp_path):
    def stored():
        return {path: path.read_bytes() for path in (tmp_path / "cache").rglob("*") if path.is_file()}

    first, second, changed = Watched(), Watched(), Watched()
    selector(embedder=first).select(["Hello."])
    before = stored()
    selector(embedder=second).select([BUSY])
    assert stored() == before != {}
    selector(SHIPS + ":Tanker a owl:Class .", embedder=changed).select(["Hello."])
    assert "ship calls at port" in set(first.asked) - set(second.asked) - set(changed.asked)
    assert set(changed.asked) - set(first.asked) == {"tanker"}


def zero_the_vectors(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE vectors SET vector = zeroblob(length(vector))")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"junk" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        zero_the_vectors,
    ],
)
def test_a_damaged_cache_is_rebuilt(selector, tmp_path, damage):
    expected = selector().select([BUSY])
    (path,) = (tmp_path / "cache/terms").iterdir()
    damage(path)
    assert selector().select([BUSY]) == expected
    selector(embedder=(later := Watched())).select([BUSY])
    assert "ship calls at port" not in later.asked


def test_a_cache_that_cannot_be_written_changes_nothing(selector, tmp_path):
    (tmp_path / "file").touch()
    assert selector(cache_dir=tmp_path / "file").select([BUSY]) == selector().select([BUSY])


def test_another_dimension_under_the_same_name_is_embedded_afresh(selector):
    selector().select([BUSY])
    shorter = Watched(lambda vectors: unit_rows(vectors[:, :300]))
    assert "tonnage" in matched(selector(embedder=shorter).select([BUSY]))


def test_phrases_have_a_bounded_cache():
    recent = RecentVectors(watched := Watched(), limit=2)
    for phrases in (["a", "b", "a"], ["a"], ["c"], ["a", "b"], ["d", "e", "f"]):
        assert np.array_equal(recent.embed(phrases), watched.real.embed(phrases))
    assert watched.asked == ["a", "b", "c", "b", "d", "e", "f"]


def test_without_an_embedder_words_match_and_there_is_one_warning(selector, tmp_path):
    warnings = []
    chosen = selector(embedder=open_embedder(Settings(embedding_model=str(tmp_path))), warn=warnings.append)
    assert matched(chosen.select(["Norline operates two ferries."])) == {"operatedBy", "Ferry"}
    assert matched(chosen.select(["Gull has a Tonnage of 950."])) == {"tonnage"}
    assert matched(chosen.select(["I baked a cake at home."])) == set()
    (warning,) = warnings
    assert str(tmp_path) in warning
    assert "words alone" in warning
