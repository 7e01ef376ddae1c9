"""The six calls of xwiki-surgical-mcp through the official client: surgical_client.py URL TOKEN MODE."""

import asyncio
import json
import sys

from mcp import Client
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client


async def main(url, token, mode):
    http = create_mcp_http_client(headers={"Authorization": f"Bearer {token}"})
    async with Client(
        streamable_http_client(url, http_client=http), mode=mode
    ) as client:

        async def call(tool, **arguments):
            return json.loads((await client.call_tool(tool, arguments)).content[0].text)

        content = "= Ports =\n\nThe proxy uses port 80.\n\n= Owner =\n\nOps\n"
        made = await call(
            "create_page", space="Projects.Alpha", title="Proxy", content=content
        )
        page_id = made["page_id"]
        [listed] = (await call("list_pages", space="Projects"))["pages"]
        assert listed == {"page_id": page_id, "title": "Proxy"}
        [hit] = (await call("search_pages", query="port"))["results"]
        assert (hit["page_id"], hit["snippet"]) == (page_id, "The proxy uses port 80.")

        page = await call("get_page", page_id=page_id)
        assert (page["content"], page["version"]) == (content, "1.1")
        edit = {"page_id": page_id, "section_anchor": page["sections"][0]["anchor"]}
        preview = await call("preview_edit", new_text="Port 443.", **edit)
        applied = await call(
            "apply_edit", new_text="Port 443.", expected_version="1.1", **edit
        )
        assert "+Port 443." in preview["diff"] and applied["diff"] == preview["diff"]
        stale = await call(
            "apply_edit", new_text="Port 1.", expected_version="1.1", **edit
        )
        assert stale["error"].startswith("VersionConflictError")
        print(client.protocol_version)


asyncio.run(main(*sys.argv[1:]))
