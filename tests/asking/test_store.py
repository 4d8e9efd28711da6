import pytest
from support.shards import Part

from entailbench.asking.store import Store
from entailbench.core.errors import UserError
from entailbench.core.reply import Reply

MODEL = {"model": "org/m", "params": {"a": 1}}


def filled(folder, count=3):
    with Store(folder, MODEL) as store:
        replies = {store.key(i): Reply("ok", f"line\n{i} é", prompt_tokens=i) for i in range(count)}
        for key, reply in replies.items():
            store.add(key, reply)
    return store, replies


def test_a_reply_is_readable_by_others_as_soon_as_it_is_added(tmp_path):
    with Store(tmp_path, MODEL) as store:
        store.add(store.key("p"), Reply("ok", "x"))
        assert Store(tmp_path, MODEL).find([store.key("p"), store.key("q")]) == {store.key("p"): Reply("ok", "x")}


def test_other_parameters_are_another_request(tmp_path):
    filled(tmp_path)
    other = Store(tmp_path, MODEL | {"params": {"a": 2}})
    assert other.find([other.key(0)]) == {}


def test_a_crash_at_any_byte_loses_only_the_torn_line(tmp_path):
    store, replies = filled(tmp_path)
    (lines,), (index,) = store.folder.glob("*.jsonl"), store.folder.glob("*.index")
    content, records = lines.read_bytes(), index.read_bytes()
    for cut in range(len(content) + 1):
        lines.write_bytes(content[:cut])
        whole = max(content[: cut + 1].count(b"\n") - 1, 0)
        for kept in (records, records[: cut % len(records)], b"\0" * len(records)):
            index.write_bytes(kept)
            assert store.find(replies) == dict(list(replies.items())[:whole])


def test_a_newer_format_is_refused(tmp_path):
    store, replies = filled(tmp_path)
    (store.folder / "later.jsonl").write_text('{"format": 99}\n')
    with pytest.raises(UserError, match="Upgrade"):
        store.find(replies)


def test_a_store_in_format_1_still_answers(tmp_path):
    """If this fails, users would pay again for their stored replies. Migrate; do not change the values here."""
    folder = tmp_path / "store/replies/m-61926f12c551c6f9"
    folder.mkdir(parents=True)
    key = "01ae00b201549055551267bdf650f2a1a5a46ef4df9a51c2819b0869333ad44e"
    (folder / "1.jsonl").write_text(f'{{"format": 1, "key": "{key}", "status": "ok", "text": "kept"}}\n')
    entry = {"provider": "openai", "model": "m", "base_url": "http://127.0.0.1:9/v1", "params": {"max_tokens": 5}}
    assert list(Part(tmp_path, 1).ask(entry, budget=0).text) == ["kept"]
