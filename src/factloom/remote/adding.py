"""`add` on a server: the files are found here, and only those that it lacks are sent."""

import json
import os
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from factloom.errors import Error
from factloom.knowledge_base.core import PathLike
from factloom.knowledge_base.sources import leave_out_mapping
from factloom.knowledge_base.tables import Json, read_options
from factloom.pipeline.inputs import Found, Input, TableInput, gather
from factloom.pipeline.sync import gone_from
from factloom.progress import Progress
from factloom.remote.connection import Connection, raised
from factloom.results import Failure, Report
from factloom.server.job import Job, Manifest, Sent

# The other options say how to read tables.
_JOB_OPTIONS = ("replace", "sample", "max_tokens", "unchecked")
_SECONDS_BETWEEN_LOOKS = 0.25
# The server has the limit that counts. This one only keeps a stream from filling the memory here.
_MOST_MEGABYTES = 4000


class Adding:
    def __init__(
        self, connection: Connection, progress: Progress, stored: Callable[[], Mapping[str, str]], home: Path | None
    ) -> None:
        self._connection, self._progress, self._stored, self._home = connection, progress, stored, home

    def add(
        self,
        *paths: PathLike | BinaryIO,
        name: str | None = None,
        mapping: Json | PathLike | None = None,
        sync: bool = False,
        **options: Any,
    ) -> Report:
        """Takes what `KnowledgeBase.add` takes."""
        of_job = {key: options.pop(key, None) for key in _JOB_OPTIONS}
        form = {key: json.dumps(value) for key, value in of_job.items() if value is not None}
        read = read_options(mapping, options)
        form["mapping"] = json.dumps(asdict(read))
        with ExitStack() as stack:
            found = gather(paths, name, self._home, _MOST_MEGABYTES, read.names_tables, stack)
            leave_out_mapping(found, mapping)
            stored = {} if "sample" in form else self._stored()
            inputs, unsent = _sorted_out(found, stored)
            gone = sorted(gone_from(list(stored), found.folders)) if sync else []
            report = self._job(form, inputs, unsent, gone)
            # An unchanged file is still wanted if it is to be read in another way, or was not finished.
            if wanted := unsent.keys() & {failure.source for failure in report.failed}:
                unsent = {name: digest for name, digest in unsent.items() if name not in wanted}
                report = _joined(report, self._job(form, inputs, unsent, []))
        report.failed[:0] = found.failed
        report.notes[:0] = found.notes
        return report

    def _job(
        self, form: dict[str, str], inputs: Sequence[Input | TableInput], unsent: Mapping[str, str], gone: list[str]
    ) -> Report:
        files = [_described(input, unsent.get(input.name)) for input in inputs]
        form = form | {"manifest": json.dumps(asdict(Manifest(files, gone)))}
        boundary = secrets.token_hex(16)
        body = partial(_multipart, boundary, form, [input for input in inputs if input.name not in unsent])
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        job: Job = self._connection.result("POST", "/v1/jobs", body, headers)
        try:
            job = self._follow(job)
        except KeyboardInterrupt:
            with suppress(Error):
                self._connection.result("DELETE", f"/v1/jobs/{job.id}")
            raise
        if job.error:
            raise raised(job.error.type, job.error.message)
        return job.report or Report()

    def _follow(self, job: Job) -> Job:
        """Pass the job's progress on until it has ended."""
        seen = Job(job.id, job.title, job.collection, job.created)
        while True:
            for note in job.notes[len(seen.notes) :]:
                self._progress.note(note)
            if job.estimate and not seen.estimate:
                self._progress.estimated(*job.estimate)
            if (job.stage, job.total) != (seen.stage, seen.total):
                self._progress.started(job.stage, job.total)
                seen.done = 0
            if job.done > seen.done:
                self._progress.advanced(job.source, job.done - seen.done)
            if job.ended:
                return job
            seen = job
            job = self._connection.result("GET", f"/v1/jobs/{job.id}", wait=_SECONDS_BETWEEN_LOOKS)


def _sorted_out(found: Found, stored: Mapping[str, str]) -> tuple[list[Input | TableInput], dict[str, str]]:
    """The inputs that can be read, and the digests of those that the server has."""
    inputs, unsent = [], {}
    candidates: list[Input | TableInput] = [*found.inputs, *found.tables]
    for input in candidates:
        try:
            if (digest := input.digest()) == stored.get(input.name):
                unsent[input.name] = digest
            inputs.append(input)
        except Error as error:
            found.failed.append(Failure(input.name, str(error)))
    return inputs, unsent


def _described(input: Input | TableInput, digest: str | None) -> Sent:
    if isinstance(input, Input):
        return Sent(input.name, table=False, digest=digest)
    file_name = os.fsencode(input.path.name).decode(errors="replace")
    return Sent(input.name, table=True, file_name=file_name, digest=digest)


def _joined(first: Report, second: Report) -> Report:
    """One report for an `add` that took two jobs. The second's takes what the first added for unchanged."""
    added = set(first.added)
    second.added = list(dict.fromkeys([*first.added, *second.added]))
    second.unchanged = [name for name in second.unchanged if name not in added]
    second.violations += [violation for violation in first.violations if violation not in second.violations]
    second.notes = list(dict.fromkeys([*first.notes, *second.notes]))
    second.removed, second.tokens = first.removed, first.tokens + second.tokens
    return second


def _multipart(boundary: str, form: Mapping[str, str], inputs: Sequence[Input | TableInput]) -> Iterator[bytes]:
    """The body of an upload, a piece at a time. The HTTP library's encoder would open every file at once."""
    head = f"--{boundary}\r\nContent-Disposition: form-data; name="
    yield "".join(f'{head}"{name}"\r\n\r\n{value}\r\n' for name, value in form.items()).encode()
    for input in inputs:
        yield f'{head}"files"; filename="file"\r\n\r\n'.encode()
        if isinstance(input, Input):
            yield input.read()
        else:
            with input.path.open("rb") as file:
                yield from iter(partial(file.read, 1 << 20), b"")
        yield b"\r\n"
    yield f"--{boundary}--\r\n".encode()
