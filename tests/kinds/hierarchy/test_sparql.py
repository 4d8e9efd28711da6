import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import requests
from support.hierarchies import build, read, settings
from support.projects import Project

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy import build as jobs
from entailbench.kinds.hierarchy import sparql

TOOLS = """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
wd:Q1 rdfs:label "tool"@en . wd:Q2 wdt:P279 wd:Q1 ; rdfs:label "saw"@en ; wdt:P5 wd:Q9 .
wd:Q3 wdt:P279 wd:Q1 ; rdfs:label "drill"@mul . wd:Q4 wdt:P279 wd:Q2 ; rdfs:label "jigsaw"@en, "scie"@fr .
wd:Q6 wdt:P31 wd:Q3 ; rdfs:label "Drillo"@en . wd:Q9 rdfs:label "cutting"@en . wd:P5 rdfs:label "used for"@en ."""
HALF = '{"results": {"bindings": [{"item": {"value": "SPARQL-QUERY: \njava.util.concurrent.TimeoutException'
ASKED = {"top": "Q1", "property": "P5"}


def oxigraph(folder, file):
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
def flaky(server, tools, monkeypatch):
    """A stand-in in front of the real server. `fault` may answer in its place."""
    monkeypatch.setattr(sparql, "FIRST_WAIT", 0)
    monkeypatch.setattr(sparql, "ROWS_PER_PAGE", 2)
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/sparql-results+json"}

    def route(method, path, content):
        server.requests.append(content)
        return server.fault(content) or json.loads(requests.post(tools, content, headers=headers, timeout=30).text)

    server.route, server.fault = route, lambda content: None
    return server


def pulled(folder, url, **more):
    source = {"sparql": url, "contact": "me@example.org"}
    jobs.pull(settings(source=source, **more), folder / "snapshots", folder / "pulled.parquet")
    return build(folder / "pulled.parquet", **more)[0]


@pytest.mark.slow
def test_a_pull_gives_the_same_items_as_the_file_on_real_wikidata(data, wikidata, tmp_path):
    sources = {"file": str(data / "wikidata/all_merged.nt"), "live": {"sparql": wikidata, "contact": "me@example.org"}}
    domains = {"disciplines": {"top": "Q11862829", "property": "P3095", "leaves": 20}, "music": {"top": "Q188451"}}
    projects = [
        Project(tmp_path / name, suites={d: settings(source=source, **more) for d, more in domains.items()})
        for name, source in sources.items()
    ]
    for project in projects:
        project.run("items")
    for domain in domains:
        from_file, live = (project.table(f"suites/{domain}/all/items") for project in projects)
        pd.testing.assert_frame_equal(from_file, live)
        assert live.family.nunique() == (5 if domain == "disciplines" else 4)
        assert not live.question.str.contains(r"\bQ\d+").any()


@pytest.mark.parametrize("leaves", ["all", ["Q4", "Q6"]])
@pytest.mark.parametrize(
    "fault", [(429, "<html>", {"Retry-After": "0"}), (200, "<html>"), (200, HALF), (500, ""), (503, "")]
)
def test_passing_faults_end_in_the_right_data(flaky, tmp_path, fault, leaves):
    flaky.fault = lambda content: fault if len(flaky.requests) % 3 == 1 else None
    expected = build(read(tmp_path, TOOLS, "a.ttl", **ASKED), leaves=leaves, **ASKED)[0]
    pd.testing.assert_frame_equal(pulled(tmp_path, flaky.url, leaves=leaves, **ASKED), expected)


def test_a_query_that_always_times_out_is_split(flaky, tmp_path):
    flaky.fault = lambda content: (200, HALF) if content.count(b"entity") > 1 else None
    assert pulled(tmp_path, flaky.url, **ASKED).family.nunique() == 5


@pytest.mark.parametrize(
    ("fault", "message"), [((403, ""), "403.*contact"), ((200, "<html>"), "not a SPARQL"), ((200, HALF), "half")]
)
def test_a_lasting_fault_is_an_error_and_keeps_nothing(flaky, tmp_path, fault, message):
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
