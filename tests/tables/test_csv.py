import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_files import CONNECTION, raw_tables, read

from factloom import Error

PLAIN = "id,name,tonnage\n1,Café Tern,900\n2,Gull,1200\n"
ROWS = [(1, "Café Tern", 900), (2, "Gull", 1200)]


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (PLAIN, [2, 3]),
        (PLAIN.rstrip(), [2, 3]),
        (PLAIN.replace("\n", "\r\n"), [2, 3]),
        (PLAIN.replace("\n", "\r"), [2, 3]),
        (PLAIN.replace("\n", "\r\n", 1), [2, 3]),
        *[(PLAIN.encode(name), [2, 3]) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")],
        (gzip.compress(PLAIN.encode("utf-16"), mtime=0), [2, 3]),
        *[(PLAIN.replace(",", mark), [2, 3]) for mark in (";", "\t", "|", ", ")],
        (PLAIN.replace("é", "e\u0301"), [2, 3]),
        (PLAIN.replace("\n", ",\n"), [2, 3]),
        (PLAIN.replace("0\n", "0,\n"), [2, 3]),
        (PLAIN.replace("tonnage", "tonnage,"), [2, 3]),
        ("sep=;\n" + PLAIN.replace(",", ";"), [3, 4]),
        ("Fleet list\n\n" + PLAIN, [4, 5]),
        ("Fleet, as of May\n\n" + PLAIN.replace(",", ";"), [4, 5]),
        ("Fleet list,,\n" + PLAIN, [3, 4]),
        ("Exported:,2024-01-31\nBy:,the office\n\n" + PLAIN, [5, 6]),
        ("# Ships, ferries, tugs, and more\n" + PLAIN, [3, 4]),
        (PLAIN.replace("tonnage\n", "tonnage\n-,-,t\n"), [3, 4]),
        (PLAIN.replace("tonnage\n", "tonnage\n,,-\n"), [3, 4]),
        ("Ship,,Size\n" + PLAIN, [3, 4]),
        ("\n" + PLAIN.replace("900\n", "900\n\n  \n,,\n") + "\n,,\n", [3, 7]),
        (PLAIN.replace("900\n", "900\nid,name,tonnage\n"), [2, 4]),
        (PLAIN + "\nSource: the harbour office\n", [2, 3]),
        ('"id", "name" ,"tonnage"\n"1", "Café Tern" ,"900"\n"2",="Gull","1200"\n', [2, 3]),
        ("'id','name','tonnage'\n1,'Café Tern',900\n2,'Gull',1200\n", [2, 3]),
    ],
)
def test_spellings_of_one_table(tmp_path, content, lines):
    table = read(tmp_path, content)
    assert (table.raw.columns, table.rows, table.lines, table.refused) == (["id", "name", "tonnage"], ROWS, lines, [])


@pytest.mark.parametrize(
    ("content", "rows", "refused"),
    [
        ("id,name\n1,Tern,x\n2,Gull\n", [(2, "Gull")], [(2, "3 cells, 2 expected")]),
        ("id,name\n1,Tern\n2\n", [(1, "Tern")], [(3, "1 cell, 2 expected")]),
        ("a,b\nw,x,y,z\np,q\n", [("p", "q")], [(2, "4 cells, 2 expected")]),
        ("id,name,note\n1,Tern, big,\n2,Gull,\n", [(2, "Gull", None)], [(2, "4 cells, 3 expected")]),
        ('id,name\n1,"Tern\n2,"Gull"\n', [(2, "Gull")], [(2, "a quote is never closed")]),
        ('id,name\n1,Tern\n2,"Gu', [(1, "Tern")], [(3, "a quote is never closed")]),
        ('id,name\n1,"a\r\n\nb"\n2,x,y\n', [(1, "a\r\n\nb")], [(5, "3 cells, 2 expected")]),
        ('id,name\n1,5" nail\n2,"Big" Tern\n3,"a ""b"""\n', [(1, '5" nail'), (2, '"Big" Tern'), (3, 'a "b"')], []),
        ('id,name\n1,"a \\"b\\", c"\n', [(1, 'a "b", c')], []),
        ('id,path\n1,"C:\\"\n2,"D:\\new"\n', [(1, "C:\\"), (2, "D:\\new")], []),
        ("name\nLund, Ada\nVik, Bo\n", [("Lund, Ada",), ("Vik, Bo",)], []),
        ("size\n1,5\n2,25\n", [(1.5,), (2.25,)], []),
        ("name\nTern\n\nGull\n", [("Tern",), ("Gull",)], []),
        ("id;tags\n1;a,b,c\n2;d,e,f\n", [(1, "a,b,c"), (2, "d,e,f")], []),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", [(1, "a;b;c"), (2, "d;e;f")], []),
        ("1,5;2,5\n3,5;4,5\n", [(1.5, 2.5), (3.5, 4.5)], []),
        ("id,name\n", [], []),
    ],
)
def test_good_rows_load_and_the_others_are_refused(tmp_path, content, rows, refused):
    table = read(tmp_path, content)
    assert (table.rows, table.refused) == (rows, refused)


