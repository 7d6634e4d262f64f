"""Each page's examples run in order, in a copy of examples/ where the README's commands have been run."""

import re
import shlex
import shutil
from contextlib import chdir

import pytest
from manual.pages import PAGES, ROOT, blocks
from manual.reader import Reader, check_usage

# A block with one of these in it is not run. Its factloom commands are still checked against the command line.
NOT_RUN = {
    "make demo": "installs",
    "FACTLOOM_CYPHER_URL": "needs Neo4j",
    "FACTLOOM_PULSAR_URL": "needs Pulsar",
    "pulsar.Client": "is run by tests/servers/test_messages.py",
    "deploy/cluster.toml": "names a cluster's servers",
    "--gateway wss:": "dials another site",
}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A source is named by its path, so each page gets its copy in the place where this was made."""
    folder, saved = tmp_path_factory.mktemp("manual") / "examples", tmp_path_factory.mktemp("saved") / "examples"
    shutil.copytree(ROOT / "examples", folder, ignore=shutil.ignore_patterns(".factloom"))
    with chdir(folder), Reader() as reader:
        reader.follow(next(block for block in blocks("README.md") if "factloom add" in block.text))
    return folder, shutil.copytree(folder, saved)


@pytest.fixture
def reader(prepared):
    folder, saved = prepared
    shutil.rmtree(folder)
    with chdir(shutil.copytree(saved, folder)), Reader() as reader:
        yield reader


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_the_examples_of_a_page_run(page, reader):
    for number, block in enumerate(found := blocks(page), 1):
        assert block.language, f"Block {number} names no language."
        if block.file and not block.file.endswith("factloom.toml"):
            name = block.file.split("/")[0]
            assert any(name in later.text for later in found[number:]), f"No example reads {block.file}."
        if any(sign in block.text for sign in NOT_RUN):
            for arguments in re.findall(r"(?m)^factloom ([^&#\n]*)", block.text):
                check_usage(shlex.split(arguments))
        else:
            reader.follow(block)


def test_each_exception_is_still_needed():
    texts = [block.text for page in PAGES for block in blocks(page)]
    assert [sign for sign in NOT_RUN if not any(sign in text for text in texts)] == []
