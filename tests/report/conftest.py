import shutil
import zlib

import pytest
from support.projects import ROOT, Project, baseline, kinship
from support.server import ChatServer, completion

MARKUP = "</script><img src=x onerror=alert(1)> \\input{x} 5% $&_ =cmd"


def respond(body):
    """Depends on the whole conversation, and is now and then cut off or unreadable."""
    messages = [message["content"] for message in body["messages"]]
    number = zlib.crc32(repr(messages).encode())
    label = ("YES", "NO")[number % 2]
    if "CONFIDENCE" not in messages[-1]:
        text = f"<think>Hmm.</think>FINAL_ANSWER: {label}"
    else:
        answer = f"person, woman, {MARKUP}" if "<the names" in messages[-1] else label
        text = f"ANSWER: {answer}\nCONFIDENCE: 0.{number % 89}\nREASONING_STEPS: {number % 5}\n\n{MARKUP}"
    finish, tokens = "stop" if number % 13 or body["model"] != "cut" else "length", sum(map(len, messages)) // 3
    reply = completion(text if number % 11 else "I wonder.", finish, tokens)
    return reply | {"usage": reply["usage"] | {"total_tokens": tokens + 7}}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """One whole run of all three kinds, which the tests of the report and of the exports share."""
    folder = tmp_path_factory.mktemp("run")
    shutil.copytree(ROOT / "resources/prompts", folder / "resources/prompts")  # As `init` does.
    quoted = MARKUP.replace("=cmd", "").strip()
    (folder / "=t_1 #.csv").write_text((ROOT / "resources/appliances.csv").read_text() + f"{quoted},oven,\n")
    suites = {
        "kin": kinship(sample=24, noise=0.3, license="cc0-1.0", credit=MARKUP),
        "tax": {"kind": "hierarchy", "source": "=t_1 #.csv", "top": "cooking appliance"},
        "chaos.1": {
            "kind": "rules",
            "source": str(ROOT / "resources/chaos"),
            "sample": 90,
            "settings": "open_book",
            "mirrors": False,
        },
    }
    with ChatServer() as server:
        server.respond = respond
        models = {
            "m": server.entry(modes=["zero_shot", "cot"]),
            "cut": server.entry(model="cut"),
            "few": server.entry(limit=30),
        }
        project = Project(folder, suites=suites, models=models | {"yes": baseline("always_true")}, seed=3)
        project.output, project.server, project.markup = (
            project.run("all", "export", PYTHONHASHSEED="123"),
            server,
            MARKUP,
        )
        yield project
