"""Tests of one whole Snakemake run, which they share because it is slow.

They compare it with the Python API, and check what would run again after a change. They open its report in Chromium,
its tables in LaTeX, and its exports in Inspect and lm-eval.
"""

import csv
import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from support.browser import choose, first_detail, opened
from support.builds import Build
from support.programs import named_by, program
from support.projects import KINSHIP, ROOT, Project, assert_same_items, jobs_in

import entailbench
from entailbench.core.files import PACKAGE
from entailbench.kinds.ontology.config import Settings
from entailbench.report import explorer
from entailbench.results import tables
from entailbench.results.parts import write_part
from entailbench.steps.report import load_item_frame, load_texts


@pytest.mark.parametrize("suite", ["kin", "tax", "chaos.1"])
def test_the_python_api_gives_the_workflows_items_and_scores(run, suite):
    items = {item.item_id: item for item in assert_same_items(run, suite)}
    replies = entailbench.load_replies(run.folder, suite=suite, model="m")[["item_id", "mode", "text"]]
    scored = replies.merge(run.table("scores").query("model == 'm'"))
    assert len(scored) == 2 * len(items) and scored.score.nunique() > 1
    for row in scored.itertuples():
        assert entailbench.score(items[row.item_id], row.text)[:2] == (row.score, row.status)


def test_editing_the_parser_the_statistics_or_the_report_runs_no_reasoning_again(run, tmp_path):
    edited = shutil.copytree(PACKAGE, tmp_path / "checkout/src/entailbench")
    for name in ("resources", "workflow", "config"):
        (tmp_path / "checkout" / name).symlink_to(ROOT / name)

    def jobs_after_editing(*names):
        for name in names:
            (edited / name).write_text((edited / name).read_text() + "# An edit.\n")
        return set(jobs_in(run.run("--dry-run", PYTHONPATH=str(edited.parent))))

    reasoning = {"read", "learn", "reason", "gather", "audit_rules", "sample", "certify", "select"}
    reasoning |= {"build_clusters", "build_questions"}
    jobs = jobs_after_editing("answers/parse.py", "answers/members.py", "metrics/intervals.py", "report/page.py")
    assert jobs >= {"score", "aggregate", "report"} and not jobs & reasoning
    assert jobs_after_editing("logic/datalog/engine.py") >= reasoning - {"read", "build_clusters", "build_questions"}


def test_one_process_with_another_hash_seed_builds_the_same_tables(run, tmp_path, hermit):
    suite, folder = Settings(**run.config["suites"]["kin"]), run.folder / "results/suites/kin/1hop"
    built = Build(hermit, suite, name="kin", seed=run.config["seed"])
    assert built.entailments.equals(tables.read_frame(folder / "entailments.parquet"))
    write_part(tmp_path / "items.parquet", "kin", built.part)
    for name in ("items.parquet", "prompts.parquet"):
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes()


def test_a_larger_sample_keeps_the_items_and_the_entailments_and_another_seed_does_not(run, hermit):
    def prompts(seed):
        part = Build(hermit, Settings(**larger), name="kin", seed=seed).part
        return {(item.item_id, item.prompt, item.cot_prompt) for item in part.items}

    folder, larger = run.folder / "results/suites/kin/1hop", run.config["suites"]["kin"] | {"sample": 36}
    small = {
        tuple(row.values()) for row in tables.read(folder / "prompts.parquet", ["item_id", "prompt", "cot_prompt"])
    }
    assert small < prompts(run.config["seed"]) and len(small & prompts(seed=1)) < len(small) / 2
    changed = Project(run.folder, **run.config | {"suites": run.config["suites"] | {"kin": larger}})
    assert set(jobs_in(changed.run("items", "--dry-run"))) == {
        "sample",
        "certify",
        "select",
        "verbalize",
        "items",
        "audit",
        "export_suite",
    }


