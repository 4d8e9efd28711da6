"""Every kind and every source format, through real Snakemake, with nothing set but `kind` and `source`."""

from support.projects import Project, baseline

SKOS = """@prefix : <https://example.org/t#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:saw skos:broader :tool . :drill skos:broader :tool . :jigsaw skos:broader :saw . :auger skos:broader :drill ."""


def test_an_rdf_taxonomy_runs_to_a_report(tmp_path):
    (tmp_path / "a.ttl").write_text(SKOS)
    project = Project(
        tmp_path, suites={"s": {"kind": "hierarchy", "source": "a.ttl"}}, models={"o": baseline("oracle")}
    )
    project.run()
    assert project.metric("o").value == 1
