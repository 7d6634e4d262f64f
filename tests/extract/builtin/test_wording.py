"""The parts that need no model."""

import pytest

from factloom.extract.builtin.english import root
from factloom.extract.builtin.grammar import split_clauses
from factloom.extract.builtin.language import is_mostly_foreign
from factloom.extract.builtin.questions import word_label
from factloom.extract.builtin.tokens import spell, tokenise


@pytest.mark.parametrize(
    ("label", "wanted", "question", "statement"),
    [
        ("operatedBy", "company", "Which company is the ship operated by?", "A is operated by B."),
        ("callsAt", "port", "Which port does the ship call at?", "A calls at B."),
        ("hasPart", "engine", "What is the part?", "The part of A is B."),
        ("isPartOf", "fleet", "Which fleet is the ship part of?", "A is part of B."),
        ("home port", "port", "What is the home port?", "The home port of A is B."),
        ("carries", "what", "What does the ship carry?", "A carries B."),
        ("carriesCargo", "what", "Which cargo does the ship carry?", "A carries B."),
        ("sank", "wreck", "Which wreck did the ship sink?", "A sank B."),
        ("awards", "award", "What is the awards?", "The awards of A is B."),
        ("launched", "when", "When was the ship launched?", "A is launched in B."),
        ("captain", "who", "Who is the captain?", "The captain of A is B."),
    ],
)
def test_labels_become_questions_and_statements(label, wanted, question, statement):
    wording = word_label(label, wanted, takes_values=wanted == "when")
    assert (wording.ask_object("the ship", wanted), wording.state("A", "B")) == (question, statement)


@pytest.mark.parametrize(
    "family",
    ["operates operated operator operating", "founder founded foundation founding", "born birth", "supplier supplied"],
)
def test_a_family_of_words_has_one_root(family):
    assert len({root(word) for word in family.split()}) == 1


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        ("Tern 1 and Tern 2 call at Oda.", ["Tern 1", "Tern 2", "Oda"]),
        ("In March, Ada van Voss of Oslo joined the Bank of Oda.", ["Ada van Voss", "Oslo", "Bank of Oda"]),
        ("The Ministry of Trade and Industry agreed.", ["Ministry of Trade and Industry"]),
        ("They fined Moe & Sons, Inc. in 1990.", ["Moe & Sons, Inc."]),
        ('She read "Salt in the Wind" to Dr. J. R. Moe.', ["Salt in the Wind", "Dr. J. R. Moe"]),
        ("Tools include C, C++ and C#.", ["C", "C++", "C#"]),
        ("However, nothing happened on Monday.", []),
        ("Use the map.", []),
        ("Prior to that, Oslo-based Norline grew.", ["Norline"]),
    ],
)  # fmt: skip
def test_names(sentence, names):
    assert [token.text for token in tokenise(sentence) if token.tag == "N"] == names


@pytest.mark.parametrize(
    ("sentence", "clauses"),
    [
        ("Tern calls at Oda and Gull calls at Vik.", ["Tern calls at Oda", "Gull calls at Vik."]),
        ("Tern and Gull call at Oda and Vik.", ["Tern and Gull call at Oda and Vik."]),
        ("Tern is old, but its engine is new.", ["Tern is old", "its engine is new."]),
    ],
)
def test_clauses(sentence, clauses):
    assert [spell(clause) for clause in split_clauses(tokenise(sentence))] == clauses


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Die Fähre Tern fährt jeden Tag nach Oda.", True),
        ("Le navire Tern fait escale à Oda.", True),
        ("El ferry Tern hace escala en Oda.", True),
        ("Ferjen Tern går til Oda hver dag.", True),
        ("Паром заходит в порт.", True),
        ("渡轮每天停靠奥达港。", True),
        ("Tern calls at Oda.", False),
        ("Þórður Guðjónsson visited São João del Rei and 東京.", False),
        ("Ludwig van der Rohe", False),
        ("Sumatriptan inhibits cyclooxygenase.", False),
        ("Tern calls at Oda and at Vik. Die Fähre fährt jeden Tag.", False),
        ("", False),
    ],
)
def test_language(text, foreign):
    assert is_mostly_foreign(text) is foreign
