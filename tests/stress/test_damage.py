"""What is derived is made again, whatever has happened to it."""

import shutil

import pytest
from helpers import queried
from stress.jobs import seen

import factloom


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def garble(path):
    """The size stays, and so does the end, where a file's own list of contents tends to be."""
    content = path.read_bytes()
    path.write_bytes(bytes(byte ^ 0x55 for byte in content[:64]) + content[64:])


@pytest.mark.parametrize(
    ("pattern", "harm", "is_behind"),
    [
        ("*/*-graph/*/MANIFEST*", halve, False),
        ("*/*-graph/*/*.sst", garble, False),
        ("*/*-graph/*/*.sst", garble, True),
        ("*/*-graph/*/*.sst", lambda path: path.unlink(), True),
        ("*/*-overview/*/*.json", garble, False),
        ("**/*.safetensors", halve, False),
        ("**/*.safetensors", garble, True),
        ("*/*-search-*/*.json", garble, False),
    ],
)
def test_a_damaged_index_is_built_again(site, tmp_path, pattern, harm, is_behind):
    home = site.copy(tmp_path / "home")
    if not is_behind:
        with factloom.open(home) as kb:
            kb.refresh()
    assert [harm(path) for path in home.glob(pattern)]
    with factloom.open(home) as kb:
        assert seen(kb) == site.before
        kb.refresh()
    with factloom.open(home) as kb:
        assert all(index.current for index in kb.status().indexes)


def test_indexes_can_be_deleted_while_they_are_in_use(site, tmp_path):
    with factloom.open(home := site.copy(tmp_path / "home")) as kb:
        queried(kb)
        kb.refresh()
        for folder in ("indexes", "vectors"):
            shutil.rmtree(home / folder)
        assert seen(kb) == site.before
