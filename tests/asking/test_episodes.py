"""A system prompt, a loop of tool calls and a Python function, through the one driver."""

import json
import re
import sys
from dataclasses import replace

import pytest
from support.batch_server import BatchApi
from support.projects import ROOT, Project
from support.server import completion
from support.shards import Part

from entailbench.asking.plan import plan_run
from entailbench.asking.providers import function
from entailbench.asking.registry import provider_of
from entailbench.core.errors import UserError
from entailbench.tasks import registry
from entailbench.tasks.label import BinaryTask

pytestmark = pytest.mark.usefixtures("short_waits")
TOOL = {"type": "function", "function": {"name": "double", "parameters": {"type": "object"}}}


class Doubling(BinaryTask):
    most_turns = 4

    def tools(self, item):
        return [TOOL]

    def use_tool(self, item, name, arguments):
        return f"{name}: {2 * json.loads(arguments)['n']}"


@pytest.fixture
def with_tools(tmp_path, monkeypatch):
    monkeypatch.setitem(registry._BUILT_IN, "doubling", Doubling())
    part = Part(tmp_path, 2)
    part.items = [replace(item, answer_type="doubling") for item in part.items]
    return part


def call(number):
    return {"id": f"c{number}", "type": "function", "function": {"name": "double", "arguments": f'{{"n": {number}}}'}}


def agent(body):
    """Calls the tool twice in its first turn and once in its second, and then repeats the results."""
    results = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    if len(results) == 3:
        return completion(" ".join(results), prompt_tokens=10)
    calls = [call(3)] if results else [call(1), call(2)]
    return completion("<think>hm</think>", "tool_calls", prompt_tokens=10, tool_calls=calls)


@pytest.mark.parametrize("way", [{}, {"stream": False}, {"batch": True}])
def test_tools_are_called_until_the_answer_and_no_turn_is_paid_twice(server, with_tools, way):
    server.respond = agent
    if "batch" in way:
        BatchApi(server).outcome = lambda body: server.requests.append(body) or (200, agent(body))
    for _ in range(2):
        replies = with_tools.ask(server.entry(price={"input": 1e6, "output": 0}, **way))
        assert list(replies.text) == ["double: 2 double: 4 double: 6"] * 2
        assert (list(replies.completion_tokens), list(replies.cost_usd)) == ([21, 21], [30, 30])
        assert json.loads(replies.tool_calls[0]) == [call(1), call(2), call(3)]
    assert len(server.requests) == 6 and server.requests[-1]["tools"] == [TOOL]
    assert server.requests[-1]["messages"][1:3] == [
        {"role": "assistant", "content": None, "tool_calls": [call(1), call(2)]},
        {"role": "tool", "tool_call_id": "c1", "content": "double: 2"},
    ]


def test_a_loop_resumes_at_the_turn_that_failed_and_plan_counts_its_longest(server, with_tools, tmp_path):
    def planned():
        table = plan_run([provider_of("m", entry)], lambda _: [("s", with_tools.items)], tmp_path / "store", None)
        return re.search(r"^m +\d+ +(\d+) +0 +0 +(\d+)", table, re.M).groups()

    entry = server.entry(retries=0)
    assert planned() == ("0", "8")
    server.respond = lambda body: (500, "") if len(body["messages"]) > 4 else agent(body)
    assert list(with_tools.ask(entry).status) == ["failed"] * 2 and planned() == ("4", "4")
    server.respond, server.requests = agent, []
    assert list(with_tools.ask(entry).status) == ["ok"] * 2 and len(server.requests) == 2 and planned() == ("6", "0")


def test_a_model_that_never_stops_calling_is_cut_off(server, with_tools):
    server.respond = lambda body: completion(None, "tool_calls", tool_calls=[call(1)])
    assert list(with_tools.ask(server.entry()).status) == ["truncated"] * 2 and len(server.requests) == 8


@pytest.mark.parametrize("thinking", ["hm</think>", "<|channel>thought\nhm<channel|>", "[THINK]hm[/THINK]", ""])
def test_the_system_prompt_opens_every_turn_and_earlier_thinking_is_left_out(server, tmp_path, thinking):
    (tmp_path / "system.md").write_text("Be brief.\n")
    server.respond = lambda body: completion(f"{thinking}So.")
    Part(tmp_path, 2, turns=2).ask(server.entry(system=str(tmp_path / "system.md")))
    said = [(message["role"], message["content"]) for message in server.requests[-1]["messages"]]
    assert said == [("system", "Be brief."), ("user", "prompt 0"), ("assistant", "So."), ("user", "prompt 1")]


