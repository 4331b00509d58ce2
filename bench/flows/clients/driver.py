"""Drives the official Python client: one request a line in, one reply a line out.

The arguments are the server's command.
"""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable
from typing import Any

from mcp import Client, MCPError, StdioServerParameters, types


class User:
    """Says yes to every question, and counts them."""

    questions = 0

    async def answer(
        self, context: object, params: types.ElicitRequestParams
    ) -> types.ElicitResult:
        self.questions += 1
        form = params.model_dump(by_alias=True)["requestedSchema"]
        content: dict[str, Any] = {
            name: True if form["properties"][name]["type"] == "boolean" else "yes"
            for name in form.get("required", [])
        }
        return types.ElicitResult(action="accept", content=content)


async def sample(context: object, params: object) -> types.CreateMessageResult:
    content = types.TextContent(type="text", text="A short answer.")
    return types.CreateMessageResult(role="assistant", model="script", content=content)


async def main() -> None:
    user = User()
    server = StdioServerParameters(
        command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ)
    )
    async with Client(
        server, elicitation_callback=user.answer, sampling_callback=sample
    ) as client:
        methods: dict[str, Callable[..., Awaitable[types.Result]]] = {
            "tools/call": client.call_tool,
            "tools/list": client.list_tools,
            "resources/read": client.read_resource,
            "resources/list": client.list_resources,
            "prompts/get": client.get_prompt,
            "prompts/list": client.list_prompts,
        }
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            user.questions = 0
            reply: dict[str, object] = {}
            try:
                result = await methods[request["method"]](**request["params"])
                reply["result"] = result.model_dump(mode="json", by_alias=True)
            except MCPError as error:
                reply["error"] = str(error)
            print(json.dumps(reply | {"questions": user.questions}), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
