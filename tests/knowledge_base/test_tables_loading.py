import gzip
import io
import json
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter
from helpers import state
from table_helpers import PORT, load, rows, stored_bytes, write

from factloom import Error, Progress
from factloom.results import LISTED_REFUSALS, LoadedTable
from factloom.tables.own_columns import LINE, SOURCE


@pytest.fixture
def kb(open_kb):
    return open_kb(ontology=False)


def test_a_malformed_row_is_refused_and_the_others_load(kb):
    report = load(kb, "ships.csv", "id,name", "1,Tern,x", "2,Gull")
    [refused] = report.rejected
    assert (refused.line, refused.reason, refused.cells) == (2, "3 cells, 2 expected", ("1", "Tern", "x"))
    assert (report.accepted, rows(kb, "ships")) == (1, [(2, "Gull")])
    assert kb.refused(report.added[0]) == [refused]
    assert [(source.kind, source.accepted, source.refused) for source in kb.sources()] == [("table", 1, 1)]


def test_short_lists_with_the_same_columns_stay_apart_if_they_share_keys(kb):
    load(kb, "teams.csv", "id,name", "1,Reds", "2,Blues")
    load(kb, "towns.csv", "id,name", "1,Oda", "2,Vik")
    load(kb, "teams_2.csv", "id,name", "3,Greens")
    assert kb.row_counts() == {"teams": 3, "towns": 2}


def test_sheets_with_the_same_columns_stay_apart_and_join_their_namesakes(kb, tmp_path):
    for year in (2023, 2024):
        with xlsxwriter.Workbook(tmp_path / f"y{year}.xlsx") as book:
            for name, cost in (("Plan", 5), ("Actual", 7)):
                sheet = book.add_worksheet(name)
                sheet.write_row(0, 0, ["year", "cost"])
                sheet.write_row(1, 0, [year, cost])
        kb.add(tmp_path / f"y{year}.xlsx")
    assert (rows(kb, "y2023_Plan"), rows(kb, "y2023_Actual")) == ([(2023, 5), (2024, 5)], [(2023, 7), (2024, 7)])


def test_a_copy_of_a_file_is_said_to_double_its_rows(kb):
    assert not load(kb, "calls.csv", "port,fee", "Oda,5", "Oda,5").notes
    [note] = load(kb, "again/calls.csv", "port,fee", "Oda,5", "Oda,5").notes
    assert "is a copy of" in note


def test_numbers_sort_as_numbers_and_rows_know_where_they_came_from(kb):
    [name] = load(kb, "counts.csv", "n", 9, 100, 20).added
    view = kb._rows.view()
    n = view.column("counts", "n")
    [(value, line, source)] = view.execute(
        f"SELECT {n}, {LINE}, {SOURCE} FROM {view.table('counts')} ORDER BY 1 DESC LIMIT 1"
    )
    assert (value, line, view.source_name(source)) == (100, 3, name)
    assert view.source_uri(source).endswith("counts.csv")


@pytest.mark.parametrize("rule", [{"primary_key": True}, {"indexed": True}])
def test_rows_that_share_a_value_are_all_kept(kb, rule):
    kb.add_schema({"name": "pair", "fields": [{"name": name, "type": "int", **rule} for name in "ab"]})
    assert load(kb, "pairs.csv", "a,b", "1,1", "1,2", "1,3", schema="pair").accepted == 3
    assert rows(kb, "pair") == [(1, 1), (1, 2), (1, 3)]


def test_names_map_one_to_one(kb):
    names = ["order-lines", "order_lines", "Order-Lines", "客户", "订单", 'x"; DROP TABLE rows; --', "../up"]
    fields = [{"name": "opt_in", "type": "bool"}, {"name": "OPT_IN", "type": "integer"}, {"name": "row_id"}]
    for number, name in enumerate(names):
        kb.add_schema({"name": name, "fields": fields})
        load(kb, f"{number}.csv", "opt_in,OPT_IN,row_id", f"true,3000000000,r{number}", schema=name)
    assert [rows(kb, name) for name in names] == [[(True, 3000000000, f"r{n}")] for n in range(len(names))]


def test_all_refused_rows_are_kept_and_the_report_lists_the_first(kb):
    kb.add_schema(PORT)
    report = load(kb, "a.csv", "code,berths", *(f"p{n},{'many' if n % 2 else n}" for n in range(2400)), schema="port")
    assert (len(report.rejected), report.tables) == (LISTED_REFUSALS, [LoadedTable("port", 1200, 1200)])
    assert [(row.line, row.cells) for row in kb.refused(report.added[0])] == [
        (n + 2, (f"p{n}", "many")) for n in range(1, 2400, 2)
    ]


