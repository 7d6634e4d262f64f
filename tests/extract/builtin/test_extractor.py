"""The extractor with its real models, on small ontologies of unrelated fields."""

import subprocess
import sys
from functools import cache

import pytest
from helpers import NS, SHIPS, TURTLE

from factloom.documents.chunks import split_chunks
from factloom.extract.builtin.extractor import BuiltinExtractor
from factloom.facts.examples import Example, Examples
from factloom.models.embedder import open_embedder
from factloom.namespaces import local_name
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import read_ontology
from factloom.ontology.selection.selecting import Selector
from factloom.ontology.terms import Individual
from factloom.settings import Settings


def turtle(name, classes, properties, more=""):
    """Classes are written as "Cat<Animal", and properties as "owns Person Animal"."""
    lines = [TURTLE, f"@prefix : <http://example.org/{name}#> .", more]
    for own, _, parent in (word.partition("<") for word in classes.split()):
        lines.append(f":{own} a owl:Class{f' ; rdfs:subClassOf :{parent}' if parent else ''} .")
    for own, domain, range in (line.split() for line in properties.split(",")):
        kind, range = ("Datatype", range) if ":" in range else ("Object", f":{range}")
        lines.append(f":{own} a owl:{kind}Property ; rdfs:domain :{domain} ; rdfs:range {range} .")
    return "\n".join(lines)


ONTOLOGIES = {
    "ships": SHIPS.read_text(),
    "drugs": turtle(
        "drugs",
        "Drug Condition Company SideEffect",
        "treats Drug Condition, interactsWith Drug Drug, manufacturedBy Drug Company, hasSideEffect Drug SideEffect",
    ),
    "food": turtle("food", "Dish Ingredient Country", "hasIngredient Dish Ingredient, originatesFrom Dish Country"),
    "staff": turtle(
        "staff",
        "Person Engineer<Person Company City",
        "worksFor Person Company, reportsTo Person Person, locatedIn Company City, foundedIn Company xsd:gYear,"
        "email Person xsd:string, acquired Company Company, numberOfEmployees Company xsd:integer",
    ),
    "crew": turtle("crew", "Cosmonaut City", "birthPlace Cosmonaut City"),
    "pets": turtle("pets", "Animal Cat<Animal Dog<Animal Person", "owns Person Animal, chases Animal Animal"),
    "opaque": turtle(
        "opaque",
        "Bridge River",
        "P17 Bridge River",
        ':P17 <urn:factloom:vocabulary:question> "What does {subject} cross?" .',
    ),
    "broad": turtle(
        "broad",
        "Person Organization Place Book Product Test Device Invoice",
        "founder Organization Person, foundingDate Organization xsd:gYear, location Organization Place,"
        "owns Organization Organization, owner Organization Organization, worksFor Person Organization,"
        "jobTitle Person xsd:string, birthDate Person xsd:gYear, deathDate Person xsd:gYear, award Person xsd:string,"
        "children Person Person, memberOf Person Organization, author Book Person, telephone Person xsd:string,"
        "sku Product xsd:string, uses Test Device," + ",".join(f"code{n} Invoice xsd:string" for n in range(200)),
    ),
}


