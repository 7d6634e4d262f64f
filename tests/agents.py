"""The MCP SDK's own client, for tests that are not asynchronous."""

import json
import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

READING = ["describe", "ask", "find", "query", "cite", "read_source"]


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def text(self, tool, failed=False, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error == failed, result
        return result.content[0].text

    def call(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))


@contextmanager
def connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Agent(portal, client)


def over_stdio(*options, **variables):
    arguments = ["-m", "factloom", "mcp", *options]
    return connected(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ) | variables))
