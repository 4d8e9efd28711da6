"""Asks through OpenAI's Batch API. A batch is on record before it is submitted, so it is never submitted twice."""

import asyncio
import io
import json
import math
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from aiohttp import FormData

from entailbench.asking import costs
from entailbench.asking.ledger import Ledger, nanodollars
from entailbench.asking.providers.openai.batch_records import FORMAT_VERSION, Record
from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.connection import Connection
from entailbench.asking.providers.openai.responses import (
    FatalFault,
    PromptFault,
    Response,
    TransientFault,
    raise_for,
    read_response,
)
from entailbench.asking.providers.openai.triage import Triage
from entailbench.core import tokens
from entailbench.core.progress import log
from entailbench.core.reply import Request

MOST_REQUESTS, MOST_BYTES = 50_000, 190_000_000
FIRST_POLL, LONGEST_POLL = 0.5, 60.0
SEARCHES = 6  # How often to search for a batch that may exist, before creating it again.
ENDED = ("completed", "failed", "expired", "cancelled")
QUEUE_FULL, TOKEN_MARGIN = "token_limit_exceeded", 0.8  # The margin is for the error of the estimate.
PATH = "/v1/chat/completions"


def _upload_form(content: bytes) -> FormData:
    form = FormData({"purpose": "batch"})
    form.add_field("file", io.BytesIO(content), filename="requests.jsonl", content_type="application/jsonl")
    return form


class Batches:
    def __init__(self, connection: Connection, model: OpenAI, ledger: Ledger, folder: Path, triage: Triage) -> None:
        self._connection, self._model, self._ledger, self._triage = connection, model, ledger, triage
        self._folder = folder / "batches"
        self.fault: Exception | None = None
        self._most_tokens = self._tokens = TOKEN_MARGIN * (model.batch_tokens or math.inf)
        self._turned_away: list[str] = []  # The keys of the requests whose batch found the provider's queue full.
        self._lone_refusals = 0

    async def ask(self) -> None:
        """Submits as many requests as the budget and the queue have room for, collects their replies, and repeats."""
        waiting = list(self._triage.missing.values())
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
            again = [self._triage.missing[key] for key in self._turned_away]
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
        upload = await self._connection.retry(lambda: self._call("/files", "id", _upload_form(content)))
        record = Record(self._folder / f"batch-{uuid.uuid4().hex}.open")
        claims = {key: claim for key, claim, _ in lines}
        if not self._ledger.account(record.path.stem).claim(sum(claims.values())):
            return None
        record.note(format=FORMAT_VERSION, file=upload["id"], claims=claims)
        await self._create_once(record)
        return record

    async def _create_once(self, record: Record) -> None:
        async def attempt() -> str:
            # An earlier attempt may have created the batch though its response was lost, and the list may lag.
            for search in range(SEARCHES if record.known.get("attempted") else 0):
                await asyncio.sleep(FIRST_POLL * (2**search - 1))
                if found := await self._find_by_input_file(record.known["file"]):
                    return found
            record.note(attempted=True)
            body = {"input_file_id": record.known["file"], "endpoint": PATH, "completion_window": "24h"}
            try:
                return str((await self._call("/batches", "id", body))["id"])
            except FatalFault:
                self._close(record, 0)
                raise

        if "batch" not in record.known:
            record.note(batch=await self._connection.retry(attempt))
            log.info("Submitted batch %s, with %d requests", record.known["batch"], len(record.known["claims"]))

    async def _find_by_input_file(self, file: str) -> str | None:
        after = ""
        while True:
            page = await self._call(f"/batches?limit=100{after}", "data")
            for batch in page["data"]:
                if batch.get("input_file_id") == file:
                    return str(batch["id"])
            if not (page.get("has_more") and page["data"]):
                return None
            after = "&after=" + quote(page["data"][-1]["id"], safe="")

    async def _poll_until_ended(self, record: Record) -> dict[str, Any]:
        pause, shown, name = FIRST_POLL, None, record.known["batch"]
        while True:
            self._ledger.account(record.path.stem).touch()
            batch = await self._connection.retry(lambda: self._call(f"/batches/{quote(name, safe='')}", "status"))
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
            for entry in await self._connection.retry(partial(self._download, batch[field], fewest)):
                key, response = entry.get("custom_id"), entry.get("response")
                if not response or (claim := claims.pop(key, None)) is None:
                    continue
                assumed_cost = claim if response["status_code"] == 200 else 0  # Used if the real cost is unknown.
                try:
                    reply = read_response(Response(response["status_code"], json.dumps(response.get("body"))))
                except (TransientFault, PromptFault, FatalFault) as fault:
                    if isinstance(fault, FatalFault):
                        self.fault = fault
                    elif key in self._triage.missing:
                        faults[key] = fault
                    spent += assumed_cost
                    continue
                self._triage.keep(str(key), reply)
                cost = costs.reply_cost(self._model.price, reply)
                spent += assumed_cost if cost is None else nanodollars(cost)
        if batch["status"] == "completed":  # No later batch would do better for what this one left out.
            left_out = [key for key in claims if key in self._triage.missing]
            faults |= dict.fromkeys(left_out, PromptFault(f"batch {batch.get('id')} ended with no response to it."))
        self._close(record, spent)
        try:
            self._triage.give_up(faults)
        except FatalFault as fault:
            self.fault = fault
        if batch["status"] == "failed" and QUEUE_FULL in (errors := json.dumps(batch.get("errors"))):
            self._turned_away += [key for key in claims if key in self._triage.missing]
            if stated := re.search(r"Limit: (\d[\d,]*)", errors):
                self._most_tokens = TOKEN_MARGIN * int(stated[1].replace(",", ""))
        elif batch["status"] == "failed":
            self.fault = FatalFault(f"batch {batch.get('id')} failed: {errors[:400]}. Mend that, and run again.")
        elif any(key in self._triage.missing for key in claims):
            self.fault = self.fault or TransientFault(
                f"batch {batch.get('id')} is {batch['status']}, but lacks replies"
            )

    def _close(self, record: Record, spent: int) -> None:
        self._ledger.account(record.path.stem).close_at(spent)
        with suppress(FileNotFoundError):  # Another job that needed its replies has collected it too.
            record.path.rename(record.path.with_suffix(".done"))

    async def _download(self, file: str, fewest: int) -> list[dict[str, Any]]:
        """Returns the entries of a batch's result file, which must have at least `fewest`."""
        response = await self._connection.send(f"/files/{quote(file, safe='')}/content")
        raise_for(response)
        try:
            entries = [json.loads(line) for line in response.text.split("\n") if line.strip()]
        except ValueError:
            raise TransientFault("a batch's results are not JSON lines") from None
        if len(entries) < fewest or not all(isinstance(entry, dict) and "custom_id" in entry for entry in entries):
            raise TransientFault("a batch's results are incomplete")
        return entries

    async def _call(self, path: str, needed: str, body: object = None) -> dict[str, Any]:
        """Calls the API, and returns the response's JSON object, which must have the field `needed`."""
        response = await self._connection.send(path, body)
        raise_for(response)
        with suppress(ValueError):
            if isinstance(document := json.loads(response.text), dict) and document.get(needed) is not None:
                return document
        raise TransientFault(f"the response to {path} has no {needed}")
