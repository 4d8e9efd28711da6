"""The range that `plan` gives narrows with the replies so far, and holds the real cost."""

import random
from dataclasses import replace

import pytest
from support.shards import Part

from entailbench.asking.estimates import Estimate
from entailbench.asking.provider import Prompt
from entailbench.asking.registry import provider_of
from entailbench.core.reply import Reply, Request

ENTRY = {"provider": "openai", "model": "m", "base_url": "http://127.0.0.1:9", "params": {"max_tokens": 64_000}}
MODEL = provider_of("m", ENTRY | {"price": {"input": 1, "output": 10}})
TEXT = "word " * 20


def estimate_of(items, lengths, answered):
    estimate = Estimate(MODEL)
    for number, (item, length) in enumerate(zip(items, lengths, strict=True)):
        if number < answered:
            estimate.add_stored(Prompt(item), Request("", ({"content": TEXT},)), Reply("ok", "a", None, 30, length))
        else:
            estimate.add_missing(Prompt(item), TEXT, 0)
    return estimate.dollars()


def test_a_pilot_of_30_groups_gives_a_narrow_range_that_holds_the_cost(tmp_path):
    items = [replace(item, group_id=str(at // 4)) for at, item in enumerate(Part(tmp_path, 600).items)]
    held, widths = 0, []
    for seed in range(100):
        rng = random.Random(seed)
        lengths = [size for _ in range(150) for size in [round(rng.lognormvariate(7, 1))] * 4]
        dollars = estimate_of(items, lengths, 120)
        held += dollars.low <= sum(30 + 10 * length for length in lengths[120:]) / 1e6 <= dollars.high
        widths.append(dollars.high / dollars.most)
    assert held >= 97 and sorted(widths)[50] < 0.1


def test_nothing_narrows_the_range_of_a_part_that_has_no_reply(tmp_path):
    items = Part(tmp_path, 100).items
    unseen = [replace(item, item_id="s/level9/a") if at >= 50 else item for at, item in enumerate(items)]
    for own, answered in ((items, 0), (unseen, 50)):
        dollars = estimate_of(own, [100] * 100, answered)
        assert dollars.low < dollars.likely < dollars.high == dollars.most
    assert estimate_of(items, [100] * 100, 50).likely == pytest.approx(50 * (30 + 1000) / 1e6, rel=0.01)
