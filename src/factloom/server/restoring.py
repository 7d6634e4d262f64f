"""PUT /v1/restore, whose body is the archive itself. In JSON, a large one would have to fit in memory."""

from functools import partial
from tempfile import TemporaryFile

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from factloom.errors import Denied
from factloom.server.service import Service
from factloom.server.web import RESTORE, caller_of, collection_of, reply


def routes(service: Service) -> list[Route]:
    return [Route(RESTORE, partial(_restore, service), methods=["PUT"])]


async def _restore(service: Service, request: Request) -> Response:
    caller, collection = await caller_of(service, request), collection_of(request)
    with service.audited(caller, "restore", collection), TemporaryFile(dir=service.home) as file:
        kb = await run_in_threadpool(service.knowledge_base, caller, collection, "admin")
        try:
            async for piece in request.stream():
                await run_in_threadpool(file.write, piece)
            file.seek(0)
        except OSError as error:
            raise Denied(f"The server has no room for this backup ({error.strerror}).", 413) from None
        replace = request.query_params.get("replace") == "true"
        source = request.query_params.get("source")
        return reply(request, await run_in_threadpool(kb.restore, file, replace=replace, source=source))
