"""Jobs that use no DataFrame start without pandas."""

import json
import subprocess
import sys

LIGHT = ["steps.parts", "steps.ask", "steps.score", "kinds.stages.retrieve", "kinds.stages.posing"]
LIGHT += [f"kinds.ontology.{name}" for name in ("read", "reasoning.jobs", "questions.jobs", "wording.verbalize")]


def test_light_steps_load_no_pandas_and_frames_still_work_afterwards(tmp_path):
    code = f"""
import sys, {", ".join(f"entailbench.{name}" for name in LIGHT)}
from pathlib import Path
from entailbench.cli.main import main
from entailbench.results import schemas, tables
main(["job", "steps.parts.list_parts", "job.log"])
path = Path("parts.parquet")
print(tables.read(path), "pandas" in sys.modules)
print(tables.from_frame(schemas.PARTS, tables.read_frame(path).reindex([0, 1])).to_pylist())
"""
    job = [
        {"input": {}, "output": {"table": ["parts.parquet"]}, "threads": 1, "values": {}},
        {"parts": {"NA": ["007"]}},
    ]
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, input=json.dumps(job), capture_output=True, text=True
    )
    row, empty = {"suite": "NA", "part": "007"}, {"suite": None, "part": None}
    assert done.stdout.splitlines() == [f"{[row]} False", f"{[row, empty]}"], done.stderr
