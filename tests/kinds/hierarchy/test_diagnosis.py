"""The review queue, the reminders and the judging of templates, with simulated models."""

import random
import re

import networkx as nx
import pandas as pd
import pyarrow as pa
from support.hierarchies import APPLIANCES, WORDING, ApplianceExpert, build, read, say, settings

from entailbench.kinds.hierarchy import section
from entailbench.kinds.hierarchy.build import hierarchy_of
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.curation import Curation
from entailbench.kinds.hierarchy.diagnosis import diagnose_clusters
from entailbench.kinds.hierarchy.paraphrases import judge_templates, proposal_prompt, trial_prompts
from entailbench.kinds.hierarchy.reminders import reminder_prompts
from entailbench.kinds.hierarchy.review_tables import queue_rows, review_sheet
from entailbench.kinds.hierarchy.votes import votes_of
from entailbench.kinds.hierarchy.wording import Wording
from entailbench.metrics.scores import ITEM_COLUMNS, score_replies
from entailbench.metrics.suite_metrics import SuiteMetrics
from entailbench.report.chapters import Chapter
from entailbench.report.explorer import Packed
from entailbench.report.figures import Figure
from entailbench.report.graphs import graph_pictures
from entailbench.report.templates import render
from entailbench.results import schemas, tables
from entailbench.results.spreadsheets import write_csv

WD, WDT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
TOP = 100


def scored(items, prompts, model, reply):
    """Scores `reply(model, prompt)` for each of the prompts, which are a frame with `item_id` and `prompt`."""
    texts = {prompt: reply(model, prompt) for prompt in set(prompts.prompt)}
    run = {"suite": "s", "part": "all", "model": model, "mode": "zero_shot", "repeat": 0, "status": "ok"}
    replies = tables.from_frame(schemas.REPLIES, prompts[["item_id"]].assign(text=prompts.prompt.map(texts), **run))
    return score_replies(pa.Table.from_pandas(items[ITEM_COLUMNS]), [replies]).to_pandas()


def review_csv(queues, folder):
    write_csv(folder / "review.csv", review_sheet(queues))
    return pd.read_csv(folder / "review.csv", encoding="utf-8-sig")


def presented(metrics, queues, items, scores):
    """Returns the kind's own section of the report."""
    queue = list(queue_rows("s", queues["s"], TOP))
    return section.present(SuiteMetrics("s", metrics.assign(flags=""), [], items, scores, {"queue": queue}))


def test_planted_edges_lead_the_review_queue(data, tmp_path):
    text = (data / "wikidata/music_genres.nt").read_text()
    true = nx.DiGraph(re.findall(rf"<(\S+)> <{WDT}P(?:279|31)> <(\S+)>", text))
    genres, rng = sorted(nx.ancestors(true, WD + "Q188451")), random.Random(0)
    planted, spoiled = set(), true.copy()
    while len(planted) < 10:
        a, b = rng.sample(genres, 2)
        if not nx.has_path(spoiled, a, b) and not nx.has_path(spoiled, b, a):
            planted.add((a, b))
            spoiled.add_edge(a, b)
    text += "".join(f"<{a}> <{WDT}P279> <{b}> .\n" for a, b in sorted(planted))
    items, _ = build(statements := read(text, "spoiled.nt", top="Q188451"), top="Q188451")
    truth = {item.prompt: nx.has_path(true, item.subject, item.object) for item in items.itertuples()}

    def reply(model, prompt):
        return say(model != "no" and truth[prompt] != (random.Random(model + prompt).random() < 0.1))

    scores = pd.concat([scored(items, items, model, reply) for model in ("one", "two", "no")])
    metrics, queues = diagnose_clusters({"s": items}, scores, [], {"s": TOP}, ["no"], {"s": Curation(statements)})
    queue = review_csv(queues, tmp_path)
    found = planted & set(zip(queue.subject[:20], queue.object[:20], strict=True))
    print(f"{len(found)} of 10 planted edges are in the top 20 of {len(queue)}")
    assert len(found) >= 9
    assert "one: yes" in queue.columns and "no: yes" not in queue.columns
    assert queue.disagreement_share.sum().round(2) == 1
    assert "<svg" in next(graph_pictures(presented(metrics, queues, items, scores).graph))


