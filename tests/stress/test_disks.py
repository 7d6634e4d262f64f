"""A disk that is full, and a home that may not be written. TEST_FULL_DISKS=100 asks for that many full ones."""

import os
import random
import re
import shutil

import pytest
from stress.jobs import JOBS, SECRETS, files_in_the_end, running, seen
from stress.victims import short_of_room, unprivileged
from table_helpers import stored_bytes

import factloom

_DEFAULT = ["add tables", "remove document", "restore", "index", "backup", "export"]
_COUNT = int(os.getenv("TEST_FULL_DISKS", "0"))
CASES = list(enumerate([[*JOBS][seed % len(JOBS)] for seed in range(_COUNT)] or _DEFAULT))


@pytest.mark.parametrize(("seed", "job"), CASES)
def test_a_full_disk_is_named_and_loses_nothing(site, tmp_path, seed, job):
    (states, _, files), room = site.clean_run(job), int(2 ** random.Random(seed).uniform(13, 19))
    while True:
        home = site.copy(tmp_path / str(room))
        with running(short_of_room, home, job, site.files, room) as (_, pipe):
            if failure := pipe.recv():
                left = shutil.copytree(home, tmp_path / "as it was left")
                pipe.send("go on")
                pipe.recv()
                break
        room //= 4
    assert re.search("disk space|disk has room|File too large", failure)
    assert not [*left.rglob("*draft"), *left.glob("saved.*")]
    with factloom.open(left) as kb:
        assert seen(kb) in states
    with factloom.open(home) as kb:
        assert job not in SECRETS or SECRETS[job] not in stored_bytes(kb)
        assert (seen(kb), files_in_the_end(kb)) == (states[-1], files)


@pytest.mark.parametrize("in_use", [False, True])
def test_a_read_only_home_is_named_and_left_alone(site, tmp_path, in_use):
    with factloom.open(home := site.copy(tmp_path / "home")) as other:
        if not in_use:
            other.close()
        modes = {path: path.stat().st_mode for path in (home, *home.rglob("*"))}
        for path, mode in modes.items():
            path.chmod(mode & 0o555)
        with running(unprivileged, home, site.files) as (_, pipe):
            failures = pipe.recv()
        for path, mode in modes.items():
            path.chmod(mode)
    assert {job: text for job, text in failures.items() if not re.search("may write|Permission denied", text)} == {}
    with factloom.open(home) as kb:
        assert seen(kb) == site.before
