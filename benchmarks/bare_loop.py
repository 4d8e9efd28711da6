"""The least that a script can do with the OpenAI SDK at its fastest: send each prompt, and keep the text in memory."""

import asyncio
import json
import sys
from pathlib import Path

import openai


async def main(url: str, concurrency: int) -> None:
    prompts = (json.loads(line)["prompt"] for line in Path("prompts.jsonl").read_text().splitlines())
    texts = []
    async with openai.AsyncOpenAI(base_url=url, api_key="none", http_client=openai.DefaultAioHttpClient()) as client:

        async def work() -> None:
            for prompt in prompts:
                messages = [{"role": "user", "content": prompt}]
                reply = await client.chat.completions.create(model="m", messages=messages, max_tokens=64)
                texts.append(reply.choices[0].message.content)

        await asyncio.gather(*(work() for _ in range(concurrency)))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