def test_a_reminder_never_states_a_fact_that_its_cluster_asks():
    statements = read(APPLIANCES.read_bytes())
    items, _ = build(statements, negatives="random")
    wording = Wording(hierarchy_of(statements, Settings(**settings()), 0), WORDING)
    votes = votes_of(items, scored(items, items, "m", lambda model, prompt: "I cannot say."))
    prompts = pd.DataFrame(reminder_prompts(wording, votes, 0)).merge(items, on="item_id", suffixes=("", "_before"))
    assert prompts.prompt.str.contains("is filed under").mean() > 0.9
    for item in prompts.itertuples():
        assert not re.search(f'"{item.subject}" is (not )?filed under "{item.object}"', item.prompt)


def test_the_queue_tells_a_wrong_model_from_a_wrong_graph_and_reminders_help_the_model(tmp_path):
    statements = read(APPLIANCES.read_text() + "=1+1 <b>,oven,\nquark,=1+1 <b>,\n")
    items, _ = build(statements, negatives="random", relation="kind_of")
    facts = {item.question: item for item in items.itertuples()}

    def reply(model, prompt):
        item = facts[re.search(r"Question:\n(.*)", prompt)[1]]
        unknown = item.subject == "stove" and model == "odd" and "stove is a kind" not in prompt
        doubted = "=1+1 <b>" in item.path[:-1]
        return say(item.gold[0] == "true" and not unknown and not doubted)

    wording = Wording(hierarchy_of(statements, Settings(**settings(relation="kind_of")), 0), WORDING)
    first_scores = {model: scored(items, items, model, reply) for model in ("good", "odd")}
    reminded = [
        scored(items, pd.DataFrame(reminder_prompts(wording, votes_of(items, own), 0)), model, reply)
        for model, own in first_scores.items()
    ]
    scores = pd.concat(first_scores.values())
    metrics, queues = diagnose_clusters({"s": items}, scores, reminded, {"s": TOP}, [], {"s": Curation(statements)})

    queue = review_csv(queues, tmp_path).set_index(["subject", "object"])
    first, stove = queue.iloc[0], queue.loc["stove", "cooking appliance"]
    assert (first.name, first.verdict) == (("'=1+1 <b>", "oven"), "every model disputes the graph")
    assert "quark is under oven" in first.follows and ("quark", "oven") not in queue.index
    assert (stove.verdict, stove.dissenters) == ("some models disagree", "odd")
    assert stove["odd: no"] == stove["good: yes"] == 4

    shown = presented(metrics, queues, items, scores)
    pictures = [Figure("", "", svg) for svg in graph_pictures(shown.graph)]
    chapter = Chapter("s", "s", tables=shown.tables, pictures=pictures)
    blank = dict.fromkeys(["script", "digest", "style", "notices", "origins", "example"], "")
    page = render("page.html", chapters=[chapter], explorer=Packed(), about={"suites": ["s"], "seed": 0}, **blank)
    assert "1 &lt;b&gt;" in page and "1 <b>" not in page

    whole = metrics.query("part == setting == answer_type == 'all' and scoring == 'strict'")
    cells = {(row.model, row.metric, row.slice): row for row in whole.itertuples()}
    before, after = (cells["odd", "consistent_agreement", name] for name in ("held_out", "held_out_with_facts"))
    gain = cells["odd", "gain", "held_out"]
    assert 0 < before.n == after.n < cells["odd", "inconsistent", "all"].n
    assert gain.value > 0 and round(gain.value - (after.value - before.value), 9) == 0
    assert cells["good", "gain", "held_out"].value == 0


def test_a_proposed_template_is_used_only_if_every_judge_treats_it_like_the_built_in_ones():
    keys = {"top": "home appliance", "proposers": "lax", "judges": ["lax", "strict"]}
    expert, statements, suite = ApplianceExpert(), read(APPLIANCES.read_bytes()), Settings(**settings(**keys))
    hierarchy = hierarchy_of(statements, suite, 0)
    proposal = expert.reply("lax", proposal_prompt(hierarchy, WORDING, 0)["prompt"])
    trials = list(trial_prompts(hierarchy, WORDING, 0, [proposal]))
    replies = [
        [trial | {"model": judge, "status": "ok", "text": expert.reply(judge, trial["prompt"])} for trial in trials]
        for judge in suite.judges
    ]
    verdicts = judge_templates(replies, suite.agreement)
    assert [row["accepted_by"] for row in verdicts] == [["lax", "strict"], [], ["lax"]]
    assert [row["kept"] for row in verdicts] == [True, False, False]
    items, _ = build(statements, verdicts, **keys)
    assert set(items[items.turn == 0].question.str[:9]) == {"Is every "}
    assert not items.question.str.contains("dearer|pass for|a oven").any()
    assert len(expert.pairs_asked) == 8
    assert expert.pairs_asked.isdisjoint(map(frozenset, zip(items.subject, items.object, strict=True)))