def test_the_page_opens_with_findings_and_a_leaderboard_on_shared_items(run):
    with opened(run.folder / "results/report.html") as page:
        assert page.locator("h2").all_inner_texts()[:3] == ["Findings", "Leaderboard", "kin"]
        assert "not shown to beat the best shortcut" in page.inner_text("#findings")
        shared = run.metric("m", suite="kin", mode="zero_shot", slice="shared")
        whole, common = page.locator("#leaderboard table").all()[:2]
        assert "few" not in whole.inner_text() and "That leaves out few" in page.inner_text("#findings")
        cells = common.locator("td.drawn").all_inner_texts()
        assert len(cells) >= 5 and all(f"n={shared.n}" in cell and "†" in cell for cell in cells) and shared.n <= 30
        assert any(cell.startswith(f"{shared.value:.1%}") for cell in cells)
        text = page.text_content("main")
        titles = ["Accuracy against depth", "Natural against formal against abstract", "Reliability", "Build funnel"]
        titles += [
            "Inconsistent clusters",
            "Disputed subgraphs",
            "Where m is inconsistent",
            "Differences between modes",
        ]
        assert [title for title in [*titles, "The change under noise", "Tokens and cost"] if title not in text] == []
        assert hashlib.sha256(KINSHIP.read_bytes()).hexdigest() in page.text_content("#provenance")
        assert page.locator("mark").count() and not page.locator("#sampled").count()


@pytest.mark.parametrize("width", [360, 1280])
def test_nothing_is_wider_than_the_screen(run, width):
    with opened(run.folder / "results/report.html", width) as page:
        first_detail(page)
        page.evaluate("document.querySelectorAll('.fold').forEach((fold) => (fold.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator("#leaderboard .scroll").evaluate_all(
            "all => all.every(e => e.scrollWidth <= e.clientWidth)"
        )


def test_the_explorer_filters_and_shows_the_exact_texts(run):
    scores = run.table("scores")
    own = scores.query("suite == 'kin' and model == 'm' and mode == 'cot'")
    with opened(run.folder / "results/report.html") as page:
        assert choose(page) == len(scores)
        assert choose(page, suite="kin", model="m (cot)") == len(own)
        right = set(own.item_id[own.score == 1])
        assert (
            choose(page, outcome="right on its clean twin only")
            == (own.clean_id.isin(right) & (own.score < 1)).sum()
            > 0
        )
        assert choose(page, outcome="no answer: unreadable") == (own.status == "unreadable").sum() > 0
        wanted = own.query("evidence == 'entailed' and score == 0 and status == 'ok'")
        assert choose(page, slice="evidence=entailed", outcome="wrong") == len(wanted) > 0
        shown = first_detail(page)
        assert not page.locator("img").count()
    item, prompts, replies = (
        run.table(name).query("item_id == @shown['id'][0]", engine="python", local_dict={"shown": shown})
        for name in ("suites/kin/1hop/items", "suites/kin/1hop/prompts", "replies/m/kin/1hop-0")
    )
    assert (
        shown["prompt"] == prompts.cot_prompt.tolist()
        and shown["reply"] == replies.text[replies["mode"] == "cot"].tolist()
    )
    assert (shown["gold"], shown["proof"]) == (["\n".join(item.gold.iloc[0])], ["\n".join(item.proof.iloc[0])])
    assert run.markup in shown["reply"][0]


def test_the_page_says_what_is_measured_and_links_its_example(run):
    with opened(run.folder / "results/report.html") as page:
        assert "language models" in page.inner_text(".lead") and "ontology" in page.inner_text(".cards .card")
        assert page.inner_text("#findings").count("contradicts itself in") == 3
        question = page.text_content("#example .question")
        assert "Hop" not in page.text_content("#suite-tax dl") and "1 hop" in page.text_content("#suite-kin dl")
        everything = page.inner_text("#count")
        page.click("#example a")
        page.wait_for_selector(f"#count:not(:text-is('{everything}'))")
        assert question in first_detail(page)["prompt"][0]


def test_the_answer_comes_first_and_a_link_unfolds_the_rest(run):
    with opened(run.folder / "results/report.html") as page:
        assert all(page.locator(part).first.bounding_box()["y"] < 900 for part in (".cards li", "#example .question"))
        assert page.locator("#explorer").bounding_box()["y"] < 6 * 900
        assert not page.locator("#suite-kin table").first.is_visible()
        page.click("nav a:text-is('kin')")
        page.locator("#suite-kin table").first.wait_for()
        text = page.inner_text("#suite-kin")
        assert all(word in text for word in ("Gold", "root", "Family", "Matthews", "expected calibration", "partial"))
        assert "even if every reply is right" in page.inner_text("#findings")
        assert re.search(r"n=\d+ in \d+ groups?", page.inner_text("#leaderboard"))


