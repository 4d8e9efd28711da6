"""A chat endpoint that takes 50 ms, on an inherited socket. /reset reports and clears what it has seen."""

import asyncio
import socket
import sys
import time

from aiohttp import web

moments: list[float] = []


async def chat(request: web.Request) -> web.Response:
    size = len(await request.read())
    moments.append(time.perf_counter())
    await asyncio.sleep(0.05)
    moments.append(time.perf_counter())
    message = {"role": "assistant", "content": "ANSWER: TRUE\nCONFIDENCE: 0.9\nREASONING_STEPS: 3"}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    usage = {"prompt_tokens": size // 4, "completion_tokens": 20, "total_tokens": size // 4 + 20}
    return web.json_response({"id": "x", "object": "chat.completion", "choices": [choice], "usage": usage})


async def reset(request: web.Request) -> web.Response:
    seen = {"requests": len(moments) // 2, "seconds": moments[-1] - moments[0] if moments else 0}
    moments.clear()
    return web.json_response(seen)


if __name__ == "__main__":
    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", chat), web.post("/v1/reset", reset)])
    web.run_app(app, sock=socket.socket(fileno=int(sys.argv[1])), print=None, access_log=None, backlog=512)
