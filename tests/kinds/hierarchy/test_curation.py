"""An owner finds wrong edges, records verdicts, mends the source and compares the runs."""

import re
import shutil

import networkx as nx
import pandas as pd
import pytest
from support.commands import entailbench as command
from support.hierarchies import APPLIANCES, say, settings
from support.in_process import InProcess
from support.projects import Project
from support.server import completion

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.curation import Curation
from entailbench.kinds.hierarchy.decisions import read_decisions
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.sources.files import SourceFile

TRUE_TREE = nx.DiGraph(pd.read_csv(APPLIANCES)[["child", "parent"]].to_numpy().tolist())
NAMES = "|".join(sorted(TRUE_TREE, key=len, reverse=True))
MISFILED = {"stove,cooking appliance": "stove,cold storage appliance", "steam mop,floor cleaner": "steam mop,oven"}


def expert(body):
    """Knows the true tree, and so never contradicts itself."""
    question = re.search(r"Question:\n(.*)", body["messages"][0]["content"])[1]
    pair = re.findall(NAMES, question)
    return completion(say(nx.has_path(TRUE_TREE, *(pair[::-1] if " include " in question else pair))))


def project_with(faults, folder, server, runner=InProcess, **keys):
    text = APPLIANCES.read_text()
    for right in faults:
        text = text.replace(f"\n{right}", f"\n{MISFILED[right]}")
    server.respond = expert
    suites = {"shop": settings(source="tree.csv", decisions="decisions.csv", **keys)}
    project = runner(folder, suites=suites, models={"m": server.entry()})
    (folder / "tree.csv").write_text(text)
    return project


def review(project):
    return pd.read_csv(project.folder / "results/review.csv", encoding="utf-8-sig", keep_default_na=False)


def test_from_wrong_edges_to_their_repair(tmp_path, server):
    (tmp_path / "decisions.csv").write_text("")
    project = project_with(MISFILED, tmp_path, server, negatives="random").run()
    queue = review(project).set_index(["subject", "object"])
    assert sorted(queue.index) == [("steam mop", "oven"), ("stove", "cold storage appliance")]
    stove = queue.loc["stove", "cold storage appliance"]
    assert "gas stove is under cold storage appliance" in stove.follows
    assert (stove.place, stove["m: no"], stove["m: yes"]) == ("tree.csv, row 10", 4, 0)
    assert stove.better_parent in ("cooking appliance", "kitchen appliance")
    assert queue.disagreement_share.sum() == pytest.approx(1)
    strict, paper = (project.metric("m", "inconsistent", scoring=name).value for name in ("strict", "paper"))
    assert strict == 0 < paper

    shutil.copytree(tmp_path / "results", tmp_path / "before")
    typed = "Child;Parent;Decision;Note\r\nSteam Mop;oven;keep;=it gets hot\r\nstove;cold storage appliance;wrong;\r\n"
    (tmp_path / "decisions.csv").write_bytes(typed.encode("utf-16"))
    assert review(project.run())[["subject", "decision"]].to_numpy().tolist() == [["stove", "wrong"]]

    project_with(["steam mop,floor cleaner"], tmp_path, server)
    (tmp_path / "tree.csv").write_text((tmp_path / "tree.csv").read_text() + "percolator,freezer,\n")
    assert review(project.run()).subject.tolist() == ["percolator"]
    assert project.table("kinds/hierarchy/decisions").state.tolist() == ["accepted", "not in the source"]
    assert (tmp_path / "decisions.csv").read_bytes() == typed.encode("utf-16")
    output = " ".join(command("compare", "before", "results", cwd=tmp_path).split())
    assert "New: 1 percolator is under freezer" in output
    assert "Resolved by a change to the source: 1 stove is under cold storage appliance" in output
    assert "Resolved, as you accepted the source's answer: 1 steam mop is under oven" in output


def test_rows_copied_from_the_review_queue_are_decisions():
    text = "suite,subject,object,subject_label,verdict,decision,note\n"
    text += "a,'-1,2,x,some models disagree,accept,\na,3,2,y,scattered errors,,\nb,4,2,z,scattered errors,wrong,\n"
    assert [one[:3] for one in read_decisions([SourceFile("d.csv", text.encode())], "a")] == [("-1", "2", "accepted")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("child,parent,verdict\na,b,no\n", "row 2 has the decision `no`. Write `accept`"),
        ("a,b,accept\n", "no header row"),
        ("child,parent,decision\na,b,keep\nA,b,wrong\n", "row 3 contradicts d.csv, row 2"),
    ],
)
def test_a_doubtful_decision_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        source = Statements({("a", "b", "subclass")}, {"a": "a", "b": "b"})
        Curation(source, read_decisions([SourceFile("d.csv", text.encode())], "s"))


@pytest.mark.slow
def test_the_workflow_follows_decisions_keeps_what_was_typed_and_links_to_the_replies(tmp_path, server):
    from support.browser import opened

    project = project_with(MISFILED, tmp_path, server, Project, negatives="near")
    project.run()
    with opened(tmp_path / "results/report.html") as page:
        assert "stove is under cold storage appliance" in page.inner_text("#findings")
        page.click("#findings h3 a")
        page.click("text=m: 0 yes, 4 no")
        page.wait_for_selector("#count:has-text('1 to 4 of 4')")
    typed = (tmp_path / "results/review.csv").read_text(encoding="utf-8") + "my own words\n"
    (tmp_path / "results/review.csv").write_text(typed, encoding="utf-8")
    (tmp_path / "decisions.csv").write_text("child,parent,decision\nsteam mop,oven,accept\n")
    calls = len(server.requests)
    assert "is kept as results/review.edited-" in project.run()
    assert [path.read_text(encoding="utf-8") for path in tmp_path.glob("results/review.edited-*")] == [typed]
    assert "steam mop" not in set(review(project).subject) and len(server.requests) == calls
