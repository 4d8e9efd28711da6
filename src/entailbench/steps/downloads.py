"""The file that the step `download` writes for a model: its folder, or else a notice that it was left out."""

from collections.abc import Iterable
from pathlib import Path

from entailbench.core.progress import log

LEFT_OUT = "Left out of this run: "


def write_notice(path: Path, model: str, reason: str) -> None:
    notice = (
        f"{LEFT_OUT}{model}, because {reason}. To add it, run the same command again once Hugging Face can be "
        "reached, or set its `model` to a folder that holds its files."
    )
    log.warning(notice)
    path.write_text(notice, encoding="utf-8")
    path.with_suffix(".failed").touch()  # The workflow downloads again whenever this file's time changes.


def read_notices(paths: Iterable[Path]) -> list[str]:
    return [text for path in paths if (text := path.read_text(encoding="utf-8")).startswith(LEFT_OUT)]
