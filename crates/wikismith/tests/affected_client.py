"""Mends the docs in two calls of the official MCP client: affected_client.py BINARY ROOT."""

import asyncio
import sys

from mcp import Client, StdioServerParameters


def edit_for(row):
    new = row["text"].replace("max_retries", "most_attempts")
    return {
        "page_id": row["page_id"],
        "section": row["section"],
        "expected_version": row["section_version"],
        "old_text": row["text"],
        "new_text": new.replace("max-retries", "most-attempts"),
    }


async def main(binary, root):
    server = StdioServerParameters(command=binary, args=["serve", "--root", root])
    async with Client(server) as client:
        asked = await client.call_tool("list_affected", {})
        rows = [row for row in asked.structured_content["sections"] if row["likely"]]
        edited = await client.call_tool("edit_pages", {"edits": [*map(edit_for, rows)]})
        assert not edited.is_error, edited


asyncio.run(main(*sys.argv[1:]))
