"""Runs jobs: one at a time for each collection, in order, and a few collections at once.

A job runs on the server that took it. Others that share the record follow and cancel it through that.
"""

from __future__ import annotations

import json
import logging
import secrets
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import TYPE_CHECKING

from factloom.errors import Denied, Error, NotFound
from factloom.knowledge_base import KnowledgeBase
from factloom.progress import Progress
from factloom.results import Report
from factloom.server.callers import Caller
from factloom.server.job import Fault, Job
from factloom.server.presence import Presence
from factloom.server.relay import listening
from factloom.server.wire import dump_tagged, read_result
from factloom.stores.record.access import timestamp
from factloom.stores.record.database import Locked
from factloom.stores.record.jobs import (
    abandon_job,
    add_job,
    cancel_job,
    cancelled_jobs,
    end_job,
    latest_jobs,
    stored_job,
    update_job,
)
from factloom.stores.record.record import Record

if TYPE_CHECKING:
    from factloom.server.service import Service

_AT_ONCE = 4
_MOST_WAITING = 200
_SECONDS_TO_STOP = 10
_CANCELLED = "It was cancelled."
_RESUMABLE = "Nothing stored is lost, and the same request goes on from there."


class _Stopped(BaseException):
    """Ends a job. It is no Exception, so that like Ctrl-C it is not taken for one source's failure."""


@dataclass
class _Task(Progress):
    """A job that this server has. Its work reports progress to it, and is stopped at those calls."""

    caller: Caller
    job: Job
    work: Callable[[KnowledgeBase], Report]
    ended: Future[Job] = field(default_factory=Future)
    stop: str = ""
    """Why it is to stop at its next step."""
    shared: str = ""
    """The job as the record last got it."""

    def started(self, stage: str, steps: int) -> None:
        self.job.stage, self.job.source, self.job.done, self.job.total = stage, "", 0, steps
        self.stop_if_asked()

    def advanced(self, source: str, steps: int = 1) -> None:
        self.job.source, self.job.done = source, self.job.done + steps
        self.stop_if_asked()

    def estimated(self, chunks: int, seconds: float, tokens: int) -> None:
        self.job.estimate = chunks, seconds, tokens

    def note(self, text: str) -> None:
        self.job.notes.append(text)

    def stop_if_asked(self) -> None:
        if self.stop:
            raise _Stopped(f"{self.stop} {_RESUMABLE}")


