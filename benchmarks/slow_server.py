"""A chat endpoint that takes 50 ms and can stream, on an inherited socket. /reset gives and clears its counts."""

import asyncio
import json
import re
import socket
import sys
import time

from aiohttp import web

TOKENS = re.findall(r"(?s).{1,3}", "ANSWER: TRUE\nCONFIDENCE: 0.9\nREASONING_STEPS: 3")
CHUNKS = "".join(f"data: {json.dumps({'choices': [{'index': 0, 'delta': {'content': one}}]})}\n\n" for one in TOKENS)
moments: list[float] = []


async def chat(request: web.Request) -> web.Response:
    size = len(content := await request.read())
    moments.append(time.perf_counter())
    await asyncio.sleep(0.05)
    moments.append(time.perf_counter())
    message = {"role": "assistant", "content": "".join(TOKENS)}
    usage = {"prompt_tokens": size // 4, "completion_tokens": len(TOKENS), "total_tokens": size // 4 + len(TOKENS)}
    if not json.loads(content).get("stream"):
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        return web.json_response({"id": "x", "object": "chat.completion", "choices": [choice], "usage": usage})
    last = {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage}
    return web.Response(text=f"{CHUNKS}data: {json.dumps(last)}\n\ndata: [DONE]\n\n", content_type="text/event-stream")


async def reset(request: web.Request) -> web.Response:
    seen = {"requests": len(moments) // 2, "seconds": moments[-1] - moments[0] if moments else 0}
    moments.clear()
    return web.json_response(seen)


if __name__ == "__main__":
    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", chat), web.post("/v1/reset", reset)])
    web.run_app(app, sock=socket.socket(fileno=int(sys.argv[1])), print=None, access_log=None, backlog=512)
