"""factloom mcp"""

from contextlib import nullcontext
from typing import Annotated

import typer

from factloom.cli.session import knowledge_base
from factloom.errors import needing

app = typer.Typer()


@app.command()
def mcp(
    context: typer.Context,
    allow_write: Annotated[bool, typer.Option("--allow-write", help="Also offer the tool that adds a text.")] = False,
) -> None:
    """Serve an agent by MCP, on standard input and output."""
    with needing("server", "Serving an agent"):
        from factloom.server.mcp.tools import mcp_server

    kb = knowledge_base(context)
    mcp_server(lambda tool, writes: nullcontext(kb), allow_write).run("stdio")