@pytest.mark.parametrize(
    ("content", "columns", "count"),
    [
        ("a,a,,a_2\n1,2,3,4\n", ["a", "a_3", "column_3", "a_2"], 1),
        ('" Gross\n tonnage ",b\n1,2\n', ["Gross tonnage", "b"], 1),
        (",name\n0,Tern\n1,Gull\n", ["column_1", "name"], 2),
        (",name,port\n\nx,Tern,Oda\ny,Gull,Vik\n", ["column_1", "name", "port"], 2),
        ("1,Tern\n2,Gull\n", ["column_1", "column_2"], 2),
        ("Tern,1999\nGull,2004\n", ["column_1", "column_2"], 2),
        ("port,2023,2024\nOda,12,15\nVik,7,9\n", ["port", "2023", "2024"], 2),
        ("port,1,2,3\nOda,12,15,4\n", ["port", "1", "2", "3"], 1),
        ("port,2024-01-31\nOda,12\n", ["port", "2024-01-31"], 1),
    ],
)
def test_headers(tmp_path, content, columns, count):
    table = read(tmp_path, content)
    assert (table.raw.columns, len(table.rows)) == (columns, count)


SALES = "region,agent,units,takings\nNorth,Ada,12,$10.50\nSouth,Bo,30,$4.25\nEast,Cy,7,$1.00\n"


@pytest.mark.parametrize(
    ("last", "outcome"),
    [
        ("Total,Total,49,$15.75", "refused"),
        ("Total (3 regions),,49,", "refused"),
        ("All regions,every agent,49,$5.25", "refused"),
        (",Total of units,52,", "refused"),
        (",,49,", "refused"),
        ("Norway,,49,$15.75", "refused"),
        ("Norway,Di,49,$2.00", "noted"),
        ("Total Energies,Di,50,$2.00", "loaded"),
        ("Total Energies,,9,$2.00", "loaded"),
        ("All Saints,Di,12,$1.00", "loaded"),
        ("West,Di,4900,$999.00", "loaded"),
    ],
)
def test_a_last_row_is_one_of_totals_by_its_sums(tmp_path, last, outcome):
    table = read(tmp_path, f"{SALES}{last}\n")
    assert (len(table.rows), len(table.refused)) == ((3, 1) if outcome == "refused" else (4, 0))
    assert ("sum of the column 'units'" in table.notes) == (outcome == "noted")


def test_totals_are_of_the_whole_file_whatever_its_decimal_mark(tmp_path):
    lines = "".join(f"item {number};2;1,5\n" for number in range(9000))
    table = read(tmp_path, f"item;count;weight\n{lines}Everything;18000;13.500,0\n")
    assert (len(table.rows), [line for line, _ in table.refused]) == (9000, [9002])


def test_what_marks_a_missing_number_marks_a_missing_text_unless_it_may_be_a_code(tmp_path):
    content = "name,flag,tons\nTern,NO,900\nNA,NA,NA\nGull,SE,80\n"
    table = read(tmp_path, content)
    assert table.rows[1] == (None, "NA", None)
    assert "'NA' in the column 'name' was taken for no value" in table.notes
    assert read(tmp_path, content, missing=[""]).rows[1] == ("NA", "NA", None)
    assert read(tmp_path, content.replace("NA\n", "\n")).rows[1] == ("NA", "NA", None)


def test_full_width_digits_are_numbers_but_not_within_a_name(tmp_path):
    table = read(tmp_path, "name,tons\n第２丸,９００\nGull,80\n")
    assert table.rows == [("第２丸", 900), ("Gull", 80)]


