"""In Chromium, the report of a run with prices, failures, a model that stopped, and two taxonomies."""

import re
import zlib
from contextlib import chdir
from unittest.mock import patch

import pytest
from support.browser import choose, first_detail, opened
from support.in_process import call, tables_in
from support.projects import ROOT, Project, baseline
from support.server import ChatServer, completion

from entailbench.report import explorer
from entailbench.steps.report import report

TAXONOMY = {"kind": "hierarchy", "source": str(ROOT / "resources/appliances.csv"), "property": "used for"}
PRICE = {"input": 1000, "output": 0}
TOKENS = 100


def respond(body):
    """Denies every use, says yes to most of the rest, and states no confidence."""
    prompt = body["messages"][0]["content"]
    number = zlib.crc32(prompt.encode())
    if body["model"] == "broke":
        return 402, {"error": "no credit"}
    if body["model"] == "flaky" and number % 41 == 0:
        return 422, {"error": "cannot process"}
    return completion("ANSWER: NO" if "used for" in prompt or number % 9 == 0 else "ANSWER: YES", prompt_tokens=TOKENS)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    suites = {
        "home": TAXONOMY | {"top": "home appliance", "own_values": "add", "with_facts": True, "label_only": True},
        "kitchen": TAXONOMY | {"top": "kitchen appliance", "own_values": "add"},
    }
    with ChatServer() as server:
        server.respond = respond
        models = {
            "m": server.entry(model="m", price=PRICE, detect_cuts=False),
            "flaky": server.entry(model="flaky", suites="kitchen", detect_cuts=False),
            "broke": server.entry(model="broke", suites="kitchen"),
            "oracle": baseline("oracle"),
        }
        project = Project(tmp_path_factory.mktemp("hard"), suites=suites, models=models)
        project.run(fails=True)
        project.paid = {body["messages"][0]["content"] for body in server.requests if body["model"] == "m"}
    return project


@pytest.fixture
def page(project):
    with opened(project.folder / "results/report.html") as page:
        yield page


def row_of(page, title, name, chapter):
    table = page.locator(f"#{chapter} h3:text-is('{title}') ~ .scroll").first
    cells = table.locator("tr", has=page.locator(f"th:text-is('{name}')")).locator("th, td").all_text_contents()
    return dict(zip(table.locator("thead th").all_text_contents(), cells, strict=True))


def test_the_first_screen_names_the_model_that_stopped_and_gives_it_no_figure(page):
    notice = page.locator("main > .caution", has_text="broke")
    assert "HTTP 402" in notice.inner_text() and notice.bounding_box()["y"] < 450
    assert "broke" not in page.inner_text("#leaderboard")


def test_failed_replies_are_counted_and_can_be_listed(project, page):
    scores = project.table("scores").query("model == 'flaky'")
    assert choose(page, model="flaky", outcome="no answer: failed") == (scores.status == "failed").sum() > 0
    assert row_of(page, "Overview", "flaky", "suite-kitchen")["failed"].startswith(
        f"{(scores.status == 'failed').mean():.1%}"
    )


def test_the_costs_add_up_to_what_the_server_was_asked(project, page):
    asked, again = (row_of(page, "Tokens and cost", name, "suite-home")["cost"] for name in ("m", "m, for with_facts"))
    prompts = project.table("suites/home/all/prompts").prompt
    again_prompts = {prompt for prompt in project.paid if "Take these facts as given" in prompt}
    each = TOKENS * PRICE["input"] / 1e6
    assert (asked, again) == (f"${prompts.nunique() * each:,.4f}", f"${len(again_prompts) * each:,.4f}")
    assert again_prompts and all(prompt.endswith("Reply YES or NO.") for prompt in [*again_prompts, *prompts])


def test_a_model_with_no_confidence_has_no_calibration(page):
    assert row_of(page, "Overview", "m", "suite-kitchen")["calibration"] == "\u2013"


def test_the_heat_map_has_every_model_and_domain_and_a_key_with_one_scale(project, page):
    heat_map = page.locator("[aria-label='Inconsistent clusters']")
    texts = heat_map.locator("text").all_text_contents()
    assert {"m", "flaky", "home", "kitchen", "0%", "100%"} <= set(texts)
    assert any(
        text.startswith(f"{project.metric('m', 'inconsistent', suite='home', scoring='strict').value:.1%}")
        for text in texts
    )


