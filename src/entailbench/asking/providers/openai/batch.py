"""Asks through OpenAI's Batch API. A batch is on record before it is submitted, so it is never submitted twice."""

import asyncio
import json
import math
import re
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Final

from entailbench.asking import costs
from entailbench.asking.faults import FatalFault, Fault, PromptFault, TransientFault, require_answer
from entailbench.asking.ledger import nanodollars
from entailbench.asking.providers.openai.batch_records import FORMAT_VERSION, Record
from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.endpoint import Endpoint
from entailbench.asking.providers.openai.responses import Response, raise_for, read_response
from entailbench.asking.sender import Sender
from entailbench.core import tokens
from entailbench.core.progress import log
from entailbench.core.reply import Request

MOST_REQUESTS, MOST_BYTES = 50_000, 190_000_000
FIRST_POLL, LONGEST_POLL = 0.5, 60.0
SEARCHES = 6  # How often to search for a batch that may exist, before creating it again.
ENDED = ("completed", "failed", "expired", "cancelled")
QUEUE_FULL, TOKEN_MARGIN = "token_limit_exceeded", 0.8  # The margin is for the error of the estimate.
PATH: Final = "/v1/chat/completions"
_Call = Callable[[], Awaitable[Any]]  # A call of the client, which gives a raw response.