@pytest.fixture(scope="module")
def open_extractor(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("ontologies")

    @cache
    def open_extractor(*names):
        for name in names:
            (tmp_path / f"{name}.ttl").write_text(ONTOLOGIES[name], encoding="utf-8")
        ontology = build_ontology([read_ontology(tmp_path / f"{name}.ttl") for name in names])
        settings = Settings()
        return BuiltinExtractor(ontology, Selector(ontology, open_embedder(settings), settings, pytest.fail), settings)

    return open_extractor


def extract(extractor, text, individuals=()):
    jobs = (extractor.prepare(chunk, individuals) for chunk in split_chunks(text, 2000))
    return [candidate for job in jobs for candidate in job.run().candidates]


def sure(candidates):
    return {
        f"{each.subject} a {local_name(each.object)}"
        if each.predicate == "rdf:type"
        else f"{each.subject} {local_name(each.predicate)} {each.object}"
        for each in candidates
        if each.confidence >= Settings().min_confidence
    }


CASES = [
    ("ships", "Tern calls at Oda.", "Tern callsAt Oda"),
    ("ships", "Norline operates Tern and Gull.", "Tern operatedBy Norline; Gull operatedBy Norline"),
    ("ships", "Tern calls at Oda, and Gull calls at Vik.", "Tern callsAt Oda; Gull callsAt Vik"),
    ("ships", "Tern calls at Ålesund in summer and at Łeba in winter.", "Tern callsAt Ålesund; Tern callsAt Łeba"),
    ("ships", "Norline operates Tern. The ship has a tonnage of 900.", "Tern operatedBy Norline; Tern tonnage 900"),
    ("ships", "Tern was launched on 5 May 1998. Its home port is Oda.", "Tern launched 5 May 1998; Tern homePort Oda"),
    ("ships", "# Tern\n\n- Home port: Oda\n- Tonnage: 900", "Tern homePort Oda; Tern tonnage 900"),
    ("ships", "# Tern\n\nShe calls at Vik.", "Tern callsAt Vik"),
    ("ships", "Tern calls at:\n\n- Oda\n- Vik", "Tern callsAt Oda; Tern callsAt Vik"),
    ("ships", "Norline operates two ferries, Tern and Gull.", "Tern operatedBy Norline; Gull operatedBy Norline"),
    ("ships", "Tern and Gull are old. They call at Oda.", "Tern callsAt Oda; Gull callsAt Oda"),
    ("ships", "Tern calls at Oda. The tonnage is 900.", "Tern callsAt Oda; Tern tonnage 900"),
    ("ships", "| Tern | |\n|---|---|\n| Home port | Oda |", "Tern homePort Oda"),
    ("ships", "Tern calls at Oda or Vik.", ""),
    ("ships", "Tern formerly called at Oda. Gull has a tonnage of 900 to 950.", ""),
    ("ships", "Norline operates a fleet of ferries. Maintenance is operated by Sudline.", ""),
    ("ships", "Norline operates Bergen Harbour.", ""),
    ("ships", "Tern is old. The storm was fierce. It calls at Oda.", ""),
    ("ships", "Die Fähre Tern fährt nach Vik. Gull calls at Oda.", "Gull callsAt Oda"),
    ("ships", "The port Oda is operated by Norline.", "Oda a Port"),
    ("ships", "The captain of Tern is employed by Norline.", ""),
    ("ships", "Tern does not call at Oda. Does Gull call at Vik?", ""),
    ("drugs", "Aspirin treats headache and fever.", "Aspirin treats headache; Aspirin treats fever"),
    ("drugs", "In most adults, ibuprofen interacts with warfarin.", "ibuprofen interactsWith warfarin"),
    ("drugs", "Migraine is treated with sumatriptan.", "sumatriptan treats Migraine"),
    ("drugs", "Side effects of metformin include nausea.", "metformin hasSideEffect nausea"),
    ("drugs", "The clinic treats many patients. Doctors treat children with care.", ""),
    ("food", "Pesto contains basil and pine nuts.", "Pesto hasIngredient basil; Pesto hasIngredient pine nuts"),
    ("food", "# Brioche\n\nIngredients: 450g flour, 2 eggs", "Brioche hasIngredient flour; Brioche hasIngredient eggs"),
    (
        "staff",
        "Ada Voss is an engineer who works for Brightwell. She reports to Omar Haddad. Voss's email is av@a.example.",
        "Ada Voss a Engineer; Ada Voss worksFor Brightwell; Ada Voss reportsTo Omar Haddad; "
        "Ada Voss email av@a.example",
    ),
    (
        "staff",
        "Brightwell Ltd, founded in 1987, is based in Leeds. The company has 240 employees.",
        "Brightwell Ltd foundedIn 1987; Brightwell Ltd locatedIn Leeds; Brightwell Ltd numberOfEmployees 240",
    ),
    ("staff", "Ann Reed met Omar Haddad. He works for Brightwell.", "Omar Haddad worksFor Brightwell"),
    ("staff", "Brightwell acquired a stake in Tarn Systems. Brightwell acquired Python skills.", ""),
    ("staff", "Tarn Systems was acquired by Brightwell.", "Brightwell acquired Tarn Systems"),
    ("staff", "Ada Voss's brother works for Tarn Systems.", ""),
    (
        "staff",
        "Ada Voss and Omar Haddad work for Brightwell and Tarn Systems, respectively.",
        "Ada Voss worksFor Brightwell; Omar Haddad worksFor Tarn Systems",
    ),
    ("ships", "Norline operates the ferry, Tern.", "Tern operatedBy Norline; Tern a Ferry"),
    ("ships", "Tern's home port is called Oda.", "Tern homePort Oda"),
    ("ships", "Tern was built, owned, and operated by Norline.", "Tern operatedBy Norline"),
    ("staff", "Norwegian Ada Voss works for Brightwell.", "Ada Voss a Person; Ada Voss worksFor Brightwell"),
    ("staff", "Ada Voss reports to the Mexican, Omar Haddad.", "Ada Voss reportsTo Omar Haddad"),
    ("staff", "Ada Voss is a Norwegian who works for Brightwell.", "Ada Voss worksFor Brightwell"),
    ("staff", "Julian Karl Moe works for Brightwell.", "Julian Karl Moe worksFor Brightwell"),
    ("drugs", "The new tablet treats fever.", ""),
    ("pets", "Tom and Felix are cats. Rex is not a cat.", "Tom a Cat; Felix a Cat"),
    ("pets", "Mary owns Rex and a cat named Tom.", "Mary owns Rex; Mary owns Tom; Tom a Cat"),
    ("broad", "Norline Ltd was founded by Karl Moe. Norline Ltd uses Linux.", "Norline Ltd founder Karl Moe"),
    (
        "broad",
        "Zentra was set up in Oslo in 1923 by two former Siemens engineers, Karl Moe and Ada Voss.",
        "Zentra foundingDate 1923; Zentra founder Karl Moe; Zentra founder Ada Voss",
    ),
    ("broad", "In 1923, Karl Moe co-founded Zentra.", "Zentra foundingDate 1923; Zentra founder Karl Moe"),
    ("broad", "Oslo-based Zentra bought Fleetly.", "Zentra location Oslo; Fleetly owner Zentra"),
    (
        "broad",
        "Ada Voss, founder and CEO of Zentra, agreed.",
        "Zentra founder Ada Voss; Ada Voss jobTitle CEO; Ada Voss worksFor Zentra",
    ),
    (
        "broad",
        "# Zentra Ltd\n\nExecutives: Ada Voss (Head of Sales)",
        "Ada Voss jobTitle Head of Sales; Ada Voss worksFor Zentra Ltd",
    ),
    ("broad", "Ada Voss, a former director of Zentra, met the vice president of Peru.", ""),
    ("broad", "Ada Voss resigned as CEO of Zentra. Karl Moe was Zentra's CEO until 2015.", ""),
    ("broad", "Marketing Manager Ada Voss agreed.", "Ada Voss a Person; Ada Voss jobTitle Marketing Manager"),
    ("broad", "Karl Moe's wife died in 1990. Ada Voss is a partner of Omar Haddad.", "Ada Voss a Person"),
    ("staff", "Zentra laid off 400 employees. Fleetly has over 40 employees.", ""),
    ("broad", "Karl Moe is the president of Peru.", "Karl Moe jobTitle president"),
    (
        "broad",
        "Karl Moe (1871–1944) was a Kenyan sprinter. He won the Oda Prize and the final. His son, Nils Moe, agreed.",
        "Karl Moe a Person; Karl Moe birthDate 1871; Karl Moe deathDate 1944; Karl Moe jobTitle sprinter; "
        "Karl Moe award Oda Prize; Karl Moe children Nils Moe",
    ),
    ("broad", "Karl Moe (1990–1995) led it. Ada Voss meets members of the Oda Society.", ""),
    ("broad", "Ada Voss's novel The Salt Road sold well.", "Salt Road a Book; Salt Road author Ada Voss"),
    ("broad", "Ada Voss's phone number is +47 555 0101.", "Ada Voss telephone +47 555 0101"),
    (
        "food",
        "# Brioche\n\nIngredients: flour, as much as needed of milk, eggs (beaten, cold), butter",
        "Brioche hasIngredient flour; Brioche hasIngredient eggs; Brioche hasIngredient butter",
    ),
    ("broad", "# Zentra One\n\n- SKU: Z-1", "Zentra One sku Z-1"),
    ("staff", "# Zentra\n\nFounded: 1923\nLocation: Oslo, Norway", "Zentra foundedIn 1923; Zentra locatedIn Oslo"),
    (
        "staff",
        "Omar Haddad has joined Zentra Marine as an analyst. Omar reports to Ada Voss. Zentra employs 40 people.",
        "Omar Haddad worksFor Zentra Marine; Omar Haddad reportsTo Ada Voss; Zentra Marine numberOfEmployees 40",
    ),
]  # fmt: skip


@pytest.mark.parametrize(("ontology", "text", "facts"), CASES, ids=[text[:40] for _, text, _ in CASES])
def test_what_it_is_sure_of(open_extractor, ontology, text, facts):
    assert sure(extract(open_extractor(ontology), text)) == set(filter(None, facts.split("; ")))


def test_candidates_carry_types_and_quotes(open_extractor):
    first, second = "The ferry Tern calls at Oda and Vik.", "She has a tonnage of 1,200."
    found = extract(open_extractor("ships"), f"{first} {second}")
    assert {(each.subject_type, each.object, each.object_type, each.quote) for each in found} == {
        (None, NS + "Ferry", None, first),
        (NS + "Ferry", "Oda", NS + "Port", first),
        (NS + "Ferry", "Vik", NS + "Port", first),
        (NS + "Ferry", "1,200", None, second),
    }


def test_the_gate_accepts_plain_statements(kb):
    facts = kb.extract("Norline operates the ferry Tern. Tern calls at Oda and Vik. She has a tonnage of 1,200.")
    assert sorted((fact.predicate.label, fact.object.label, fact.status) for fact in facts) == [
        ("calls at", "Oda", "accepted"),
        ("calls at", "Vik", "accepted"),
        ("operated by", "Norline", "accepted"),
        ("tonnage", "1200", "accepted"),
    ]


def test_an_object_can_be_of_two_ranges_at_once(kb, tmp_path):
    (tmp_path / "a.ttl").write_text(turtle("two", "Club League Contest", "playsIn Club League, playsIn Club Contest"))
    kb.add_ontology(tmp_path / "a.ttl")
    assert "Northern League" in [fact.object.label for fact in kb.extract("Oda FC plays in the Northern League.")]


def test_a_person_is_never_a_company(open_extractor):
    assert extract(open_extractor("ships"), "Tern is operated by Anna Berg.") == []


def test_a_paraphrase_is_proposed(open_extractor):
    found = extract(open_extractor("staff"), "Omar Haddad joined Brightwell in 2011.")
    assert [(each.subject, local_name(each.predicate), each.object) for each in found] == [
        ("Omar Haddad", "worksFor", "Brightwell")
    ]


def test_a_clause_gives_one_reading_of_a_property(open_extractor):
    found = extract(open_extractor("staff"), "Omar Haddad joined Brightwell after a year in Leeds with Ada Voss.")
    assert [(each.subject, each.object) for each in found if each.predicate.endswith("worksFor")] == [
        ("Omar Haddad", "Brightwell")
    ]


def test_examples_teach_how_names_are_spelt(open_extractor):
    example = Example("M.S. Tern calls at St. Oda.", (("M.S. Tern", NS + "callsAt", "St. Oda"),), "a.jsonl")
    found = extract(open_extractor("ships").taught(Examples((example,))), "MS Tern calls at St Oda.")
    assert sure(found) == {"M.S. Tern callsAt St. Oda"}


def test_a_property_may_bring_its_own_question(open_extractor):
    [found] = extract(open_extractor("opaque"), "Oda Bridge, which Karl Moe built, crosses the Varn.")
    assert (found.subject, found.object) == ("Oda Bridge", "Varn")


def test_declared_individuals_are_names_in_any_case(open_extractor):
    extractor, text = open_extractor("ships"), "Every day the spirit of the north calls at Oda."
    ship = Individual(iri=NS + "spirit", label="Spirit of the North", types=frozenset({NS + "Ferry"}))
    [found] = extract(extractor, text, [ship])
    assert (found.subject, found.subject_type, found.object) == ("spirit of the north", NS + "Ferry", "Oda")
    [chunk] = split_chunks(text, 2000)
    assert extractor.prepare(chunk, [ship]).key != extractor.prepare(chunk, []).key


def test_a_broad_ontologys_individuals_are_not_taken_for_names(open_extractor):
    status = Individual(iri="http://example.org/broad#Active", label="Active", types=frozenset())
    [found] = extract(open_extractor("broad"), "Karl Moe founded the active Zentra.", [status])
    assert found.subject == "Zentra"


def test_two_ontologies_each_give_their_own_facts(open_extractor):
    text = "Norline operates the ferry Tern. Norline is a company in Leeds. Omar Haddad joined Norline in 2011."
    ships, staff, both = (
        set(extract(open_extractor(*names.split()), text)) for names in ("ships", "staff", "ships staff")
    )
    assert ships and staff and both == ships | staff


def test_earlier_chunks_change_nothing(open_extractor):
    extractor, text = open_extractor("ships"), "It calls at Vik. Tern, a ferry of 1,200 tons, belongs to Norline."
    extract(extractor, "The ferry Gull calls at Oda. Norline is a port.")
    assert extract(extractor, text) == extract(open_extractor.__wrapped__("ships"), text) != []


def test_the_estimate_counts_the_reader_only_where_it_is_asked(open_extractor):
    def seconds(ontology, sentence):
        return open_extractor(ontology).estimate(split_chunks(sentence * 20, 2000)[0]).seconds

    assert seconds("ships", "Tern met Gull. ") > 10 * seconds("ships", "It was cold. ") > 0
    assert seconds("broad", "Tern met Gull. ") == seconds("ships", "It was cold. ")


def test_another_language_is_refused(open_extractor):
    assert "only English" in open_extractor("ships").refusal("Die Fähre Tern fährt jeden Tag nach Oda.")
    assert open_extractor("ships").refusal("Tern calls at Oda.") is None


def test_the_reader_is_not_loaded_when_there_is_nothing_to_ask(tmp_path):
    script = (
        "import sys, factloom\n"
        f"with factloom.open({str(tmp_path)!r}) as kb:\n"
        f"    kb.add_ontology({str(SHIPS)!r})\n"
        "    print(len(kb.extract('The weather was fine. Tern calls at Oda.')), 'ctranslate2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "1 False\n"


def test_a_class_named_for_a_calling_takes_people(open_extractor):
    [found] = extract(open_extractor("crew"), "Ingrid Voss was born in Bergen.")
    assert (found.subject, found.object, found.confidence > 0.7) == ("Ingrid Voss", "Bergen", True)