def test_the_review_queue_names_the_property_and_pins_no_column_on_a_phone(project):
    with opened(project.folder / "results/report.html", 390) as page:
        page.click("nav a:text-is('home')")
        queue = page.locator("#suite-home h3:text-is('Review queue') ~ .scroll").first
        assert ", used for: " in queue.inner_text() and " has " not in queue.inner_text()
        verdict = queue.locator("tbody tr").first.locator("td").nth(3)
        verdict.evaluate("cell => cell.scrollIntoView({block: 'center', inline: 'start'})")
        is_on_top = (
            "e => { const b = e.getBoundingClientRect(); return document.elementFromPoint(b.x + 5, b.y + 5) == e }"
        )
        assert verdict.evaluate(is_on_top)


def test_the_review_queue_says_where_verdicts_go_and_shows_every_column(page):
    page.click("nav a:text-is('kitchen')")
    title = page.locator("#suite-kitchen h3:text-is('Review queue')")
    assert "Record your verdicts in the decisions file" in title.locator("+ p").inner_text()
    queue = title.locator("~ .scroll").first
    assert re.match(r"appliances.csv, row \d+", queue.locator("td:nth-child(2)", has_text="row").first.inner_text())
    assert queue.evaluate("box => box.scrollWidth <= box.clientWidth")


def report_again(project, folder, suite_names, **other_inputs):
    results = project.folder / "results"
    suites = {
        name: {
            "config": project.config["suites"][name],
            "sources": [],
            "items": [f"results/suites/{name}/all/items.parquet"],
        }
        for name in suite_names
    }
    inputs = tables_in(results, "metrics", "scores", "comparisons", "audit", "shortcuts") | other_inputs
    inputs["replies"] = sorted(results.glob("replies/*/*/*.parquet"))
    outputs = {name: folder / name for name in ("summary", "findings", "record", "tables", "figures")}
    with chdir(project.folder):
        given = {"suites": suites, "models": project.config["models"], "baselines": ["oracle"], "seed": 0}
        call(report, inputs, outputs | {"page": folder / "report.html"}, **given)
    return folder / "report.html"


def test_a_shared_link_means_the_same_in_a_report_with_other_models_and_suites(project, tmp_path):
    links = {}
    with opened(project.folder / "results/report.html") as page:
        for model in ("flaky", "m", "oracle"):
            choose(page, suite="kitchen", model=model)
            item_id = first_detail(page)["id"][0]
            links[model] = (item_id, page.evaluate("location.hash").replace(f"model={model}&", ""))
        chapter = page.get_attribute("nav a:text-is('kitchen')", "href")
    without_flaky = {name: tmp_path / f"{name}.parquet" for name in ("scores", "metrics")}
    for name, path in without_flaky.items():
        project.table(name).query("model != 'flaky'").to_parquet(path)
    other = report_again(project, tmp_path, ["kitchen"], **without_flaky)
    with opened(other) as later:
        for model in ("m", "oracle"):
            item_id, link = links[model]
            later.evaluate("link => (location.hash = link)", link)
            later.wait_for_selector(f"#replies [open] > summary:focus small:text-matches('^{model} ')")
            assert later.inner_text("#replies [open] .id") == item_id
        later.evaluate("link => (location.hash = link)", links["flaky"][1])
        assert "flaky" in later.wait_for_selector("#missing").inner_text()
        assert not later.locator("#replies [open]").count()
        assert later.text_content(f"{chapter} h2") == "kitchen"


def test_a_sampled_explorer_says_so_and_keeps_what_the_page_links_to(project, tmp_path):
    total = len(project.table("scores"))
    with patch.object(explorer, "MOST_REPLIES", total * 6 // 10):
        sampled = report_again(project, tmp_path, project.config["suites"])
    with opened(sampled) as page:
        assert re.search(rf"{choose(page):,} of the\s{total:,} replies", page.inner_text("#sampled"))
        question = page.text_content("#example .question")
        page.click("#example a")
        page.wait_for_selector("#count:text-matches('^1 to [0-9] of')")
        assert question in first_detail(page)["prompt"][0]


def test_a_model_that_lacks_a_domain_is_marked_where_the_domains_are_pooled(page):
    for title in ("All clusters pooled", "The mean of the domains"):
        marks = {
            name: "¶" in row_of(page, title, name, "all-models-by-domain")["inconsistent"] for name in ("m", "flaky")
        }
        assert marks == {"m": False, "flaky": True}
