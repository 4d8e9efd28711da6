import subprocess
import sys
import time

import psutil
import pytest
from support import server as stand_in
from support.agents import SHOP
from support.gguf_model import convert
from support.hub import smol_folder
from support.policies import suite
from support.programs import named_by
from support.projects import ROOT, Project, kinship
from support.shards import Part

import entailbench
from entailbench.core import tokens
from entailbench.core.errors import UserError
from entailbench.tasks.registry import score_episode

COMMAND = f"true && {sys.executable} {stand_in.__file__} {{port}}; true"  # The server is a grandchild.


def entry(command=COMMAND, **more):
    return {"provider": "openai", "model": "m", "serve": command, **more}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_server_is_started_only_when_needed_and_is_stopped(tmp_path):
    part, output = Part(tmp_path, 5), tmp_path / "server.log"
    assert set(part.ask(entry()).status) == {"ok"}
    assert not is_running(int(output.read_text()))
    output.unlink()
    assert len(part.ask(entry())) == 5
    assert not output.exists()


def test_a_key_that_the_server_prints_is_not_logged(tmp_path, monkeypatch):
    monkeypatch.setenv("MINE", "sk-0123456789")
    Part(tmp_path, 1).ask(entry(f"echo key=$MINE; {COMMAND}", api_key_env="MINE"))
    assert (tmp_path / "server.log").read_text().startswith("key=[key]\n")


def test_the_server_ends_when_its_job_is_killed(tmp_path):
    script = f"""import time, pathlib, entailbench.asking.providers.openai.serve as s
with s.served("m", {COMMAND!r}, 60, pathlib.Path("out")): print(flush=True); time.sleep(60)"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        pid = int((tmp_path / "out").read_text())
        assert is_running(pid)
        job.kill()
    deadline = time.monotonic() + 30
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(pid)


@pytest.mark.parametrize(
    ("command", "message"), [("exit 3 # {port}", "ended with code 3"), ("sleep 60 # {port}", "serve_seconds")]
)
def test_a_server_that_does_not_start_is_an_error(tmp_path, command, message):
    with pytest.raises(UserError, match=message):
        Part(tmp_path, 1).ask(entry(command, serve_seconds=1))


@pytest.mark.slow
def test_a_run_on_llama_cpp_completes(tmp_path):
    program = named_by("ENTAILBENCH_LLAMA_SERVER")
    convert(smol_folder(), tmp_path / "smol.gguf")
    grammar = 'root ::= "ANSWER: " ("TRUE" | "FALSE") "\\nCONFIDENCE: 0." [0-9]'
    models = {
        name: entry(
            f"{program} --model smol.gguf --host 127.0.0.1 --port {{port}} --ctx-size {window} -np 1 -t 1",
            params={"max_tokens": 40, "temperature": 0, "grammar": grammar},
            concurrency=1,  # With more, the order of arrival decides what the cache holds.
        )
        for name, window in (("roomy", 4096), ("cramped", 512))
    }
    models["unstreamed"] = models["roomy"] | {"stream": False, "revision": "2"}
    project = Project(tmp_path, suites={"kin": kinship(sample=2, open_share=0)}, models=models)
    project.run()
    assert (project.metric("roomy", "coverage").value, project.metric("roomy").n) == (1, 6)
    assert project.metric("cramped", "too_long").value == 1
    columns = ["item_id", "status", "text", "prompt_tokens", "completion_tokens", "served_model"]
    streamed, whole = (project.table(f"replies/{name}/kin/1hop-0")[columns] for name in ("roomy", "unstreamed"))
    assert streamed.equals(whole) and streamed.notna().all().all()
    assert project.metric("roomy").value == project.metric("unstreamed").value
    asked = project.table("replies/roomy/kin/1hop-0").merge(project.table("suites/kin/1hop/prompts"))
    for row in asked.itertuples():
        assert 0.75 < tokens.estimate(row.prompt) / row.prompt_tokens < 1.25
        assert row.prompt_tokens <= tokens.upper_bound(row.prompt)


@pytest.mark.slow
def test_llama_cpp_completes_inquiries_with_a_tool_calling_template(tmp_path):
    convert(smol_folder(), tmp_path / "smol.gguf")
    command = f"{named_by('ENTAILBENCH_LLAMA_SERVER')} --model {tmp_path}/smol.gguf --host 127.0.0.1 --port {{port}}"
    command += f" --ctx-size 4096 -np 1 -t 1 --chat-template-file {ROOT}/tests/support/tool_template.jinja"
    part, params = Part(tmp_path, 0), {"max_tokens": 60, "temperature": 0}
    keys = {"kind": "rules", "source": suite(SHOP).source, "settings": "open_book", "families": "inquiry", "sample": 2}
    part.items = entailbench.prepare(keys).items()
    replies = part.ask(entry(command, params=params, concurrency=1))
    for item, reply in zip(part.items, replies.itertuples(), strict=True):
        assert reply.status in ("ok", "truncated") and reply.prompt_tokens > 1000  # So there were several turns.
        assert score_episode(item, "ANSWER: NO", "ok", reply.tool_calls).looked_up == ["days"]