def test_adding_again_replaces_and_a_failure_keeps_the_old_rows(kb):
    load(kb, "ships.csv", "id,name", "1,Tern")
    version = kb._rows.view().version("ships")
    again = load(kb, "ships.csv", "id,name", "1,Tern")
    assert (again.added, len(again.unchanged), again.accepted) == ([], 1, 1)
    assert kb._rows.view().version("ships") == version
    load(kb, "ships.csv", "name,built", "Gull,2001-02-03")
    assert kb.add(write(kb, "ships.csv")).failed[0].reason == "It is empty."
    assert rows(kb, "ships") == [("Gull", date(2001, 2, 3))]
    assert [schema.name for schema in kb.schemas()] == ["ships"]


def test_a_table_joins_a_schema_that_it_fits_or_gets_its_own(kb):
    kb.add_schema(PORT)
    load(kb, "harbours.csv", "Berths,Code", "3,ODA")
    load(kb, "2023/report.csv", "ship,trips", "Tern,4")
    load(kb, "2024/report.csv", "month,fuel", "May,7")
    load(kb, "more.csv", "ship,trips", "Tern,5")
    assert kb.row_counts() == {"port": 1, "report": 2, "report_2": 1}
    assert kb.schema("report").key == ()


def test_lists_of_ids_are_told_apart_by_their_names(kb):
    for number, name in enumerate(["paid_2023", "paid_2024", "overdue"]):
        load(kb, f"{name}.csv", "invoice_id", number)
    assert kb.row_counts() == {"overdue": 1, "paid_2023": 2}


def test_a_file_stays_with_the_schema_that_was_named_for_it(kb):
    kb.add_schema(PORT)
    load(kb, "a.csv", "code,berths,remark", "ODA,1,deep", schema="port")
    assert load(kb, "a.csv", "code,berths,remark", "ODA,1,deep").added == []
    load(kb, "a.csv", "code,berths,remark", "ODA,2,deep")
    assert (rows(kb, "port"), len(kb.schemas())) == ([("ODA", 2)], 1)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("7", "7.5", [7.0, 7.5]),
        ("7.5", "8", [7.5, 8.0]),
        ("123456789012345678", "0.5", [123456789012345678, Decimal("0.5")]),
        ("0.5", "123456789012345678", [Decimal("0.5"), 123456789012345678]),
        ("7", "007", ["7", "007"]),
        ("7", "A12", ["7", "A12"]),
        ("007", "8", ["007", "8"]),
        ("7", "", [7, None]),
        ("", "7", [None, 7]),
        ("2024-02-03", "soon", ["2024-02-03", "soon"]),
    ],
)
def test_an_inferred_schema_is_widened_without_harming_a_value(kb, first, second, expected):
    load(kb, "a.csv", "ship,x", f"Tern,{first}")
    assert load(kb, "b.csv", "ship,x", f"Gull,{second}").rejected == []
    assert [x for _, x in rows(kb, "a")] == expected


def test_a_named_inferred_schema_gains_fields_but_keeps_its_types(kb):
    load(kb, "a.csv", "ship,tons", "Tern,7")
    report = load(kb, "b.csv", "ship,tons,flag", "Gull,8,NO", "Auk,banana,SE", schema="a")
    assert [row.line for row in report.rejected] == [3]
    assert rows(kb, "a") == [("Tern", 7, None), ("Gull", 8, "NO")]


@pytest.mark.parametrize(("ports", "calls"), [("a/ports", "b/calls"), ("b/ports", "a/calls")])
def test_references_are_found_whatever_the_order(kb, ports, calls):
    write(kb, f"{calls}.csv", "id,port_id,hours", "1,2,5", "2,2,6", "3,1,2")
    folder = write(kb, f"{ports}.csv", "id,name", "1,Oda", "2,Vik").parent.parent
    kb.add(folder)
    assert [field.references for field in kb.schema("calls").fields] == [None, "ports.id", None]
    assert kb.infer_schema(write(kb, "dues.csv", "due,port_id", "a,1")).field("port_id").references == "ports.id"


