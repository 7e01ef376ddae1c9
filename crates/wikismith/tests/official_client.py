"""The whole round through the official MCP client: official_client.py BINARY ROOT MODE."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters


async def main(binary, root, mode):
    server = StdioServerParameters(command=binary, args=["serve", "--root", root])
    async with Client(server, mode=mode) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            reply = json.loads(result.content[0].text)
            assert bool(result.is_error) == ("kind" in reply), reply
            assert result.is_error or result.structured_content == reply
            return reply

        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert {"wiki_add", "apply_edit"} <= tools

        content = "## Ports\n\nThe proxy uses port 80.\n\n## Owner\n\nSee [[Rota]]."
        added = await call("wiki_add", title="Proxy", content=content)
        assert added["created"] == ["proxy.md"]
        [hit] = (await call("wiki_query", query="which port"))["results"]
        assert (hit["page"]["filename"], hit["section"]) == ("proxy.md", "ports")
        read = await call("wiki_read", page="Proxy", section=hit["section"])
        assert read["content"] == "The proxy uses port 80."

        edit = {"title": "Proxy", "section": "ports", "old_text": "port"}
        edit["expected_version"] = read["section_version"]
        fixed = await call("wiki_ingest", content="TCP port", **edit)
        assert "+The proxy uses TCP port 80." in fixed["diff"]
        conflict = await call("wiki_ingest", content="UDP port", **edit)
        assert conflict["kind"] == "version_conflict"
        assert conflict["current_text"] == "The proxy uses TCP port 80."

        undone = await call(
            "wiki_ingest",
            title="Proxy",
            restore_revision=fixed["previous_revision"],
            expected_version=fixed["version"],
        )
        assert undone["version"] == added["version"]
        assert (await call("wiki_lint"))["issues"][0]["type"] == "broken-ref"

        revision = (await call("wiki_delete", page="proxy"))["previous_revision"]
        assert (await call("wiki_read", page="proxy"))["kind"] == "not_found"
        await call("wiki_ingest", title="Proxy", restore_revision=revision)
        assert (await call("wiki_read", page="proxy"))["version"] == added["version"]
        print(client.protocol_version)


asyncio.run(main(*sys.argv[1:]))
