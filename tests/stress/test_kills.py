"""SIGKILL at seeded random moments. TEST_KILLS=200 asks for that many."""

import os
import random
import shutil
from functools import cache

import pytest
from stress.jobs import JOBS, SECRETS, do, files_in_the_end, running, seen, vector_bytes
from stress.victims import to_be_killed
from table_helpers import stored_bytes

import factloom

KILLS = int(os.getenv("TEST_KILLS", len(JOBS)))


@cache
def extent(site, job):
    with running(to_be_killed, site.copy(site.files / f"timed {job}"), job, site.files) as (_, pipe):
        pipe.recv()
        return pipe.recv()


def killed(site, job, home, share, by_clock):
    """Whether it died at work. The clock reaches into the engines, and a count of changes into the brief gaps."""
    seconds, changes = extent(site, job)
    with running(to_be_killed, home, job, site.files, None if by_clock else int(share * changes)) as (process, pipe):
        pipe.recv()
        pipe.poll(share * seconds if by_clock else None)
        process.kill()
        process.join()
        assert process.exitcode in (0, -9)
        try:
            return not pipe.recv()
        except EOFError:
            return True


@pytest.mark.parametrize(("seed", "job"), [(seed, [*JOBS][seed % len(JOBS)]) for seed in range(KILLS)])
def test_a_kill_leaves_each_source_whole_and_the_same_command_finishes(site, tmp_path, seed, job):
    (states, vectors, files), chance = site.clean_run(job), random.Random(seed)
    share, by_clock = chance.random(), seed % 2 == 0
    # A job that beats the clock is tried again, and killed sooner.
    while not killed(site, job, home := site.copy(tmp_path / str(share)), share, by_clock):
        share *= chance.random()
    with factloom.open(shutil.copytree(home, tmp_path / "as it was left")) as kb:
        assert seen(kb) in states
    with factloom.open(home) as kb:
        do(kb, job, site.files)
        if job in SECRETS:
            assert SECRETS[job] not in stored_bytes(kb)
            assert vector_bytes(home) <= vectors
        assert seen(kb) == states[-1]
        assert files_in_the_end(kb) == files
