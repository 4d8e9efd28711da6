"""Jobs that use no DataFrame start without pandas."""

import subprocess
import sys

from entailbench.core.files import PACKAGE


def printed_by(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_marked_jobs_load_no_pandas_and_frames_still_work_afterwards(tmp_path):
    marked = [path for path in PACKAGE.rglob("jobs.py") if "without_frames" in path.read_text()]
    modules = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in marked]
    assert "entailbench.kinds.ontology.questions.stages" in modules
    code = f"""
import sys, {", ".join(modules)}
from pathlib import Path
from entailbench.results import tables
path = Path("parts.parquet")
entailbench.steps.retrieve.list_parts({{"NA": ["007"]}}, path)
print(tables.read(path), "pandas" in sys.modules)
tables.write_frame(path, schemas.PARTS, tables.read_frame(path).reindex([0, 1]))
print(tables.read(path))
"""
    row, empty = {"suite": "NA", "part": "007"}, {"suite": None, "part": None}
    assert printed_by(code, tmp_path).splitlines() == [f"{[row]} False", f"{[row, empty]}"]
