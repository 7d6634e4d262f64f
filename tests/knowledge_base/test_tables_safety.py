import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from table_helpers import PORT, load, rows, write

from factloom import Error
from factloom.stores.rows import draft

SIZE = 6000
# It loads one of two editions of a file after the other, and changes the schema in between.
WRITER = """
import itertools, shutil, sys, factloom
home, folder = sys.argv[1:]
with factloom.open(home) as kb:
    for turn in itertools.count():
        shutil.copy(f"{folder}/{turn % 2}.csv", f"{folder}/ports.csv")
        assert not kb.add(f"{folder}/ports.csv", schema="port").failed
        print(flush=True)
        berths = {"name": "berths", "type": ("int", "long")[turn % 2]}
        kb.add_schema({"name": "port", "fields": [{"name": "code", "primary_key": True}, berths]})
"""


@pytest.fixture
def kb(open_kb):
    kb = open_kb(ontology=False)
    kb.add_schema(PORT)
    return kb


def test_readers_see_whole_loads_and_a_kill_loses_nothing(kb):
    def check():
        view = kb._rows.view()
        sql = f"SELECT {view.column('port', 'berths')}, count(*) FROM {view.table('port')} GROUP BY ALL"
        assert view.execute(sql) in ([(0, SIZE)], [(1, SIZE)])

    editions = [write(kb, f"{turn}.csv", "code,berths", *(f"p{n},{turn}" for n in range(SIZE))) for turn in (0, 1)]
    chance = random.Random(1)
    for _ in range(5):
        command = [sys.executable, "-c", WRITER, kb.home, editions[0].parent]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            try:
                assert writer.stdout.readline()
                end = time.monotonic() + chance.uniform(0, 0.6)
                while time.monotonic() < end:
                    check()
                assert writer.poll() is None
            finally:
                writer.kill()
        check()
    kb.remove(editions[0].with_name("ports.csv"))
    assert [path for path in (kb.home / "rows").rglob("*") if path.is_file()] == []


def test_a_view_outlives_the_files_that_it_reads(kb):
    load(kb, "a.csv", "code,berths", "ODA,1")
    view = kb._rows.view()
    assert kb._rows.view() is view
    load(kb, "a.csv", "code,berths", "ODA,2")
    sql = f"SELECT {view.column('port', 'berths')} + ? FROM {view.table('port')}"
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: view.execute(sql, [n]), range(20))) == [[(n + 1,)] for n in range(20)]
    assert rows(kb, "port") == [("ODA", 2)]


def test_a_source_can_span_several_files(kb, monkeypatch):
    monkeypatch.setattr(draft, "SEGMENT_ROWS", 4)
    monkeypatch.setattr(draft, "_MERGED_ROWS", 4)
    load(kb, "a.csv", "code,berths", *(f"p{n},{n}" for n in range(10)))
    load(kb, "b.csv", "code,berths", "p5,50", replace=True)
    assert rows(kb, "port") == [*((f"p{n}", n) for n in range(10) if n != 5), ("p5", 50)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE TABLE t (a INT)", "Only one SELECT"),
        ("SELECT 1; SET threads = 1", "Only one SELECT"),
        ("FROM read_text('{file}')", "disabled by configuration"),
        ("SELECT count(*) FROM range(100000000000) WHERE range % 7 = 1", "raise query_timeout"),
    ],
)
def test_a_query_only_reads_rows_and_not_for_long(open_kb, sql, message):
    kb = open_kb(ontology=False, query_timeout=0.2)
    with pytest.raises(Error, match=message):
        kb._rows.view().execute(sql.format(file=write(kb, "private.txt", "hello")))


def test_opening_a_knowledge_base_imports_no_engine(kb):
    check = "import sys, factloom; factloom.open(sys.argv[1]).schemas(); assert 'duckdb' not in sys.modules"
    subprocess.run([sys.executable, "-c", check, kb.home], check=True)
