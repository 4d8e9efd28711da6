import json

import pytest
from support.shards import Part

from entailbench.core.errors import UserError

ZERO, ONE = ({"item_id": f"s/all/{n}", "text": f"reply {n}"} for n in range(2))


def imported(folder, *lines, encoding="utf-8", **settings):
    source = folder / "replies.jsonl"
    source.write_text("\r\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines), encoding)
    return Part(folder, 2).ask({"provider": "imported", "source": str(source), **settings})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_reach_their_items_in_any_order(tmp_path, encoding):
    lines = [ONE | {"prompt": "prompt 1", "note": 1}, "", {"item_id": "other/all/7", "text": ""}, ZERO]
    assert list(imported(tmp_path, *lines, encoding=encoding).text) == ["reply 0", "reply 1"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([ZERO], "no reply to 1 of 2 requests, such as s/all/1"),
        ([ZERO, ONE, ONE], "line 3 is a second reply"),
        ([ZERO, ONE | {"item_id": "s/all/9"}], "line 2: there is no item s/all/9"),
        ([ZERO, ONE | {"prompt": "an older one"}], "line 2 answers another prompt"),
        ([ZERO, ONE | {"mode": "cot"}], "Set `modes`"),
        ([ZERO, ONE | {"text": None}], "line 2: text"),
        ([ZERO, '{"item_id": "s/all/1", "te'], "line 2 is not JSON"),
    ],
)
def test_a_doubtful_file_is_an_error(tmp_path, lines, message):
    with pytest.raises(UserError, match=message):
        imported(tmp_path, *lines)


def test_a_missing_reply_can_be_scored_as_wrong(tmp_path):
    assert list(imported(tmp_path, ZERO, missing="wrong").status) == ["ok", "missing"]
