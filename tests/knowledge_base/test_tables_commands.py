import json

from helpers import run
from table_helpers import PORT, rows, with_fields


def test_refused_rows_are_exported_mended_and_added_again(tmp_path, open_kb):
    (tmp_path / "port.json").write_text(json.dumps(with_fields(PORT, {"name": "phone"})))
    (tmp_path / "a.csv").write_text("code;berths;phone\nODA;1;\nVIK;two;+47 55 00\nASK;3;x;spare\nBOL;4;\nHAM;5;\n")
    assert run(tmp_path, "schema", "add", "port.json").stdout == "port: version 1, 3 fields.\n"
    added = run(tmp_path, "add", "a.csv", code=1).stdout
    assert "Rows of port: 3 accepted, 2 refused." in added
    assert "a.csv, line 4: 4 cells, 3 expected" in added
    exported = run(tmp_path, "refused", "a.csv", "--csv").stdout
    assert ",'+47 55 00" in exported
    (tmp_path / "mended.csv").write_text(exported.replace("VIK,two", "VIK,2").replace(",spare", ""))
    assert "Rows of port: 2 accepted, 0 refused." in run(tmp_path, "add", "mended.csv").stdout
    assert rows(open_kb(home=".factloom", ontology=False), "port")[3:] == [("VIK", 2, "+47 55 00"), ("ASK", 3, "x")]


def test_a_schema_is_inferred_declared_shown_and_removed(tmp_path):
    (tmp_path / "ships.txt").write_text("id|built\n1|01/02/2024\n")
    options = "--delimiter", "|", "--date-format", "%d/%m/%Y"
    (tmp_path / "s.json").write_text(run(tmp_path, "schema", "infer", "ships.txt", *options).stdout)
    run(tmp_path, "schema", "add", "s.json")
    run(tmp_path, "add", "-", "--schema", "ships", input="id,built\n2,2024-03-04\n")
    assert run(tmp_path, "schema", "list", "--csv").stdout.splitlines()[1] == "ships,1,2,1,false,"
    assert run(tmp_path, "schema", "show", "ships").stdout.split()[5:] == [
        "id",
        "bigint",
        "key",
        "exact",
        "built",
        "date",
    ]
    assert run(tmp_path, "schema", "remove", "ships").stdout == "Removed ships, and 1 source with it.\n"
