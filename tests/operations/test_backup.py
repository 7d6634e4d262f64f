import io
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from typing import get_args

import pytest
from helpers import queried, run, said, state
from stocked import CELLS, MANIFEST, rewritten, seen, setting, stock
from table_helpers import load, rows, stored_bytes

import factloom
from factloom.stores.backup.catalogue import LEFT_OUT
from factloom.stores.record.layout import described_tables
from factloom.stores.record.library import LibraryStore
from factloom.tables.schema import FieldType


def default(manifest):
    return manifest["workspaces"]["default"]["collections"]["default"]


def test_every_table_is_backed_up_or_left_out_for_a_reason(blank):
    blank.create_token("a")
    blank.add_schema({"name": "t", "fields": [{"name": "a"}]})
    blank.backup_home(output := io.BytesIO())
    manifest = json.loads(zipfile.ZipFile(output).read(MANIFEST))
    saved = [*default(manifest)["record"], *manifest["workspaces"]["default"]["record"]]
    assert sorted([*saved, *LEFT_OUT]) == list(described_tables())
    assert set(CELLS) == set(get_args(FieldType))


def test_all_is_as_it_was_in_another_workspace_of_a_home_with_other_data(original, archive, blank, open_kb):
    stock(blank)
    before = seen(blank)
    restored = open_kb(ontology=False, workspace="acme", search_embeddings=False)
    assert restored.restore(io.BytesIO(archive)).collections == {"acme": ["default", "other"]}
    assert seen(restored) == seen(original)
    assert queried(restored) == queried(original)
    assert restored.schema("port", 1) == original.schema("port", 1)
    for question in ("What is the tonnage of Tern?", "How many berths does Oda have?"):
        # SQL names the files that it reads.
        assert replace(restored.ask(question), query="") == replace(original.ask(question), query="")
        assert restored.ask(question).citations
    assert seen(blank) == before


def test_a_restored_collection_goes_on_as_the_original_would(original, archive, blank):
    blank.restore(io.BytesIO(archive))
    assert blank.add(original.home.parent / "files" / "types.csv", schema="types").added == []
    blank.remove(original.home.parent / "files" / "new.csv")
    load(blank, "more.csv", "code,name,berths", "EID,Eid,3", schema="port")
    assert rows(blank, "port") == [("ODA", "Oda", 1), ("VIK", "Vik", 2), ("EID", "Eid", 3)]
    blank.roll_back_ontology("ships")
    assert said(blank.facts()) == said(original.facts())


def test_a_later_decision_outranks_a_restored_one(kb, open_kb):
    state(kb, "a.txt", "Tern tonnage 900")
    state(kb, "b.txt", "Tern tonnage 950")
    ids = {fact.object.value: fact.id for fact in (*kb.facts(), *kb.review())}
    for tons in (950, 900, 950, 900, 950):
        kb.accept(ids[tons])
    kb.backup(output := io.BytesIO())
    restored = open_kb(home="new", ontology=False)
    restored.restore(io.BytesIO(output.getvalue()))
    restored.accept(ids[900])
    assert said(restored.facts()) == ["Tern | tonnage | 900"]


def test_only_replace_overwrites_and_then_nothing_of_the_old_is_left(original, archive, open_kb):
    kb = open_kb(search_embeddings=False)
    state(kb, "x.txt", "Zanzibar callsAt Oda")
    load(kb, "x.csv", "id,name", "1,Zanzibar")
    kb.refresh()
    before = seen(kb)
    with pytest.raises(factloom.Error, match=r"already has a collection 'default'.*--replace"):
        kb.restore(io.BytesIO(archive))
    assert (seen(kb), kb.collections()) == (before, ["default"])
    kb.restore(io.BytesIO(archive), replace=True)
    assert seen(kb) == seen(original)
    assert b"Zanzibar" not in stored_bytes(kb)


@pytest.mark.contract("postgres")
def test_a_backup_is_of_one_moment_though_files_go_while_it_is_written(blank, open_kb):
    stock(blank)
    before, writer = seen(blank), open_kb(ontology=False, lock_timeout=0)
    doomed = [blank.home.parent / "files"]

    class Meddling(io.BytesIO):
        def write(self, data):
            if doomed:
                writer.remove(doomed.pop())
            return super().write(data)

    blank.backup(output := Meddling())
    restored = open_kb(home="new", ontology=False, search_embeddings=False)
    restored.restore(io.BytesIO(output.getvalue()))
    assert (seen(restored), blank.row_counts()) == (before, {"port": 0, "types": 0})


