import json
import socket
import subprocess
import sys
import time
from email.utils import formatdate
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import requests
from support.hierarchies import ApplianceExpert, build, built, read, settings
from support.projects import Project
from support.server import completion

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.sources import sparql
from entailbench.sources.files import SourceReader

PREFIXES = """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
"""
TOOLS = f"""{PREFIXES}
wd:Q1 rdfs:label "tool"@en . wd:Q2 wdt:P279 wd:Q1 ; rdfs:label "saw"@en ; wdt:P5 wd:Q9 .
wd:Q3 wdt:P279 wd:Q1 ; rdfs:label "drill"@mul . wd:Q4 wdt:P279 wd:Q2 ; rdfs:label "jigsaw"@en, "scie"@fr .
wd:Q6 wdt:P31 wd:Q3 ; rdfs:label "Drillo"@en . wd:Q9 rdfs:label "cutting"@en . wd:P5 rdfs:label "used for"@en ."""
HALF = '{"results": {"bindings": [{"item": {"value": "SPARQL-QUERY: \njava.util.concurrent.TimeoutException'
ASKED = {"top": "Q1", "property": "P5"}


def oxigraph(folder, file):
    """Serves the file on loopback, and yields the endpoint's URL."""
    program = Path(sys.executable).with_name("oxigraph")
    subprocess.run([program, "load", "--location", folder / "db", "--file", file], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with subprocess.Popen([program, "serve-read-only", "--location", folder / "db", "--bind", address]) as process:
        while process.poll() is None:
            try:
                requests.get(f"http://{address}", timeout=5)
                break
            except requests.ConnectionError:
                time.sleep(0.05)
        yield f"http://{address}/query"
        process.terminate()


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    (folder / "tools.ttl").write_text(TOOLS)
    yield from oxigraph(folder, folder / "tools.ttl")


@pytest.fixture(scope="module")
def wikidata(data, tmp_path_factory):
    yield from oxigraph(tmp_path_factory.mktemp("wikidata"), data / "wikidata/all_merged.nt")


@pytest.fixture
def appliances(tmp_path):
    """An endpoint with the appliances in Wikidata's vocabulary. Q1 is the top."""
    graph = ApplianceExpert().graph
    ids = {name: f"wd:Q{n}" for n, name in enumerate(sorted(graph, key=lambda name: name != "home appliance"), 1)}
    triples = [f"{ids[child]} wdt:P279 {ids[parent]} ." for child, parent in graph.edges]
    triples += [f'{one} rdfs:label "{name}"@en .' for name, one in ids.items()]
    (tmp_path / "appliances.ttl").write_text(PREFIXES + "\n".join(triples))
    yield from oxigraph(tmp_path, tmp_path / "appliances.ttl")


@pytest.fixture
def flaky(server, tools, monkeypatch):
    """A proxy for the tools' endpoint. If its `fault` returns a response, the proxy sends that instead."""
    monkeypatch.setattr("entailbench.core.retries.FIRST_WAIT", 0)
    monkeypatch.setattr(sparql, "ROWS_PER_PAGE", 2)
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/sparql-results+json"}

    def route(method, path, content):
        server.requests.append(content)
        return server.fault(content) or json.loads(requests.post(tools, content, headers=headers, timeout=30).text)

    server.route, server.fault = route, lambda content: None
    return server


def endpoint(url):
    return {"sparql": url, "contact": "me@example.org"}


def pulled(store, url, **more):
    """Returns the items of a suite that is pulled from the URL, or read from the store's snapshot."""
    suite = Settings(**settings(source=endpoint(url), **more))
    return built(suite, SourceReader(store=store, may_write=True))[0]


@pytest.mark.slow
def test_the_workflow_pulls_a_suite_has_its_templates_judged_and_reminds_the_models(appliances, server, tmp_path):
    expert = ApplianceExpert()
    server.respond = lambda body: completion(expert.reply(body["model"], body["messages"][0]["content"]))
    keys = {"top": "Q1", "sample": 60, "proposers": "lax", "judges": ["lax", "strict"], "with_facts": True}
    models = {name: server.entry(model=name) for name in ("lax", "strict")}
    project = Project(tmp_path, suites={"s": settings(source=endpoint(appliances), **keys)}, models=models)
    assert "built-in wording" in project.run("plan")
    assert server.requests == []
    project.run("results/review.csv")
    verdicts, items = project.table("suites/s/templates"), project.table("suites/s/all/items")
    assert list(map(list, verdicts.accepted_by)) == [["lax", "strict"], [], ["lax"]]
    assert list(verdicts.kept) == [True, False, False]
    assert set(items[items.turn == 0].question.str[:9]) == {"Is every "}
    gains = project.table("kinds/hierarchy/metrics").query("metric == 'gain'")
    assert set(gains.model) == set(models) and gains.n.between(1, items.group_id.nunique() - 1).all()
    assert len(list(tmp_path.glob("store/snapshots/*"))) == 1


@pytest.mark.slow
def test_a_pull_gives_the_same_items_as_the_file_on_real_wikidata(data, wikidata, tmp_path):
    content = (data / "wikidata/all_merged.nt").read_bytes()
    for keys, families in (({"top": "Q11862829", "property": "P3095", "leaves": 20}, 5), ({"top": "Q188451"}, 4)):
        live = pulled(tmp_path, wikidata, **keys)
        pd.testing.assert_frame_equal(build(read(content, "all_merged.nt", **keys), **keys)[0], live)
        assert live.family.nunique() == families
        assert not live.question.str.contains(r"\bQ\d+").any()


@pytest.mark.parametrize("leaves", ["all", ["Q4", "Q6"]])
@pytest.mark.parametrize(
    "fault", [(429, "<html>", {"Retry-After": "0"}), (200, "<html>"), (200, HALF), (500, ""), (503, "")]
)
def test_a_pull_recovers_from_temporary_faults(flaky, tmp_path, fault, leaves):
    flaky.fault = lambda content: fault if len(flaky.requests) % 3 == 1 else None
    expected = build(read(TOOLS, "a.ttl", **ASKED), leaves=leaves, **ASKED)[0]
    pd.testing.assert_frame_equal(pulled(tmp_path, flaky.url, leaves=leaves, **ASKED), expected)


def test_a_query_that_always_times_out_is_split(flaky, tmp_path):
    flaky.fault = lambda content: (200, HALF) if content.count(b"entity") > 1 else None
    assert pulled(tmp_path, flaky.url, **ASKED).family.nunique() == 5


@pytest.mark.parametrize(
    ("fault", "message"), [((403, ""), "403.*contact"), ((200, "<html>"), "not a SPARQL"), ((200, HALF), "half")]
)
def test_a_lasting_fault_is_an_error_and_leaves_no_snapshot(flaky, tmp_path, fault, message):
    flaky.fault = lambda content: fault if len(flaky.requests) > 3 else None
    with pytest.raises(UserError, match=message):
        pulled(tmp_path, flaky.url, **ASKED)
    assert not list(tmp_path.glob("snapshots/*"))


@pytest.mark.parametrize(("top", "message"), [("Q77", "not in the source"), ("Q4", "nothing is linked")])
def test_a_top_with_nothing_under_it_is_an_error(tools, tmp_path, top, message):
    with pytest.raises(UserError, match=message):
        pulled(tmp_path, tools, top=top)


def test_a_snapshot_is_used_until_a_refresh(flaky, tmp_path):
    pulled(tmp_path, flaky.url, **ASKED)
    queries = len(flaky.requests)
    pulled(tmp_path, flaky.url, leaves=1, **ASKED)
    assert len(flaky.requests) == queries
    pulled(tmp_path, flaky.url, refresh=2, **ASKED)
    assert len(flaky.requests) == 2 * queries


@pytest.mark.parametrize(("body", "is_split"), [("java.util.concurrent.TimeoutException", True), ("Oops", False)])
def test_a_500_splits_the_query_only_if_it_tells_of_a_timeout(flaky, tmp_path, body, is_split):
    failed = []

    def fault(content):
        if content.count(b"entity") > 1 and not failed:
            return failed.append(content) or (500, body)
        return failed.append(content) if failed else None

    flaky.fault = fault
    assert pulled(tmp_path, flaky.url, **ASKED).family.nunique() == 5
    assert (failed[1] != failed[0]) == is_split


def test_an_endpoint_that_caps_its_rows_in_silence_loses_none(flaky, tools, tmp_path):
    def capped(content):
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/sparql-results+json"}
        whole = requests.post(tools, content, headers=headers, timeout=30).json()
        return 200, whole | {"results": {"bindings": whole["results"]["bindings"][:2]}}

    flaky.fault = capped
    pd.testing.assert_frame_equal(
        pulled(tmp_path, flaky.url, **ASKED), build(read(TOOLS, "a.ttl", **ASKED), **ASKED)[0]
    )


def test_a_429_that_tells_of_a_timeout_is_split(flaky, tmp_path):
    timeout = (429, {"exception": "Operation timed out. Last operation: Join"})
    flaky.fault = lambda content: timeout if content.count(b"entity") > 1 else None
    assert pulled(tmp_path, flaky.url, **ASKED).family.nunique() == 5


@pytest.mark.parametrize("header", [None, "0", "date"])
def test_a_429_is_always_waited_for(flaky, tmp_path, monkeypatch, header):
    monkeypatch.setattr("entailbench.core.retries.FIRST_WAIT", 0.5)
    monkeypatch.setattr(sparql, "time", SimpleNamespace(time=time.time, sleep=(waits := []).append))
    headers = {"Retry-After": formatdate(time.time() + 100, usegmt=True) if header == "date" else header}
    flaky.fault = lambda content: (429, "<html>", headers if header else {}) if len(flaky.requests) < 9 else None
    pulled(tmp_path, flaky.url, **ASKED)
    assert len(waits) == 8 and min(waits) >= (90 if header == "date" else 0.25) and sum(waits) > 45


def test_a_pull_that_broke_off_resumes(flaky, tmp_path):
    expected = pulled(tmp_path / "whole", flaky.url, **ASKED)
    queries, flaky.requests[:] = len(flaky.requests), []
    flaky.fault = lambda content: (403, "") if len(flaky.requests) == 6 else None
    with pytest.raises(UserError):
        pulled(tmp_path, flaky.url, **ASKED)
    pd.testing.assert_frame_equal(pulled(tmp_path, flaky.url, **ASKED), expected)
    assert len(flaky.requests) == queries + 1 and not list(tmp_path.glob("pulling/*"))
