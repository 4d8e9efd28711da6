"""Whole runs with simulated models."""

import random
import re

import networkx as nx
import pandas as pd
from support.hierarchies import APPLIANCES, settings
from support.projects import Project, baseline
from support.server import completion

WD, WDT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"


def say(yes):
    return completion(f"ANSWER: {'YES' if yes else 'NO'}\nCONFIDENCE: 0.9")


def queue_of(project):
    return pd.read_csv(project.folder / "results/review.csv", encoding="utf-8-sig")


def test_planted_edges_lead_the_review_queue(data, server, tmp_path):
    text = (data / "wikidata/music_genres.nt").read_text()
    true = nx.DiGraph(re.findall(rf"<(\S+)> <{WDT}P(?:279|31)> <(\S+)>", text))
    genres, rng = sorted(nx.ancestors(true, WD + "Q188451")), random.Random(0)
    planted, spoiled = set(), true.copy()
    while len(planted) < 10:
        a, b = rng.sample(genres, 2)
        if not nx.has_path(spoiled, a, b) and not nx.has_path(spoiled, b, a):
            planted.add((a, b))
            spoiled.add_edge(a, b)
    (tmp_path / "spoiled.nt").write_text(text + "".join(f"<{a}> <{WDT}P279> <{b}> .\n" for a, b in sorted(planted)))
    models = {name: server.entry(model=name, concurrency=32) for name in ("one", "two")}
    suite = settings(source="spoiled.nt", top="Q188451")
    project = Project(tmp_path, suites={"music": suite}, models=models | {"no": baseline("always_false")})
    project.run("items")
    items = project.table("suites/music/all/items").merge(project.table("suites/music/all/prompts"))
    truth = {item.prompt: nx.has_path(true, item.subject, item.object) for item in items.itertuples()}

    def respond(body):
        prompt = body["messages"][0]["content"]
        return say(truth[prompt] != (random.Random(body["model"] + prompt).random() < 0.1))

    server.respond = respond
    project.run()
    queue = queue_of(project)
    found = planted & set(zip(queue.subject[:20], queue.object[:20], strict=True))
    print(f"{len(found)} of 10 planted edges are in the top 20 of {len(queue)}")
    assert len(found) >= 9
    assert "no: yes" not in queue.columns
    assert queue.disagreement_share.sum().round(2) == 1
    assert "<svg" in (tmp_path / "results/report.html").read_text()


def test_the_queue_tells_a_wrong_model_from_a_wrong_graph_and_facts_mend_a_model(server, tmp_path):
    rows = APPLIANCES.read_text() + "=1+1 <b>,oven,\nquark,=1+1 <b>,\n"
    (tmp_path / "t.csv").write_text(rows)
    models = {name: server.entry(model=name) for name in ("good", "odd")}
    project = Project(tmp_path, suites={"s": settings(source="t.csv", with_facts=True)}, models=models)
    project.run("items")
    facts = {item.question: item for item in project.table("suites/s/all/items").itertuples()}

    def respond(body):
        prompt = body["messages"][0]["content"]
        item = facts[re.search(r"Question:\n(.*)", prompt)[1]]
        unknown = item.subject == "stove" and body["model"] == "odd" and "stove is a kind" not in prompt
        doubted = "=1+1 <b>" in item.path[:-1]
        return say(item.gold[0] == "true" and not unknown and not doubted)

    server.respond = respond
    project.run()
    queue = queue_of(project).set_index(["subject", "object"])
    first, deduced = queue.iloc[0], queue.loc["quark", "oven"]
    assert (first.name, first.verdict) == (("'=1+1 <b>", "oven"), "every model disputes the graph")
    assert deduced.blame == "'=1+1 <b> > oven" and deduced["rank"] > 1
    stove = queue.loc["stove", "cooking appliance"]
    assert (stove.verdict, stove.dissenters, stove["odd: no"], stove["good: yes"]) == (
        "some models disagree",
        "odd",
        4,
        4,
    )
    page = (tmp_path / "results/report.html").read_text()
    assert "1 &lt;b&gt;" in page and "1 <b>" not in page
    before, after = (
        project.metric("odd", "consistent_agreement", slice=s) for s in ("held_out", "held_out_with_facts")
    )
    gain = project.metric("odd", "gain", slice="held_out")
    assert 0 < before.n == after.n < project.metric("odd", "inconsistent").n
    assert gain.value > 0 and round(gain.value - (after.value - before.value), 9) == 0
    assert project.metric("good", "gain", slice="held_out").value == 0


def test_a_proposed_template_is_used_only_if_every_judge_treats_it_alike(server, tmp_path):
    table = pd.read_csv(APPLIANCES)
    graph = nx.DiGraph(zip(table.child, table.parent, strict=True))
    names = "|".join(sorted(graph, key=len, reverse=True))
    judged = set()

    def respond(body):
        prompt = body["messages"][0]["content"]
        if "{X}" in prompt:
            return completion("1. Is every {X} a {Y}?\n2. Is {X} dearer than {Y}?\n3. Could {X} pass for {Y}?")
        question = re.search(r"Question:\n(.*)", prompt)[1]
        pair = re.findall(names, question)
        judged.add(frozenset(pair))
        unsure = "dearer" in question or ("pass for" in question and body["model"] == "strict")
        return say(unsure or nx.has_path(graph, *pair))

    server.respond = respond
    suite = settings(top="home appliance", proposers="lax", judges=["lax", "strict"])
    project = Project(
        tmp_path, suites={"s": suite}, models={name: server.entry(model=name) for name in ("lax", "strict")}
    )
    assert "built-in wording" in project.run("plan")
    assert server.requests == []
    project.run("items")
    verdicts = project.table("suites/s/templates")
    assert [(list(row.accepted_by), row.kept) for row in verdicts.itertuples()] == [
        (["lax", "strict"], True),
        ([], False),
        (["lax"], False),
    ]
    items = project.table("suites/s/all/items")
    assert set(items[items.turn == 0].question.str[:9]) == {"Is every "}
    assert not items.question.str.contains("dearer|pass for|a oven").any()
    assert len(judged) == 8 and judged.isdisjoint(map(frozenset, zip(items.subject, items.object, strict=True)))