def test_a_system_prompt_is_known_by_its_text(server, tmp_path):
    calls = []
    for name, content in [("a", b"One\ntwo"), ("b", "One\rtwo\r\n".encode("utf-16")), ("a", b"Three")]:
        (tmp_path / name).write_bytes(content)
        Part(tmp_path, 2).ask(server.entry(system=str(tmp_path / name)))
        calls.append(len(server.requests))
    Part(tmp_path, 2).ask(server.entry())
    assert [*calls, len(server.requests)] == [2, 2, 4, 6]


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Writes my_agent.py, and asks it as a new job would."""

    def ask(code, part=3, **keys):
        (tmp_path / "my_agent.py").write_text(code)
        function._caller_of.cache_clear()
        sys.modules.pop("my_agent", None)
        part = part if isinstance(part, Part) else Part(tmp_path, part)
        return part.ask({"provider": "python", "model": "my_agent:answer", **keys})

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return ask


@pytest.mark.parametrize(
    "code",
    [
        "def answer(messages): return messages.pop()['content']",
        "async def answer(messages, tools): return messages[0]['content']",
        "def answer(messages, temperature=0): return {'content': messages[0]['content'] + temperature * '!'}",
        "import sqlite3\ndb = sqlite3.connect(':memory:')\n"
        "async def answer(messages): return db.execute('select ?', [messages[0]['content']]).fetchone()[0]",
        "import asyncio\ndef answer(messages): return asyncio.run(asyncio.sleep(0, messages[0]['content']))",
        "import sqlite3\ndb = sqlite3.connect(':memory:')\n"
        "def answer(messages): return db.execute('select ?', [messages[0]['content']]).fetchone()[0]",
    ],
)
def test_a_function_may_be_written_in_many_ways(ask, code):
    assert list(ask(code).text) == ["prompt 0", "prompt 1", "prompt 2"]


@pytest.mark.parametrize("fault", ["1 / 0", "None", "''", "time.sleep(60)", "sys.exit()"])
def test_a_function_is_retried_like_any_model(ask, fault):
    code = (
        f"import sys, time\ncalls = []\ndef answer(m):\n calls.append(m)\n return {fault} if len(calls) == 2 else 'a'"
    )
    assert list(ask(code, timeout_seconds=1).text) == ["a"] * 3 and len(sys.modules["my_agent"].calls) == 4


@pytest.mark.parametrize(("prefix", "sleep"), [("", "time.sleep"), ("async ", "await asyncio.sleep")])
def test_a_function_is_limited_like_any_model(ask, prefix, sleep):
    code = f"""import asyncio, time
inside = []
{prefix}def answer(messages):
    inside.append(1)
    {sleep}(0.1)
    count = len(inside)
    inside.pop()
    return str(count)"""
    assert max(ask(code, 13, concurrency=4).text) == "4" and max(ask(code, 5, revision=2).text) == "1"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import not_installed", "could not be loaded.*not_installed"),
        ("def other(messages): ...", "could not be loaded.*answer"),
        ("def answer(messages): return True", "must return a text"),
        ("def answer(messages): raise KeyError('shelf')", "raised KeyError"),
        ("def answer(messages): return {'answer': 'TRUE'}", "dict with `content`, not {'answer"),
    ],
)
def test_a_broken_function_stops_with_the_cause(ask, code, message):
    with pytest.raises(UserError, match=message):
        ask(code, 20)


def test_a_key_in_a_functions_error_reaches_no_table_store_or_log(ask, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("MY_API_KEY", "sk-0123456789")
    code = """import os
def answer(messages):
    if messages[0]["content"] == "prompt 1":
        raise OSError("no luck with ?key=" + os.environ["MY_API_KEY"])
    return "a"
"""
    written = ask(code).to_csv() + "".join(path.read_text() for path in tmp_path.glob("store/**/*.jsonl"))
    assert "OSError" in written and "no luck with ?key=[key]" in caplog.text and "sk-0" not in written + caplog.text


def test_a_module_that_is_imported_in_a_roundabout_way_must_be_listed(ask, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/retrieval.py").write_text("TEXT = 'a'")
    code = "import sys; sys.path.append('lib')\ndef answer(messages): return __import__('retrieval').TEXT"
    with pytest.raises(UserError, match=r"imports lib/retrieval\.py.*`files`"):
        ask(code)
    del sys.modules["retrieval"]
    assert list(ask(code, files="lib").text) == ["a"] * 3


def test_a_function_can_call_tools(ask, with_tools):
    code = f"def answer(said, tools): return said[-1]['content'] if said[1:] else {{'tool_calls': [{call(4)}]}}"
    assert list(ask(code, with_tools).text) == ["double: 8"] * 2
    with pytest.raises(UserError, match="must take `messages` and `tools`"):
        ask("def answer(messages): return 'a'", with_tools)


@pytest.mark.parametrize("edited", ["my_agent.py", "app/__init__.py", "app/guards.py", "app/rules.py", "kb/a/b.txt"])
def test_an_edit_to_anything_that_the_function_rests_on_changes_its_identity(tmp_path, monkeypatch, edited):
    def identity():
        return function.Function(provider="python", model="my_agent:answer", files="kb").identity()

    monkeypatch.chdir(tmp_path)
    files = {"my_agent.py": "import json\ndef answer(m):\n from app import guards"}
    files["app/guards.py"] = "from . import rules"
    for name in ("my_agent.py", "app/__init__.py", "app/guards.py", "app/rules.py", "app/unused.py", "kb/a/b.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(files.get(name, ""))
    before = identity()
    (tmp_path / "app/unused.py").write_text("#")
    assert identity() == before
    (tmp_path / edited).write_text(files.get(edited, "") + "\n#")
    assert identity() != before


def test_an_assistant_is_never_judged_on_its_old_replies(tmp_path):
    code = 'def answer(messages): return "YES" if "Leave" in open("articles/leave.txt").read() else "NO"'
    agent = {"provider": "python", "model": "my_agent:answer", "files": "articles", "system": "support.md"}
    (tmp_path / "my_agent.py").write_text(code)
    (tmp_path / "support.md").write_text("You are a support assistant.")
    (tmp_path / "articles").mkdir()
    (tmp_path / "articles/leave.txt").write_text("Leave needs approval.")
    suite = {"kind": "rules", "source": str(ROOT / "resources/leave.yaml"), "sample": 12, "settings": "open_book"}
    project = Project(tmp_path, suites={"s": suite}, models={"agent": agent})
    project.run("results/metrics.parquet")
    assert {tuple(answer) for answer in project.table("scores").answer} == {("true",)}
    (tmp_path / "articles/leave.txt").write_text("Zebras are not covered.")
    assert "`files` changed" in project.run("results/metrics.parquet", fails=True)
    project.run("results/metrics.parquet", "--config", "ask_again=true")
    assert {tuple(answer) for answer in project.table("scores").answer} == {("false",)}
