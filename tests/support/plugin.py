"""The example packages of docs/extending.md, laid out as an installer would."""

import tomllib

from support.manual import blocks_of
from support.projects import ROOT

_BLOCKS = blocks_of(ROOT / "docs/extending.md")
TASK_EXAMPLE, EXAMPLE = ({block.language: block.text for block in own} for own in (_BLOCKS[:2], _BLOCKS[2:]))


def install_example(folder):
    """Returns the folder, which must then be put on Python's path."""
    for name, example in {"sums": EXAMPLE, "needed": TASK_EXAMPLE}.items():
        (info := folder / f"{name}-1.0.dist-info").mkdir(parents=True)
        (folder / f"{name}.py").write_text(example["python"])
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        groups = tomllib.loads(example["toml"])["project"]["entry-points"]
        lines = [f"[{group}]\n{key} = {value}\n" for group, own in groups.items() for key, value in own.items()]
        (info / "entry_points.txt").write_text("".join(lines))
    return folder