def test_a_backup_does_not_wait_for_a_write_or_see_it(kb, open_kb):
    state(kb, "a.txt", "Tern callsAt Oda")
    with kb._writing("add"), kb._database.writing():
        kb._publisher.remove(["a.txt"])
        open_kb(ontology=False).backup(output := io.BytesIO())
    kb.restore(io.BytesIO(output.getvalue()), replace=True)
    assert said(kb.facts()) == ["Tern | calls at | Oda"]


def garbled(archive):
    largest = max(zipfile.ZipFile(io.BytesIO(archive)).infolist(), key=lambda member: member.compress_size)
    middle = largest.header_offset + largest.compress_size // 2
    return archive[:middle] + bytes([archive[middle] ^ 255]) * 2 + archive[middle + 2 :]


def other_zip(_):
    with zipfile.ZipFile(output := io.BytesIO(), "w") as zip:
        zip.writestr("a.txt", "Tern")
    return output.getvalue()


def edit(change, sealed=True):
    return lambda archive: rewritten(archive, change, sealed)


def rows_member(manifest):
    return default(manifest)["tables"][0]["files"][0]["member"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda archive: b"", "not a factloom backup"),
        (other_zip, "not a factloom backup"),
        (lambda archive: archive[:-100], "cut short"),
        (garbled, "damaged"),
        (edit(setting("sources", "text", "other words"), sealed=False), "does not match its checksum"),
        (edit(lambda manifest, members: members.popitem(), sealed=False), "is missing"),
        (edit(lambda manifest, members: manifest.update(format=2, workspaces=7)), "format 2.*Upgrade"),
        (edit(lambda manifest, members: manifest.update(workspaces=7)), "manifest is wrong"),
        (edit(lambda manifest, members: members.update({rows_member(manifest): b"PAR1"})), "Restoring rows failed"),
        (edit(lambda manifest, _: default(manifest)["record"]["claims"]["columns"].append("x")), "'claims' is not as"),
        (edit(lambda m, _: default(m)["record"].update(tokens=default(m)["record"]["claims"])), "'tokens' is not as"),
        (edit(lambda m, _: default(m)["tables"][0]["files"][0].update(member="../record.db")), "is missing"),
        (edit(setting("collections", "version", "/../../x")), "does not fit its columns"),
        (edit(setting("mappings", "source", None)), "does not fit its columns"),
        (edit(setting("claims", "source", 0)), "refers to one that is not there"),
        (edit(setting("refused_rows", "refusal", 99)), "refers to one that is not there"),
        (edit(setting("claims", "starts", 2**64)), "cannot be stored"),
        (edit(setting("sources", "name", "same")), "cannot be stored"),
        (edit(setting("sources", "id", 999)), "come from no source"),
    ],
)
def test_a_bad_archive_is_refused_with_the_cause_and_changes_nothing(archive, kb, spoil, cause):
    state(kb, "x.txt", "Skua callsAt Eid")
    with pytest.raises(factloom.Error, match=cause):
        kb.restore(io.BytesIO(spoil(archive)), replace=True)
    assert (said(kb.facts()), kb.collections()) == (["Skua | calls at | Eid"], ["default"])
    assert list(kb.home.rglob("*.duckdb")) == []


def test_an_archive_chooses_no_path_no_other_workspace_and_no_endpoint(archive, blank, tmp_path, caplog):
    def change(manifest, members):
        setting("collections", "epoch", "../../../escaped")(manifest, members)
        workspace = manifest["workspaces"].pop("default")
        workspace["collections"]["../../escaped"] = workspace["collections"].pop("other")
        manifest["workspaces"]["theirs"] = workspace | {"settings": {"llm_prompt": "x", "cache_dir": "escaped"}}
        members["../escaped"] = b""

    assert blank.restore(io.BytesIO(rewritten(archive, change))).collections.keys() == {"default"}
    blank.refresh()
    assert [path.name for path in tmp_path.iterdir()] == ["kb"]
    assert list(blank.home.rglob("*escaped*")) == []
    assert blank.configuration().chosen == []
    assert "cannot choose 'cache_dir'" in caplog.text


