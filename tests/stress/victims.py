"""What runs in the processes that come to harm."""

import ctypes
import os
import resource
import signal
import sys
import time

from stress.jobs import JOBS, do

import factloom


def to_be_killed(pipe, home, job, files, last_change=None):
    """Tells when it starts. If it lives, it tells how long it took and how many times it changed a file."""
    changes = 0

    def count(event, arguments):
        nonlocal changes
        opens_own = event == "open" and str(arguments[0]).startswith(str(home))
        if opens_own or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
            if changes == last_change:
                os.kill(os.getpid(), signal.SIGKILL)
            changes += 1

    with factloom.open(home) as kb:
        sys.addaudithook(count)
        pipe.send(started := time.monotonic())
        do(kb, job, files)
        pipe.send((time.monotonic() - started, changes))


def short_of_room(pipe, home, job, files, room):
    """No file can grow past `room` bytes. Once told to go on, it does the job again, with no limit."""
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    with factloom.open(home) as kb:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, most))
        pipe.send(failure(do, kb, job, files))
        pipe.recv()
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
        do(kb, job, files)
    pipe.send(None)


def unprivileged(pipe, home, files):
    """Tells how each job fails."""
    # Root could otherwise write to anything. This empties the thread's capabilities.
    assert ctypes.CDLL(None).capset((ctypes.c_int * 2)(0x20080522, 0), (ctypes.c_int * 6)()) == 0

    def attempt(job):
        with factloom.open(home) as kb:
            do(kb, job, files)

    pipe.send({job: failure(attempt, job) for job in JOBS})


def failure(work, *arguments):
    try:
        work(*arguments)
    except factloom.Error as error:
        return str(error)
    return None