def test_every_conflict_is_listed_and_can_be_filtered(run):
    conflicts = run.table("kinds/rules/conflicts").query("model == 'cut'")
    contradicting = conflicts.query("kind == 'contradiction'").item_ids.explode()
    with opened(run.folder / "results/report.html") as page:
        dialogues = page.locator("[id='suite-chaos.1'] .dialogue", has=page.locator("a[href*='model=cut&']"))
        assert dialogues.count() == len(conflicts) > 0
        page.click("nav a:text-is('chaos.1')")
        page.click("[id='suite-chaos.1'] a[href*='model=cut&outcome=contradicts']")
        page.wait_for_selector(f"#count:text-matches(' of {contradicting.nunique()}$')")
        assert first_detail(page)["id"][0] in set(contradicting)


def test_every_link_to_the_explorer_finds_replies(run):
    with opened(run.folder / "results/report.html") as page:
        links = set(page.locator("a[href^='#search=']").evaluate_all("all => all.map(a => a.getAttribute('href'))"))
        assert page.locator("td pre a").count() and len(links) > 30
        follow = "link => new Promise(done => { addEventListener('hashchange', done, {once: true}); location = link })"
        for link in sorted(links):
            page.evaluate(follow, link)
            assert 0 < choose(page) < 500, link


def test_an_abstract_item_shows_no_real_name_and_an_unproved_one_no_depth(run):
    with opened(run.folder / "results/report.html") as page:
        choose(page, suite="kin", setting="abstract", also="evidence=entailed")
        first_detail(page)
        shown = page.inner_text("#replies [open]")
        assert ", depth " in shown and "Individual" in page.inner_text("#replies .why") and "kinship#" not in shown
        choose(page, also="evidence=undetermined")
        first_detail(page)
        assert "(undetermined)" in page.inner_text("#replies [open]")


def test_the_address_restores_combined_filters_and_the_open_reply(run):
    wanted = run.table("scores").query(
        "suite == 'kin' and model == 'cut' and setting == 'formal' and evidence == 'entailed'"
    )
    with opened(run.folder / "results/report.html") as page:
        assert choose(page, suite="kin", model="cut", setting="formal", slice="evidence=entailed") == len(wanted) > 0
        shown = first_detail(page)["id"]
        page.reload()
        page.wait_for_selector("#replies .id")
        assert choose(page) == len(wanted) and page.locator("#replies .id").all_text_contents() == shown
        assert choose(page, suite="tax") == 0 and "not here" in page.inner_text("#setting option:checked")


def test_the_last_page_keeps_the_keyboards_focus(run):
    with opened(run.folder / "results/report.html") as page:
        total = choose(page, suite="kin", model="cut")
        page.focus("#next")
        for _ in range(total // 25 + 2):
            page.keyboard.press("Enter")
        assert page.inner_text("#count").endswith(f"to {total} of {total}")
        assert page.evaluate("document.activeElement.id") == "next"


def test_a_link_takes_the_focus_to_the_explorer_and_back_returns_to_the_link(run):
    with opened(run.folder / "results/report.html") as page:
        page.click("nav a:text-is('tax')")
        page.wait_for_selector("#suite-tax summary:focus")
        link = page.locator("#suite-tax td a").first
        for _ in range(2):  # The second time, the page that is left has a view of the explorer as its address.
            link.focus()
            top = link.bounding_box()["y"]
            page.keyboard.press("Enter")
            assert 0 < page.wait_for_selector("#explorer h2:focus").bounding_box()["y"] < 450
            page.go_back()
            page.wait_for_selector("#suite-tax td a:focus")
            assert link.bounding_box()["y"] == pytest.approx(top, abs=2)
            choose(page, suite="kin")


def test_each_chapter_explains_its_own_tags(run):
    with opened(run.folder / "results/report.html") as page:
        notes = {
            name: " ".join(page.locator(f"[id='suite-{name}'] h3:text-matches('by tag$') + p").all_text_contents())
            for name in ("kin", "chaos.1")
        }
    assert "D assertion" in notes["kin"] and "One rule" not in notes["kin"]
    assert "One rule: a valid inference" in notes["chaos.1"] and "axiom" not in notes["chaos.1"]


BROKEN_WORDS = """cells => cells.flatMap((cell) => {
    const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), range = new Range(), broken = [];
    while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(/\\b[a-z]{2,20}\\b/gi)) {
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
})"""


def test_on_paper_all_is_unfolded_marks_show_and_tables_fit_with_whole_words(run):
    with opened(run.folder / "results/report.html") as page:
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 718, "height": 900})  # A4, less Chromium's margins.
        assert page.locator("details:not([open])").count() == page.locator("#replies details").count()
        assert page.locator("th, td").evaluate_all(BROKEN_WORDS) == []
        mark = page.locator(".dialogue mark").last
        assert mark.is_visible() and mark.evaluate("mark => getComputedStyle(mark).outlineStyle") == "solid"
        assert "in conflict" in mark.locator("..").inner_text()
        assert (
            page.locator("table").evaluate_all("all => Math.max(...all.map(e => e.getBoundingClientRect().right))")
            <= 718
        )
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert not page.locator(".chapter[open], td details[open]").count()


