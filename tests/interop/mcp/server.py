"""A server on the official Python SDK."""

import asyncio
import sys

from mcp.server.fastmcp import Context, FastMCP

server = FastMCP("on-python-sdk", log_level="ERROR")


@server.tool()
def add(a: float, b: float) -> dict[str, float]:
    """Adds two numbers."""
    return {"sum": a + b}


@server.tool()
async def count(context: Context) -> str:
    """Counts to four."""
    try:
        for progress in range(1, 5):
            await context.report_progress(progress, 4)
            await asyncio.sleep(0.25)
    except asyncio.CancelledError:
        print("count was cancelled", file=sys.stderr)
        raise
    return "counted"


def hidden() -> str:
    """Comes later."""
    return "found"


@server.tool()
async def reveal(context: Context) -> str:
    """Adds a tool."""
    server.add_tool(hidden)
    await context.session.send_tool_list_changed()
    return "revealed"


@server.resource("test://greeting")
def greeting() -> str:
    return "Hello"


@server.prompt()
def greet(who: str) -> str:
    return f"Greet {who}"


server.run()