KILLED = """
import os, sys, factloom
from factloom.stores.record import record, tables
setattr({"put": tables.Tables, "delete": record.Record}[sys.argv[1]], sys.argv[1],
        lambda *_: os.kill(os.getpid(), 9))
factloom.open("kb").restore("b.zip", replace=True)
"""


@pytest.mark.parametrize("moment", ["delete", "put"])
def test_a_restore_that_is_killed_leaves_all_as_it_was(original, archive, open_kb, tmp_path, moment):
    kb = open_kb(search_embeddings=False)
    load(kb, "x.csv", "id,name", "1,Skua")
    before = seen(kb)
    (tmp_path / "b.zip").write_bytes(archive)
    assert subprocess.run([sys.executable, "-c", KILLED, moment], cwd=tmp_path).returncode == -9
    assert seen(kb) == before
    kb.restore(tmp_path / "b.zip", replace=True)
    assert seen(kb) == seen(original)
    assert len(list(kb.home.rglob("*.duckdb"))) == len(list(original.home.rglob("*.duckdb")))


def test_a_whole_home_moves_with_its_tokens_and_settings(open_kb, tmp_path):
    for workspace in ("acme", "zenith"):
        kb = open_kb(workspace=workspace)
        state(kb, "a.txt", f"{workspace} callsAt Oda")
        kb.create_token(workspace, "admin")
        kb.configure({"chunk_size": 500})
    assert "2 collections of 2 workspaces" in run(tmp_path, "--home", "kb", "backup", "--all", "all.zip").stderr
    run(tmp_path, "--home", "new", "restore", "--all", "all.zip")
    moved = open_kb(home="new", ontology=False, workspace="zenith")
    assert (moved.facts(), moved.tokens(), moved.settings.chunk_size) == (kb.facts(), kb.tokens(), 500)

    one = open_kb(home="one", ontology=False)
    with pytest.raises(factloom.Error, match="--from: acme, zenith"):
        one.restore(tmp_path / "all.zip")
    one.restore(tmp_path / "all.zip", source="acme")
    assert (said(one.facts()), one.tokens()) == (["acme | calls at | Oda"], [])

    kb.backup(tmp_path / "own.zip")
    with zipfile.ZipFile(tmp_path / "own.zip") as zip:
        assert not any(re.search(b"acme|tokens", zip.read(name)) for name in zip.namelist())


def test_a_workspace_that_has_only_chosen_settings_is_in_a_backup_of_the_home(open_kb, tmp_path):
    kb = open_kb(ontology=False, workspace="acme")
    kb.configure({"chunk_size": 500})
    kb.backup_home(tmp_path / "all.zip")
    open_kb(home="new", ontology=False).restore_home(tmp_path / "all.zip")
    assert open_kb(home="new", ontology=False, workspace="acme").settings.chunk_size == 500


def test_a_workspaces_library_follows_its_sources(kb, open_kb):
    state(kb, "a.txt", "Tern callsAt Oda")
    library = LibraryStore(kb._database, "default")
    library.put("doc", "{}", b"Tern calls at Oda.")
    kb._database.run("UPDATE library_documents SET source = (SELECT id FROM sources WHERE name = 'a.txt')")
    kb.backup(output := io.BytesIO())
    copy = open_kb(ontology=False, workspace="copy")
    copy.restore(output)
    copied = LibraryStore(kb._database, "copy")
    assert copied.all_metadata() == ["{}"]
    copy.remove("a.txt")
    assert (copied.all_metadata(), library.all_metadata()) == ([], ["{}"])


def test_a_backup_goes_through_a_pipe(original, blank):
    command = [sys.executable, "-m", "factloom", "--home"]
    with subprocess.Popen([*command, original.home, "backup", "-"], stdout=subprocess.PIPE) as backing_up:
        subprocess.run([*command, blank.home, "restore", "-"], stdin=backing_up.stdout, check=True)
    assert blank.facts() == original.facts()


def test_a_file_that_cannot_be_written_or_read_is_an_error(blank):
    with pytest.raises(factloom.Error, match="cannot be written"):
        blank.backup(blank.home / "missing" / "b.zip")
    with pytest.raises(factloom.Error, match="cannot be read"):
        blank.restore(blank.home / "missing.zip")