class Batches:
    def __init__(self, endpoint: Endpoint, model: OpenAI, sender: Sender) -> None:
        self._endpoint, self._model, self._retry = endpoint, model, sender.retry
        self._driver, self._ledger, self._triage = sender.driver, sender.ledger, sender.triage
        self.fault: Exception | None = None
        self._most_tokens = self._tokens = TOKEN_MARGIN * (model.batch_tokens or math.inf)
        self._turned_away: list[str] = []  # The keys of the requests whose batch found the provider's queue full.
        self._lone_refusals = 0

    async def ask(self) -> None:
        """Submits as many requests as the budget and the queue have room for, collects their replies, and repeats."""
        waiting = list(self._driver.missing.values())
        while waiting and not isinstance(self.fault, FatalFault):
            records, self._turned_away = list[Record](), []
            while waiting and not (records and self._tokens < math.inf) and (record := await self._submit(waiting)):
                records.append(record)
                del waiting[: len(record.known["claims"])]
            if not records:
                needed = nanodollars(costs.ceiling(self._model, waiting[0].text))
                if self._ledger.remaining(ignore_claims=True) < needed or not self._ledger.others_will_settle():
                    raise FatalFault(self._ledger.shortfall_message(needed))
                await asyncio.sleep(FIRST_POLL * 10)
            await self.collect(records)
            again = [self._driver.missing[key] for key in self._turned_away]
            waiting[:0] = again
            await self._adapt(again)

    async def _adapt(self, turned_away: Sequence[Request]) -> None:
        """Halves the batches after a full queue, and lets them grow again after a success."""
        if not turned_away:
            self._tokens, self._lone_refusals = min(2 * self._tokens, self._most_tokens), 0
            return
        self._tokens = min(self._most_tokens, self._tokens / 2, sum(tokens.estimate(r.text) for r in turned_away) / 2)
        log.info("The provider's queue is full, so the next batch has at most %d tokens", self._tokens)
        if len(turned_away) == 1:  # Other batches fill the queue.
            if self._lone_refusals >= self._model.retries:
                raise FatalFault(f"even a batch of one request fails with {QUEUE_FULL}. Run again when others end.")
            self._lone_refusals += 1
            await asyncio.sleep(min(FIRST_POLL * 4**self._lone_refusals, LONGEST_POLL))

    async def collect(self, records: Sequence[Record]) -> None:
        """Waits for each recorded batch to end, and keeps its replies. A batch that does not exist yet is created."""
        for record in records:
            await self._create_once(record)
        for record in records:
            try:
                await self._keep_results(record, await self._poll_until_ended(record))
            except FatalFault as fault:
                raise FatalFault(
                    f"batch {record.known['batch']} cannot be read: {fault} If it is lost for good, delete "
                    f"{record.path}, and its requests will be asked again."
                ) from None

    def _affordable_lines(self, requests: Sequence[Request]) -> Iterator[tuple[str, int, bytes]]:
        """Yields the key, claim and JSON line of each request, until the budget or a batch's size limit is reached."""
        room, size, queued = self._ledger.remaining(), 0, 0
        for number, request in enumerate(requests[:MOST_REQUESTS]):
            queued += tokens.estimate(request.text) if self._tokens < math.inf else 0
            entry = {"custom_id": request.key, "method": "POST", "url": PATH, "body": self._model.body(request)}
            line, claim = json.dumps(entry).encode() + b"\n", nanodollars(costs.ceiling(self._model, request.text))
            room, size = room - claim, size + len(line)
            if (claim and room < 0) or size > MOST_BYTES or (number and queued > self._tokens):
                return
            yield request.key, claim, line

    async def _submit(self, requests: Sequence[Request]) -> Record | None:
        """Submits the first requests as one batch, and returns its record. Returns None if the budget covers none."""
        if not (lines := list(self._affordable_lines(requests))):
            return None
        content = b"".join(line for _, _, line in lines)
        file = await self._upload(content)
        record = Record(self._driver.store.folder / "batches" / f"batch-{uuid.uuid4().hex}.open")
        claims = {key: claim for key, claim, _ in lines}
        if not self._ledger.account(record.path.stem).claim(sum(claims.values())):
            return None
        record.note(format=FORMAT_VERSION, file=file, claims=claims)
        await self._create_once(record)
        return record

    async def _upload(self, content: bytes) -> str:
        """Returns the file's id once it can be used. Azure first processes it."""
        files, pause = self._endpoint.client.files.with_raw_response, FIRST_POLL
        create = partial(files.create, file=("requests.jsonl", content, "application/jsonl"), purpose="batch")
        file = await self._retry(partial(self._object, create, "id"))
        while file.get("status") in ("pending", "running"):
            log.info("The provider is processing the batch's file")
            await asyncio.sleep(pause := min(pause * 1.5, LONGEST_POLL))
            file = await self._retry(partial(self._object, partial(files.retrieve, file["id"]), "id"))
        if file.get("status") == "error":
            raise FatalFault(f"the provider refused the batch's file: {file.get('status_details')}.")
        return str(file["id"])

    async def _create_once(self, record: Record) -> None:
        async def attempt() -> str:
            # An earlier attempt may have created the batch though its response was lost, and the list may lag.
            for search in range(SEARCHES if record.known.get("attempted") else 0):
                await asyncio.sleep(FIRST_POLL * (2**search - 1))
                if found := await self._find_by_input_file(record.known["file"]):
                    return found
            record.note(attempted=True)
            create = partial(self._endpoint.client.batches.with_raw_response.create, completion_window="24h")
            call = partial(create, input_file_id=record.known["file"], endpoint=PATH)
            try:
                return str((await self._object(call, "id"))["id"])
            except FatalFault:
                self._close(record, 0)
                raise

        if "batch" not in record.known:
            record.note(batch=await self._retry(attempt))
            log.info("Submitted batch %s, with %d requests", record.known["batch"], len(record.known["claims"]))

    async def _find_by_input_file(self, file: str) -> str | None:
        call = partial(self._endpoint.client.batches.with_raw_response.list, limit=100)
        while True:
            page = await self._object(call, "data")
            for batch in page["data"]:
                if batch.get("input_file_id") == file:
                    return str(batch["id"])
            if not (page.get("has_more") and page["data"]):
                return None
            call = partial(call, after=page["data"][-1]["id"])

    async def _poll_until_ended(self, record: Record) -> dict[str, Any]:
        pause, shown, name = FIRST_POLL, None, record.known["batch"]
        call = partial(self._endpoint.client.batches.with_raw_response.retrieve, name)
        while True:
            self._ledger.account(record.path.stem).touch()
            batch = await self._retry(partial(self._object, call, "status"))
            if batch["status"] in ENDED:
                return batch
            if shown != (shown := (batch["status"], (batch.get("request_counts") or {}).get("completed", 0))):
                log.info("Batch %s is %s, with %s done. Ctrl-C is safe: the next run collects it.", name, *shown)
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, LONGEST_POLL)

    async def _keep_results(self, record: Record, batch: dict[str, Any]) -> None:
        """Keeps an ended batch's replies and records their cost. Sets `fault` if some request got no reply."""
        claims, spent, counts = dict(record.known["claims"]), 0, batch.get("request_counts") or {}
        faults: dict[str, Exception] = {}
        for field, fewest in (("output_file_id", counts.get("completed") or 0), ("error_file_id", 0)):
            if not batch.get(field):
                if fewest:
                    raise TransientFault(f"batch {batch.get('id')} has no output file yet")
                continue
            for entry in await self._retry(partial(self._download, batch[field], fewest)):
                key, response = entry.get("custom_id"), entry.get("response")
                if not response or (claim := claims.pop(key, None)) is None:
                    continue
                request = self._driver.missing.get(str(key))
                try:
                    reply = read_response(Response(response["status_code"], json.dumps(response.get("body"))))
                    self._triage.keep(str(key), require_answer(request, reply))
                    spent += costs.charged(self._model.price, reply, claim)
                except Fault as fault:
                    spent += costs.charged(self._model.price, fault.billed, claim)
                    if isinstance(fault, FatalFault):
                        self.fault = fault
                    elif request:
                        faults[request.key] = fault
        if batch["status"] == "completed":  # No later batch would do better for what this one left out.
            left_out = [key for key in claims if key in self._driver.missing]
            faults |= dict.fromkeys(left_out, PromptFault(f"batch {batch.get('id')} ended with no response to it."))
        self._close(record, spent)
        try:
            self._triage.give_up(faults)
        except FatalFault as fault:
            self.fault = fault
        if batch["status"] == "failed" and QUEUE_FULL in (errors := json.dumps(batch.get("errors"))):
            self._turned_away += [key for key in claims if key in self._driver.missing]
            if stated := re.search(r"Limit: (\d[\d,]*)", errors):
                self._most_tokens = TOKEN_MARGIN * int(stated[1].replace(",", ""))
        elif batch["status"] == "failed":
            self.fault = FatalFault(f"batch {batch.get('id')} failed: {errors[:400]}. Mend that, and run again.")
        elif any(key in self._driver.missing for key in claims):
            self.fault = self.fault or TransientFault(
                f"batch {batch.get('id')} is {batch['status']}, but lacks replies"
            )

    def _close(self, record: Record, spent: int) -> None:
        self._ledger.account(record.path.stem).close_at(spent)
        with suppress(FileNotFoundError):  # Another job that needed its replies has collected it too.
            record.path.rename(record.path.with_suffix(".done"))

    async def _download(self, file: str, fewest: int) -> list[dict[str, Any]]:
        """Returns the entries of a batch's result file, which must have at least `fewest`."""
        text = await self._text(partial(self._endpoint.client.files.with_raw_response.content, file))
        try:
            entries = [json.loads(line) for line in text.split("\n") if line.strip()]
        except ValueError:
            raise TransientFault("a batch's results are not JSON lines") from None
        if len(entries) < fewest or not all(isinstance(entry, dict) and "custom_id" in entry for entry in entries):
            raise TransientFault("a batch's results are incomplete")
        return entries

    async def _object(self, call: _Call, needed: str) -> dict[str, Any]:
        """Returns the response's JSON object, which must have the field `needed`."""
        text = await self._text(call)
        with suppress(ValueError):
            if isinstance(document := json.loads(text), dict) and document.get(needed) is not None:
                return document
        raise TransientFault(f"a response of the Batch API has no {needed}")

    async def _text(self, call: _Call) -> str:
        async def body() -> str:
            return str((await call()).text)

        response = await self._endpoint.response(body())
        raise_for(response)
        return response.text
