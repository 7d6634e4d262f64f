"""factloom mcp"""

from contextlib import nullcontext
from importlib.util import find_spec
from typing import Annotated

import typer

from factloom.cli.session import knowledge_base
from factloom.errors import Error

app = typer.Typer()


@app.command()
def mcp(
    context: typer.Context,
    allow_write: Annotated[bool, typer.Option("--allow-write", help="Also offer the tool that adds a text.")] = False,
) -> None:
    """Serve an agent by MCP, on standard input and output."""
    if not find_spec("mcp"):
        raise Error("MCP needs more packages. Install them with `pip install 'factloom[server]'`.")
    from factloom.server.mcp.tools import mcp_server

    kb = knowledge_base(context)
    mcp_server(lambda tool, writes: nullcontext(kb), allow_write).run("stdio")
