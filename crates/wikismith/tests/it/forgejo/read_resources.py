"""Reads resources with the official MCP client: read_resources.py BINARY MODE URI..."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main(binary, mode, *uris):
    server = StdioServerParameters(command=binary, args=["serve"], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        templates = (await client.list_resource_templates()).resource_templates
        results = [await client.read_resource(uri) for uri in uris]
    seen = {"templates": templates, "results": results}
    print(json.dumps(seen, default=lambda model: model.model_dump(by_alias=True)))


asyncio.run(main(*sys.argv[1:]))