def test_a_row_of_totals_is_refused_unless_it_is_wanted(tmp_path):
    content = PLAIN + "Total,,2100\n"
    table = read(tmp_path, content)
    assert table.rows == ROWS
    assert "row of totals" in dict(table.refused)[4]
    assert len(read(tmp_path, content, footer=0).rows) == 3
    assert read(tmp_path, content, footer=1).refused == []


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("Tern,Oda\nGull,Vik\n", {"header": False}, [("Tern", "Oda"), ("Gull", "Vik")]),
        ("1,2\n3,4\n", {"header": True}, [(3, 4)]),
        ("x,y\na,b\n1,2\n", {"header": 2}, [(1, 2)]),
        ("a b\n1 x,y\n", {"delimiter": "space"}, [(1, "x,y")]),
        ("a§b\n1§x\n", {"delimiter": "§"}, [(1, "x")]),
        ('a\tb\n"x\t"y"\n', {"quote": ""}, [('"x', '"y"')]),
        ("a\nЖ\n".encode("koi8_r"), {"encoding": "koi8-r"}, [("Ж",)]),
    ],
)
def test_options_override_detection(tmp_path, content, options, rows):
    assert read(tmp_path, content, **options).rows == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "It is empty"),
        (",,\n\n", "It is empty"),
        (bytes(range(256)) * 4, "binary data"),
        ("<!DOCTYPE html><html><body>Sign in</body></html>", "web page"),
        (gzip.compress(PLAIN.encode() * 99, mtime=0)[:-12], "cut short"),
        ("a\né\nø\n".encode() + b"\xe9\n", "line 4 is not"),
        ("a," * 6000 + "\n", "columns"),
        ("a,b\n1," + "x" * 17_000_000, "a line of over 16,000,000"),
    ],
    ids=range(8),
)
def test_files_that_cannot_be_read(tmp_path, content, message):
    with pytest.raises(Error, match=message):
        read(tmp_path, content)


def test_a_guessed_encoding_is_named_in_a_note(tmp_path):
    table = read(tmp_path, "порт,судно\nМурманск,Крачка\nАрхангельск,Чайка\n".encode("cp1251"))
    assert table.rows == [("Мурманск", "Крачка"), ("Архангельск", "Чайка")]
    assert "was read as cp1251" in table.notes


def test_a_path_is_neither_a_pattern_nor_sql(tmp_path):
    folder = tmp_path / "it's [a]* c0=1"
    folder.mkdir()
    assert read(folder, PLAIN, "a?[1].CSV.gz").rows == ROWS
    assert read(folder, '{"a": 1}\n', "{b}.jsonl").rows == [(1,)]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_lines_stay_true_in_a_long_file(tmp_path, ending):
    odd = {7001: '{},"two\nlines"\n', 12001: '{},5" nail\n', 18001: "\n{},x\n", 23001: '{}, "a,b"\n'}
    odd[29001] = '{},"' + "long\n" * 30_000 + '"\n'
    content, line, expected = ["line,name\n"], 2, []
    for number in range(40_000):
        written = odd.get(number, '{},"Tern, the ""ferry"""\n')
        expected.append(line + written.startswith("\n"))
        content.append(written.format(expected[-1]))
        line += written.count("\n")
    content[33_000] = "1,2,3\n"
    refused = [(expected.pop(32_999), "3 cells, 2 expected")]
    table = read(tmp_path, "".join(content).replace("\n", ending))
    assert table.lines == [row[0] for row in table.rows] == expected
    assert table.refused == refused
    assert {'Tern, the "ferry"', '5" nail', "a,b"} < set(table.values)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.text("a,;\"'\n\r\\ \0é", max_size=5), min_size=2, max_size=2), max_size=5))
def test_cells_come_back_as_a_csv_writer_wrote_them(tmp_path_factory, cells):
    rows, file = [[f"r{number}", *row] for number, row in enumerate(cells)], io.StringIO()
    csv.writer(file).writerows([["a", "b", "c"], *rows])
    [raw] = raw_tables(tmp_path_factory.mktemp("csv"), file.getvalue(), delimiter=",", header=True)
    found = CONNECTION.execute(f"SELECT c0, c1, c2 FROM {raw.sql}").fetchall()
    assert [[cell or "" for cell in row] for row in found] == rows
