import pytest

from factloom.evaluation.metrics import (
    Score,
    Tally,
    benchmark_score,
    forgiving_match,
    forgiving_tally,
    unfiltered_score,
)

GOLD = [("Sea_Tern", "calls at", "Oda"), ("Sea_Tern", "calls at", "Vik")]


def test_the_benchmark_overlooks_other_properties():
    predicted = [("sea tern", "calls_at", "ODA"), ("Sea Tern", "home port", "Oda")]
    assert benchmark_score(predicted, GOLD) == Score(1, 0.5, pytest.approx(2 / 3))
    assert unfiltered_score(predicted, GOLD) == Score(0.5, 0.5, 0.5)


@pytest.mark.parametrize(
    ("predicted", "gold"), [([], GOLD), (GOLD, []), ([], []), ([("Tern", "calls at", "Oda")], GOLD)]
)
def test_nothing_right_scores_nothing(predicted, gold):
    assert benchmark_score(predicted, gold) == unfiltered_score(predicted, gold) == Score(0, 0, 0)


@pytest.mark.parametrize(
    ("predicted", "gold", "same"),
    [
        ("Oda", "Oda,_Norway", True),
        ("the Port of Oda", '"Oda"', True),
        ("Oda F.C.", "Oda_FC", True),
        ("Oda", "Odawara", False),
        ("Tern 1", "Tern 12", False),
        ("C", "C++", False),
        ("1,200 tons", "1200.0", True),
        ("$1.5 million", "1500000", True),
        ("12", "12.5", False),
        ("5 March 1998", "1998-03-05", True),
        ("March 1998", "5 March 1998", False),
        ("6 March 1998", "1998-03-05", False),
        ("?", "Oda", False),
    ],
)
def test_forgiving_objects(predicted, gold, same):
    assert forgiving_match(("Tern", "home port", predicted), ("Tern", "homePort", gold)) is same


def test_a_forgiving_match_needs_the_property_and_the_direction():
    assert not forgiving_match(("Tern", "home port", "Oda"), ("Tern", "calls at", "Oda"))
    assert not forgiving_match(("Oda", "calls at", "Tern"), ("Tern", "calls at", "Oda"))


def test_tallies_add_up_and_use_aliases():
    predicted = [("Tern", "calls at", "Oda"), ("Sea Tern", "calls at", "Oda"), ("Tern", "calls at", "Wick")]
    plain, aliased = forgiving_tally(predicted, GOLD), forgiving_tally(predicted, GOLD, {"Vik": ["Wick"]})
    assert (plain, aliased) == (Tally(3, 2, 2, 1), Tally(3, 3, 2, 2))
    assert (plain + aliased).score.recall == 0.75