def test_the_explorer_shows_a_turn_with_those_before_it(run):
    items = run.table("suites/chaos.1/all/items").merge(run.table("suites/chaos.1/all/prompts"))
    third = items[(items.turn == 2) & ~items.question.duplicated(keep=False)].iloc[0]
    with opened(run.folder / "results/report.html") as page:
        choose(page, suite="chaos.1", model="m")
        page.fill("#search", third.question[-150:].upper())
        shown = first_detail(page)
    assert (
        shown["prompt"] == items.prompt[items.dialogue_id == third.dialogue_id][:3].tolist()
        and len(shown["reply"]) == 3
    )


def test_the_explorer_samples_what_does_not_fit(run):
    results = run.folder / "results"
    items = {"kin": [results / "suites/kin/1hop/items.parquet"], "tax": [results / "suites/tax/all/items.parquet"]}
    texts = load_texts(items, results / "scores.parquet", sorted(results.glob("replies/*/*/*.parquet")))
    given = ({name: load_item_frame(paths) for name, paths in items.items()}, run.table("scores"), texts, ["yes"])
    whole = explorer.pack(*given, 10**8)
    some = explorer.pack(*given, whole.size // 2)
    assert whole.size // 4 < some.size <= whole.size // 2 and 0 < some.replies < whole.replies
    assert some.of_replies == len(run.table("scores")) and some == explorer.pack(*given, whole.size // 2)


def test_tables_and_figures_are_files_in_which_text_stays_text(run):
    folder = run.folder / "results"
    overview = pd.read_csv(folder / "tables/kin/overview.csv").set_index("model")
    due = run.metric("few", suite="kin")
    assert overview.loc["few", ["accuracy", "accuracy low", "accuracy n"]].tolist() == pytest.approx(
        [due.value, due.low, due.n]
    )
    tests = pd.read_csv(folder / "tables/kin/differences-between-modes.csv")
    assert tests["first's accuracy"].item() - tests["second's accuracy"].item() == pytest.approx(
        tests.difference.item()
    )
    for path in [*folder.glob("tables/*/*.csv"), folder / "review.csv", folder / "audit.csv"]:
        cells = [cell for row in csv.reader(path.read_text("utf-8-sig").splitlines()) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]
    assert "'=t_1 #.csv" in (folder / "tables/all/sources.csv").read_text()
    figures = sorted(folder.glob("figures/*/*.svg"))
    assert len(figures) > 10 and {ElementTree.parse(path).getroot().tag[-3:] for path in figures} == {"svg"}
    assert "<img" not in (folder / "report.html").read_text() + (folder / "export/kin/README.md").read_text().replace(
        "\\<", ""
    )


def test_a_request_that_several_items_share_is_paid_for_once(run):
    replies = run.table("replies/cut/tax/all-0")
    distinct = replies.merge(run.table("suites/tax/all/prompts")).drop_duplicates("prompt")
    totals = pd.read_csv(run.folder / "results/tables/tax/tokens-and-cost.csv").set_index("model")
    assert totals.loc["cut", "prompt tokens"] == distinct.prompt_tokens.sum() < replies.prompt_tokens.sum()


def test_every_table_compiles_in_latex(run, tmp_path):
    body = "".join(rf"\input{{{path}}}\clearpage" for path in sorted(run.folder.glob("results/tables/*/*.tex")))
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text(start + body + r"\end{document}")
    done = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert r"\textbackslash{}input\{x\} 5\% \$\&\_" in (run.folder / "results/tables/all/suites.tex").read_text()


def test_the_bundled_sources_pass_the_audit_of_gold_and_names(run):
    audit = run.table("audit").query("check in ['wrong_gold', 'colliding_names', 'leaked_names']")
    assert set(audit.suite) == set(run.config["suites"]) and "warning" not in set(audit.status)


def harness(run, tmp_path, *words):
    """From an environment that has no entailbench, with no network but the test's own server."""
    folder = Path(named_by("ENTAILBENCH_HARNESSES")) / "bin"
    offline = dict.fromkeys(["HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"], "1") | {"HF_HOME": str(tmp_path / "hf")}
    environment = os.environ | offline | {"LOCAL_BASE_URL": run.server.url, "LOCAL_API_KEY": "none"}
    done = subprocess.run(
        [folder / words[0], *words[1:]], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.mark.slow
def test_datasets_loads_each_export_with_its_card(run, tmp_path):
    code = """import datasets, huggingface_hub, importlib.util, json, sys
assert not importlib.util.find_spec("entailbench")
for folder in sys.argv[1:]:
    items, card = datasets.load_dataset(folder, split="test"), huggingface_hub.DatasetCard.load(folder + "/README.md")
    assert items.to_list() == [json.loads(line) for line in open(folder + "/data/test.jsonl")]
    print(len(items), card.data.license)"""
    found = harness(
        run, tmp_path, "python", "-c", code, *(run.folder / "results/export" / name for name in run.config["suites"])
    )
    assert found.splitlines() == [
        f"{run.metric('yes', suite=name).n} {suite.get('license', 'unknown')}"
        for name, suite in run.config["suites"].items()
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "model", "mode"), [("kin", "cut", "zero_shot"), ("tax", "m", "zero_shot"), ("chaos.1", "m", "cot")]
)
def test_inspect_gives_our_accuracy(run, tmp_path, suite, model, mode):
    task = os.path.relpath(run.folder / "results/export" / suite / "inspect_task.py", tmp_path)
    name = f"openai-api/local/{run.config['models'][model]['model']}"
    harness(run, tmp_path, "inspect", "eval", task, "--model", name, "-T", f"mode={mode}", "--log-format", "json")
    (log,) = (json.loads(path.read_text()) for path in tmp_path.glob("logs/*.json"))
    assert log["status"] == "success", log.get("error")
    accuracy = log["results"]["scores"][0]["metrics"]["accuracy"]["value"]
    assert 0 < accuracy == pytest.approx(run.metric(model, suite=suite, mode=mode).value, abs=1e-9)


@pytest.mark.slow
def test_inspect_scores_a_sample_that_a_limit_cut_off_as_wrong(run, tmp_path):
    task = os.path.relpath(run.folder / "results/export/chaos.1/inspect_task.py", tmp_path)
    options = ["--model", "openai-api/local/stand-in", "--token-limit", "1", "--log-format", "json"]
    harness(run, tmp_path, "inspect", "eval", task, *options)
    (log,) = (json.loads(path.read_text()) for path in tmp_path.glob("logs/*.json"))
    assert log["status"] == "success", log.get("error")
    assert all(sample["limit"] for sample in log["samples"])
    assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == 0


@pytest.mark.slow
def test_lm_eval_gives_our_accuracy(run, tmp_path):
    tasks = {
        "entailbench_kin": run.metric("m", suite="kin", mode="zero_shot"),
        "entailbench_kin_cot": run.metric("m", suite="kin", mode="cot"),
        "entailbench_tax": run.metric("m", suite="tax", mode="zero_shot"),
        "entailbench_chaos_1": run.metric("m", suite="chaos.1", mode="zero_shot", slice="single_turn"),
    }
    options = ["--include_path", run.folder / "results/export", "--tasks", ",".join(tasks), "--apply_chat_template"]
    options += ["--model", "local-chat-completions", "--output_path", "out"]
    harness(
        run, tmp_path, "lm_eval", *options, "--model_args", f"model=stand-in,base_url={run.server.url}/chat/completions"
    )
    (found,) = (json.loads(path.read_text()) for path in tmp_path.glob("out/*/results*.json"))
    assert {
        name: (found["results"][name]["accuracy,none"], found["n-samples"][name]["effective"]) for name in tasks
    } == {name: (pytest.approx(ours.value, abs=1e-9), ours.n) for name, ours in tasks.items()}


@pytest.mark.slow
def test_the_cards_own_commands_run(run, tmp_path):
    folder = shutil.copytree(run.folder / "results/export/tax", tmp_path / "tax")
    commands = re.search(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.S)[1]
    commands = commands.replace("http://127.0.0.1:8000/v1", run.server.url).replace("MODEL", "stand-in")
    before, path = len(run.server.requests), Path(named_by("ENTAILBENCH_HARNESSES")) / "bin"
    harness(run, folder, shutil.which("bash"), "-ec", f'PATH="{path}:$PATH"\n{commands}')
    asked = run.server.requests[before:]
    assert sum(body.get("max_tokens") == 4096 for body in asked) == len(asked) / 2 > 0
