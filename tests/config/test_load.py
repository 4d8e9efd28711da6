import subprocess
import sys

import pytest
from support.hierarchies import APPLIANCES

from entailbench.config.load import load_config

CONFIG = f"""suites:
  s: &s {{kind: hierarchy, source: "{APPLIANCES}", top: No, leaves: [007, 1.10, None, café], language: no, sample: 9}}
  t: {{<<: *s, top: 007, leaves: 20, with_facts: no, property: ~}}
models:
  m: {{provider: openai, model: 1.50, base_url: "http://127.0.0.1:1/v1", params: {{top: 1, logprobs: no}}}}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_names_stay_as_they_are_written(tmp_path, encoding):
    (tmp_path / "c.yaml").write_text(CONFIG, encoding, newline="\r\n")
    config = load_config([tmp_path / "c.yaml"], {"suites": {"t": {"sample": 5}}})
    s, t, model = *config.suites.values(), config.models["m"]
    assert (s.top, s.leaves, s.language, s.sample) == ("No", ["007", "1.10", "None", "café"], "no", 9)
    assert (t.top, t.leaves, t.with_facts, t.property, t.sample) == ("007", 20, False, None, 5)
    assert (model.model, model.params) == ("1.50", {"top": 1, "logprobs": False})


@pytest.mark.parametrize(
    ("content", "more", "message"),
    [
        (CONFIG.encode("utf-16"), [], "c.yaml is not UTF-8"),
        (
            b"suites:\n\ta: 1",
            [],
            "c.yaml, line 2: found character '\\t' that cannot start any token. Indent with spaces",
        ),
        (b"seed: 1", ["items", "--cores", "2"], "If it is a target, put it before --configfile"),
    ],
)
def test_a_file_that_snakemake_cannot_open_is_named_first(tmp_path, content, more, message):
    (tmp_path / "c.yaml").write_bytes(content)
    command = [sys.executable, "-m", "entailbench.config.load", "--configfile", "c.yaml", *more]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and message in done.stderr