class Jobs:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._tasks: dict[str, _Task] = {}
        self._queues: dict[tuple[str, str], deque[_Task]] = {}
        self._pool = ThreadPoolExecutor(_AT_ONCE, "job")
        self._lock = RLock()
        self.draining = False
        self._presence = Presence(service.database, self._share)

    def start(self, caller: Caller, collection: str, title: str, work: Callable[[KnowledgeBase], Report]) -> Job:
        self._service.knowledge_base(caller, collection, "write")
        if self.draining:
            raise Denied("The server is stopping. Try again when it is back.", 503)
        if sum(task.caller.workspace == caller.workspace for task in list(self._tasks.values())) >= _MOST_WAITING:
            raise Denied(f"This workspace has {_MOST_WAITING} jobs waiting. Try again when some are done.", 429)
        id = f"{self._presence.id}x{secrets.token_hex(6)}"  # It tells which server has the job.
        task = _Task(caller, Job(id, title, collection, timestamp()), work)
        task.ended.set_running_or_notify_cancel()  # So that no one who waits for it can cancel it.
        add_job(self._record(caller, collection), id, task.job.created, _text(task.job))
        with self._lock:
            self._tasks[id] = task
            queue = self._queues.setdefault((caller.workspace, collection), deque())
            queue.append(task)
            if len(queue) == 1:
                self._submit(task)
        return task.job

    def get(self, caller: Caller, id: str) -> Job:
        if task := self._task_of(caller, id):
            return task.job
        if id.isalnum() and (stored := stored_job(self._service.database, caller.workspace, id)):
            return self._stored(stored)
        raise NotFound("There is no such job. Removing a source also forgets the jobs that have ended.")

    def latest(self, caller: Caller, collection: str) -> list[Job]:
        live = dict(self._tasks)
        jobs = map(self._stored, latest_jobs(self._record(caller, collection)))
        return [live[job.id].job if job.id in live and not job.ended else job for job in jobs]

    def ending(self, caller: Caller, id: str) -> Future[Job]:
        """A future for the job's end. That of a job which another server is running is never completed."""
        if task := self._task_of(caller, id):
            return task.ended
        ended = Future[Job]()
        if (job := self.get(caller, id)).ended:
            ended.set_result(job)
        return ended

    def cancel(self, caller: Caller, id: str) -> Job:
        caller.require("write")
        if task := self._task_of(caller, id):
            task.stop = _CANCELLED
        elif not self.get(caller, id).ended:
            cancel_job(self._service.database, id)
        return self.get(caller, id)

    def drain(self, seconds: float) -> bool:
        """Let the jobs finish, and then stop those that have not. Returns whether all have ended."""
        if not self.draining:
            self.draining = True
            tasks = list(self._tasks.values())
            wait([task.ended for task in tasks], seconds)
            for task in tasks:
                task.stop = "The server was stopped before this job ended."
            wait([task.ended for task in tasks], _SECONDS_TO_STOP)
            self._presence.leave()
        return not self._tasks

    def _stored(self, text: str) -> Job:
        """Read a job from the record. If its server has died, it is first marked as failed."""
        job: Job = json.loads(text, object_hook=read_result)
        server = job.id.partition("x")[0]
        if job.ended or server == self._presence.id or self._presence.is_alive(server):
            return job
        fault = Fault("Stopped", f"The server was killed before this job ended. {_RESUMABLE}")
        failed = replace(job, state="failed", error=fault)
        return self._stored(abandon_job(self._service.database, job.id, _text(failed)))

    def _share(self) -> None:
        """Once a second: take cancellations from the record, and leave there how far each job has come."""
        for id in cancelled_jobs(self._service.database):
            if task := self._tasks.get(id):
                task.stop = _CANCELLED
        for task in list(self._tasks.values()):
            if task.job.state == "running" and (text := _text(task.job)) != task.shared:
                with suppress(Error):  # The record is busy with a long write, and the next round will do.
                    update_job(self._service.database, task.job.id, text)
                    task.shared = text

    def _task_of(self, caller: Caller, id: str) -> _Task | None:
        task = self._tasks.get(id)
        return task if task and task.caller.workspace == caller.workspace else None

    def _record(self, caller: Caller, collection: str) -> Record:
        return Record(self._service.database, caller.workspace, collection, self._service.settings.language)

    def _submit(self, task: _Task) -> None:
        self._pool.submit(self._run, task).add_done_callback(lambda run: self._end(task, run))

    def _run(self, task: _Task) -> Report:
        with self._service.audited(task.caller, "job", task.job.collection), listening(task), ExitStack() as turn:
            self._await_turn(task, turn)
            task.job.state = "running"
            return task.work(self._service.knowledge_base(task.caller, task.job.collection, "write"))

    def _await_turn(self, task: _Task, turn: ExitStack) -> None:
        """Take the collection's lock for jobs, which another server may be holding."""
        record = self._record(task.caller, task.job.collection)
        while True:
            task.stop_if_asked()
            with suppress(Locked):
                return turn.enter_context(record.database.lock(f"{record.folder_name}.jobs", patience=1))

    def _end(self, task: _Task, run: Future[Report]) -> None:
        error = run.exception()
        if error:
            job = replace(task.job, state="failed", error=fault_of(error))
        else:
            job = replace(task.job, state="done", report=run.result())
        while True:
            try:
                end_job(self._service.database, job.id, _text(job))
                break
            except Error as failure:
                logging.getLogger("factloom").warning("The end of a job could not be recorded yet. %s", failure)
                time.sleep(1)
        task.job.report, task.job.error, task.job.state = job.report, job.error, job.state
        with self._lock:
            del self._tasks[job.id]
            key = task.caller.workspace, job.collection
            self._queues[key].popleft()
            if self._queues[key]:
                self._submit(self._queues[key][0])
            else:
                del self._queues[key]
        task.ended.set_result(job)


def fault_of(error: BaseException) -> Fault:
    """What a client is told. A fault of our own may hold anything, so it goes only to the log."""
    if isinstance(error, Error | _Stopped):
        return Fault(type(error).__name__.lstrip("_"), str(error))
    logging.getLogger("factloom").error("A request failed.", exc_info=error)
    return Fault("InternalError", "This is a fault in factloom. The server's log has the details.")


def _text(job: Job) -> str:
    return dump_tagged(job).decode()
