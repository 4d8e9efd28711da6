"""The example package of docs/extending.md, laid out as an installer would."""

import tomllib

from support.manual import blocks_of
from support.projects import ROOT

EXAMPLE = {block.language: block.text for block in blocks_of(ROOT / "docs/extending.md")}


def install_example(folder):
    """Returns the folder, which must then be put on Python's path."""
    (info := folder / "sums-1.0.dist-info").mkdir(parents=True)
    (folder / "sums.py").write_text(EXAMPLE["python"])
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: sums\nVersion: 1.0\n")
    groups = tomllib.loads(EXAMPLE["toml"])["project"]["entry-points"]
    lines = [f"[{group}]\n{name} = {value}\n" for group, own in groups.items() for name, value in own.items()]
    (info / "entry_points.txt").write_text("".join(lines))
    return folder