def test_a_folder_needs_no_ontology_for_its_tables(kb):
    write(kb, "port.json", json.dumps(PORT))
    folder = write(kb, "notes.md", "Tern calls at Oda.").parent
    (folder / "ships.CSV.gz").write_bytes(gzip.compress(b"id,name\n1,Tern\n", mtime=0))
    report = kb.add(folder)
    assert kb.row_counts() == {"ships": 1}
    assert ["no ontology" in failure.reason for failure in report.failed] == [True]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (b"id,name\n1,Tern\n", {}),
        (b'[{"id": 1, "name": "Tern"}]', {}),
        (gzip.compress(b"id,name\n1,Tern\n", mtime=0), {"name": "ships"}),
        (b"id name\n1 Tern\n", {"delimiter": " "}),
    ],
)
def test_a_stream_can_be_a_table_of_any_size(open_kb, data, options):
    kb = open_kb(ontology=False, max_file_mb=1e-6)
    [table] = kb.add(io.BytesIO(data), **options).tables
    assert rows(kb, table.schema) == [(1, "Tern")]


def test_a_mapping_says_how_to_read(kb):
    kb.add_schema(PORT)
    mapping = {"schema": "port", "delimiter": ",", "fields": {"code": {"column": "Where", "case": "upper"}}}
    load(kb, "a.csv", "Where|berths", "oda|3", mapping=mapping, delimiter="|")
    assert rows(kb, "port") == [("ODA", 3)]
    with pytest.raises(Error, match="Did you mean 'delimiter'"):
        load(kb, "a.csv", delimeter="|")
    with pytest.raises(Error, match="Did you mean 'port'"):
        load(kb, "a.csv", schema="ports")


def test_a_sample_stores_nothing(kb):
    report = load(kb, "ships.csv", "id,name", "1,Tern", "2,Gull", "3,Auk,x", sample=1)
    assert [row.values for row in report.sample_rows] == [{"id": 1, "name": "Tern"}]
    assert [row.line for row in report.rejected] == [4]
    assert kb.sources() == kb.schemas() == []


def test_sync_follows_tables(kb):
    old, gone = write(kb, "a.csv", "id,name", "1,Tern"), write(kb, "b.csv", "id,name", "2,Gull")
    kb.add(old.parent)
    new = old.rename(old.with_name("c.csv"))
    gone.unlink()
    report = kb.add(old.parent, sync=True)
    view = kb._rows.view()
    assert (report.removed, report.unchanged) == ([str(gone)], [str(new)])
    assert [view.source_name(id) for (id,) in view.execute(f"SELECT {SOURCE} FROM {view.table('a')}")] == [str(new)]


def test_progress_runs_from_start_to_end(open_kb):
    class Steps(Progress):
        def advanced(self, source, steps=1):
            seen.append(steps)

    seen = []
    load(open_kb(ontology=False, progress=Steps()), "ships.csv", "id,name", "1,Tern")
    assert (sum(seen), len(seen) > 2) == (100, True)


def test_a_source_gives_rows_or_facts_and_never_both(open_kb):
    kb = open_kb()
    state(kb, "a.csv", "Tern:Ship callsAt Oda:Port")
    kb.add(io.BytesIO(b"id,name\n1,Tern\n"), name="a.csv")
    assert (kb.facts(), kb.row_counts()) == ([], {"a": 1})
    state(kb, "a.csv", "Tern:Ship callsAt Oda:Port")
    assert (len(kb.facts()), kb.row_counts()) == (1, {})


@pytest.mark.parametrize("how", ["source", "schema", "collection"])
def test_removal_leaves_no_trace(open_kb, how):
    kb, other = open_kb(ontology=False, collection="sales"), open_kb(ontology=False, collection="sales_2024")
    load(other, "kept.csv", "id,name", "1,Tern")
    load(kb, "a.csv", "id,name", "1,Gull")
    [source] = load(kb, "secret.csv", "id,name", "2,Zanzibar", "3,Quixote,x").added
    assert all(word in stored_bytes(kb) for word in (b"Zanzibar", b"Quixote"))
    {
        "source": kb.remove,
        "schema": lambda _: kb.remove_schema("a"),
        "collection": lambda _: kb.remove_collection("sales"),
    }[how](source)
    assert not any(word in stored_bytes(kb) for word in (b"Zanzibar", b"Quixote", b"secret"))
    assert kb.row_counts() == ({"a": 1} if how == "source" else {})
    assert len(kb.sources()) == (how == "source")
    assert rows(other, "kept") == [(1, "Tern")]


def test_small_sources_share_files(kb):
    kb.add_schema(PORT)
    for n in range(12):
        folder = write(kb, f"{n:02}.csv", "code,berths", f"p{n},{n}").parent
    kb.add(folder)
    kb.remove(folder / "05.csv")
    assert rows(kb, "port") == [(f"p{n}", n) for n in range(12) if n != 5]
    assert len(list(kb.home.rglob("*.duckdb"))) == 1
