"""The stages of an imported release. An export has none: `ImportedKind.build` reads it."""

from entailbench.kinds.stages.stage import RETRIEVE, SOURCES, SUITE, Stage, part_outputs, retrieving

RETRIEVE_ONTOLOGY = retrieving(f"{SUITE}/ontology.parquet", lambda suite: suite.ontology)
READ_CHAOSBENCH = Stage(
    "imported.build.read_chaosbench",
    inputs={"sources": SOURCES},
    outputs=part_outputs("all"),
    keys=["sample", "rules", "seed"],
    wording=["rules"],
)
READ_ORBENCH = Stage(
    "imported.build.read_orbench",
    inputs={
        "sources": SOURCES,
        "ontology": lambda suite, wildcards: [RETRIEVE_ONTOLOGY.outputs["sources"]] if suite.ontology else [],
    },
    outputs={**part_outputs("{part}"), "recorded": SUITE + "/{part}/recorded.parquet"},
    keys=["sample", "seed"],
)
STAGES = {"chaosbench": [RETRIEVE, READ_CHAOSBENCH], "orbench": [RETRIEVE, RETRIEVE_ONTOLOGY, READ_ORBENCH]}
