"""The least that a script can do: send each prompt with aiohttp, and keep the reply's text in memory."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def main(url: str, concurrency: int) -> None:
    prompts = (json.loads(line)["prompt"] for line in Path("prompts.jsonl").read_text().splitlines())
    texts = []
    async with aiohttp.ClientSession() as session:

        async def work() -> None:
            for prompt in prompts:
                body = {"model": "m", "messages": [{"role": "user", "content": prompt}], "max_tokens": 64}
                async with session.post(f"{url}/chat/completions", json=body) as response:
                    texts.append((await response.json())["choices"][0]["message"]["content"])

        await asyncio.gather(*(work() for _ in range(concurrency)))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
