"""/v1/jobs: an upload becomes a job, which can be watched and cancelled."""

import asyncio
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, Json, TypeAdapter
from python_multipart import create_form_parser, multipart
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from factloom.errors import Denied
from factloom.knowledge_base import KnowledgeBase
from factloom.knowledge_base.tables import read_options
from factloom.pipeline.inputs import Found, plain_name, received_input
from factloom.results import Report
from factloom.server.calls import validated
from factloom.server.job import Manifest, Sent
from factloom.server.service import Service
from factloom.server.web import UPLOADS, caller_of, collection_of, reply

LONGEST_WAIT = 60
_MOST_FILES = 100_000
_WAIT = TypeAdapter[float](Annotated[float, Field(ge=0, le=LONGEST_WAIT)])


class AddOptions(BaseModel):
    """Any other field is an option for reading tables, such as `delimiter`."""

    model_config = ConfigDict(extra="allow")

    schema_name: str | None = Field(None, alias="schema")
    mapping: Json[dict[str, Any]] | None = None
    replace: bool = False
    sample: int | None = Field(None, ge=1, le=10**9)
    max_tokens: int | None = Field(None, ge=1)
    unchecked: bool = False
    manifest: Json[Manifest] | None = None


_OPTIONS = TypeAdapter(AddOptions)


def routes(service: Service) -> list[Route]:
    return [
        Route(UPLOADS, partial(_jobs, service), methods=["GET", "POST"]),
        Route(UPLOADS + "/{id}", partial(_job, service), methods=["GET", "DELETE"]),
    ]


async def _jobs(service: Service, request: Request) -> Response:
    caller, collection = await caller_of(service, request), collection_of(request)
    if request.method != "POST":
        with service.audited(caller, "jobs", collection):
            return await run_in_threadpool(lambda: reply(request, service.jobs.latest(caller, collection)))
    with service.audited(caller, "add", collection):
        kb = await run_in_threadpool(service.knowledge_base, caller, collection, "write")
        upload = _Upload()
        try:
            await upload.receive(request)
            title = await run_in_threadpool(upload.prepare, kb.settings.max_file_mb)
            job = await run_in_threadpool(service.jobs.start, caller, collection, title, upload.add)
        except BaseException:
            upload.folder.cleanup()
            raise
    service.jobs.ending(caller, job.id).add_done_callback(lambda _: upload.folder.cleanup())
    return reply(request, job, 202)


async def _job(service: Service, request: Request) -> Response:
    caller, id = await caller_of(service, request), request.path_params["id"]
    if request.method == "DELETE":
        with service.audited(caller, "cancel", ""):
            return reply(request, await run_in_threadpool(service.jobs.cancel, caller, id))
    with service.audited(caller, "jobs", ""):
        seconds = validated(_WAIT, request.query_params.get("wait", 0))
        ending = await run_in_threadpool(service.jobs.ending, caller, id)
        await asyncio.wait([asyncio.wrap_future(ending)], timeout=seconds)
        job = ending.result() if ending.done() else await run_in_threadpool(service.jobs.get, caller, id)
        return await run_in_threadpool(reply, request, job)


class _Upload:
    """Files go to disk as they come, and none stays open."""

    def __init__(self) -> None:
        self.folder = TemporaryDirectory(prefix="factloom-", ignore_cleanup_errors=True)
        self._fields: dict[str, str] = {}
        self._files: list[tuple[str, Path]] = []
        self._found = Found()
        self._options: dict[str, Any] = {}

    async def receive(self, request: Request) -> None:
        kind = request.headers.get("content-type", "")
        if not kind.lower().startswith("multipart/form-data"):
            raise Denied("Send the files as multipart/form-data, in fields named files.", 415)
        config = {"UPLOAD_DIR": self.folder.name, "UPLOAD_DELETE_TMP": False, "MAX_FIELDS": 50, "MAX_FIELD_SIZE": 3e7}
        try:
            parser = create_form_parser({"Content-Type": kind.encode("latin-1")}, self._field, self._file, config)
            async for piece in request.stream():
                await run_in_threadpool(parser.write, piece)
            parser.finalize()
        except ValueError as error:
            raise Denied(f"This is not valid multipart/form-data: {str(error)[:200]}", 400) from None
        except OSError as error:
            raise Denied(f"The server has no room for this upload ({error.strerror}). Split it.", 413) from None

    def prepare(self, megabytes: float) -> str:
        """Check all that can be checked before the job starts. Returns its title."""
        form = validated(_OPTIONS, self._fields)
        manifest = form.manifest or Manifest([Sent(name) for name, _ in self._files])
        if not (form.manifest or self._files) or len(self._files) != sum(not sent.digest for sent in manifest.files):
            raise Denied("Send one or more files, in fields named files: with a manifest, those that it lists.", 422)
        as_tables = read_options(form.mapping, form.model_extra or {}).names_tables
        self._options = form.model_dump(by_alias=True, exclude={"manifest"}) | {"sync": bool(manifest.gone)}
        self._found.gone = manifest.gone
        contents = (path for _, path in self._files)
        for number, sent in enumerate(manifest.files):
            # A table's reader goes by the file's name.
            path = Path(self.folder.name, str(number), plain_name(sent.file_name or sent.name))
            if not sent.digest:
                path.parent.mkdir()
                next(contents).rename(path)
            self._found.append(received_input(sent.name, path, megabytes, as_tables, sent.table, sent.digest))
        return manifest.files[0].name if len(manifest.files) == 1 else f"{len(manifest.files):,} files"

    def add(self, kb: KnowledgeBase) -> Report:
        report = kb.add(self._found, **self._options)
        paths = {table.name: str(table.path) for table in self._found.tables}
        for at, failure in enumerate(report.failed):
            if path := paths.get(failure.source):  # The client knows the file only by its name.
                report.failed[at] = replace(failure, reason=failure.reason.replace(path, failure.source))
        return report

    def _field(self, field: multipart.Field) -> None:
        self._fields[(field.field_name or b"").decode()] = (field.value or b"").decode()

    def _file(self, file: multipart.File) -> None:
        if len(self._files) == _MOST_FILES:
            raise Denied(f"One upload may have {_MOST_FILES:,} files. Split it.", 413)
        if file.in_memory:
            file.flush_to_disk()
        file.close()
        name = (file.file_name or b"").decode(errors="replace")
        self._files.append((name, Path(os.fsdecode(file.actual_file_name or b""))))
