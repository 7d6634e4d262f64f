import random

import pytest
from table_helpers import PORT, load, rows, write

pytestmark = pytest.mark.contract("postgres", "cassandra_rows", "pulsar")


@pytest.fixture
def kb(open_kb):
    kb = open_kb(ontology=False)
    kb.add_schema(PORT)
    return kb


def ports(kb, name, *lines, **options):
    return load(kb, name, "code,berths", *lines, **options)


def remove(kb, name):
    kb.remove(write(kb, name))


def test_within_a_file_the_first_row_keeps_its_key(kb):
    report = ports(kb, "a.csv", "ODA,1", "ODA,1", "ODA,2", ",3", "VIK,x", "VIK,4")
    assert [(row.line, row.cells) for row in report.rejected] == [
        (4, ("ODA", "2")),
        (5, (None, "3")),
        (6, ("VIK", "x")),
    ]
    assert "code = ODA is also on line 2" in report.rejected[0].reason
    assert (report.accepted, rows(kb, "port")) == (2, [("ODA", 1), ("VIK", 4)])


def test_a_key_that_another_source_holds_is_refused_until_that_goes(kb):
    ports(kb, "a.csv", "ODA,1")
    [refused] = ports(kb, "b.csv", "ODA,2", "VIK,3").rejected
    assert "a.csv, line 2" in refused.reason
    remove(kb, "a.csv")
    assert ports(kb, "b.csv", "ODA,2", "VIK,3").rejected == []
    assert rows(kb, "port") == [("ODA", 2), ("VIK", 3)]


@pytest.mark.parametrize("order", [("a.csv", "b.csv"), ("b.csv", "a.csv")])
def test_an_identical_row_is_there_once_while_a_source_holds_it(kb, order):
    assert [ports(kb, name, "ODA,").accepted for name in ("a.csv", "b.csv")] == [1, 1]
    for name in order:
        assert rows(kb, "port") == [("ODA", None)]
        remove(kb, name)
    assert rows(kb, "port") == []


def test_replacing_is_undone_by_removing(kb):
    ports(kb, "a.csv", "ODA,1", "VIK,2")
    ports(kb, "b.csv", "ODA,5")
    assert ports(kb, "b.csv", "ODA,5", replace=True).accepted == 1
    assert (rows(kb, "port"), [source.accepted for source in kb.sources()]) == ([("VIK", 2), ("ODA", 5)], [1, 1])
    assert ports(kb, "b.csv", "ODA,5", "ASK,6").rejected == []
    remove(kb, "b.csv")
    assert (rows(kb, "port"), kb.sources()[0].accepted) == ([("ODA", 1), ("VIK", 2)], 2)


def test_an_inferred_key_refuses_nothing(kb):
    load(kb, "a.csv", "id,name", "1,Tern")
    assert load(kb, "b.csv", "id,name", "1,Gull", ",Auk").rejected == []
    assert rows(kb, "a") == [(1, "Tern"), (1, "Gull"), (None, "Auk")]


def test_any_history_shows_the_latest_values_of_each_key(kb):
    chance, held = random.Random(4), {}

    def latest():
        return {code: berths for its in held.values() for code, berths in its.items()}

    for step in range(30):
        name, before = f"{chance.randrange(4)}.csv", latest()
        if held.pop(name, None) is not None and chance.random() < 0.3:
            remove(kb, name)
        else:
            given = {f"p{chance.randrange(5)}": chance.randrange(2) for _ in range(3)} | {f"own{step}": 0}
            replace = chance.random() < 0.4
            report = ports(kb, name, *(f"{code},{berths}" for code, berths in given.items()), replace=replace)
            held[name] = {
                code: berths
                for code, berths in given.items()
                if replace
                or before.get(code) == berths
                or all(its.get(code, berths) == berths for its in held.values())
            }
            assert report.accepted == len(held[name]) == len(given) - len(report.rejected)
        assert sorted(rows(kb, "port")) == sorted(latest().items())
