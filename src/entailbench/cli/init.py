"""Writes a new project."""

import contextlib
import json
import re
import shutil
import unicodedata
from collections.abc import Sequence
from itertools import filterfalse, islice
from pathlib import Path

import yaml

from entailbench.cli.check import check
from entailbench.config.check import check_config
from entailbench.config.load import DEFAULT
from entailbench.core.errors import NoItems, UserError, suggestion
from entailbench.core.files import BUNDLED
from entailbench.core.item import ALL
from entailbench.core.progress import log
from entailbench.core.text_files import BINARY, Undecodable, decode_text
from entailbench.kinds.config import Suite
from entailbench.kinds.kind import UNLIKELY
from entailbench.kinds.registry import kinds
from entailbench.sources.files import SourceReader
from entailbench.sources.syntax import decode

NAMES_SHOWN = 6
_COPIES = {"config": "config", "resources": "resources", "profiles": "workflow/profiles"}
_SNAKEFILE = """from entailbench.project import BUNDLED


include: BUNDLED / "workflow" / "Snakefile"


rule default:
    input:
        rules.all.input,
    default_target: True
"""
_CONFIG = """# Every key is explained in README.md, beside this file. `entailbench check` finds mistakes.
seed: 0
# budget_usd: 20

suites:
{suites}

models:
  # Baselines cost nothing, and show what guessing achieves.
  always-true: {{provider: baseline, strategy: always_true}}
  prior: {{provider: baseline, strategy: prior}}
  oracle: {{provider: baseline, strategy: oracle}}
  # Add your own. `snakemake plan` shows what they would cost, and makes no call.
  # local: {{provider: openai, model: my-model, base_url: "http://127.0.0.1:8000/v1", modes: [cot]}}
  # gpt:
  #   provider: openai
  #   model: MODEL # The name in your provider's list of models.
  #   base_url: https://api.openai.com/v1
  #   api_key_env: OPENAI_API_KEY
  #   modes: [cot] # It may reason first. zero_shot asks for the answer at once, which understates a model.
  #   params: {{max_completion_tokens: 8000}}
  #   price: {{input: 1, output: 5}} # US dollars per million tokens; look up today's.
"""


def _encoding_lines(source: Path) -> list[str]:
    """Returns a config line with the source's likely encoding, unless it is UTF-8, and prints names that need it."""
    for path in (path for path in (sorted(source.rglob("*.y*ml")) if source.is_dir() else [source]) if path.is_file()):
        content = path.read_bytes()
        try:
            if not content.startswith(BINARY):
                decode(path.name, content)
        except Undecodable as error:
            if not error.likely:
                raise
            text = decode_text(path.name, content, error.likely)
            names = dict.fromkeys(cell.strip() for cell in re.findall(r"[^\r\n\t,;|:>\"]+", text) if not cell.isascii())
            print(f"{path.name} is not UTF-8, and seems to be {error.likely}. If these look wrong, change `encoding`:")
            print(*(f"  {name[:100]}" for name in islice(names, NAMES_SHOWN)), sep="\n")
            return [f"encoding: {error.likely} # Guessed from the file's bytes."]
    return []


def _suite_text(name: str, kind: str, source: Path, lines: Sequence[str]) -> str:
    keys = [f"kind: {kind}", f"source: {json.dumps(str(source), ensure_ascii=False)}", *lines]
    return "\n".join([f"  {json.dumps(name)}:", *(f"    {line}" for line in keys)])


def _advised(kind: str, source: Path, lines: Sequence[str]) -> dict[str, list[str]]:
    """Returns the config lines of each suite, by kind. The first is left out if only another gives questions."""

    def first_suite(lines: Sequence[str]) -> Suite:
        config = yaml.safe_load(f"suites:\n{_suite_text('first', kind, source, lines)}")
        return check_config(config, DEFAULT, has_models=False).suites["first"]

    suites = {kind: list(lines)}
    log.disabled = True  # The check that follows says all that these steps would, and names any fault.
    try:
        first = first_suite(lines)
        sources, shared = (
            SourceReader(encoding=first.encoding),
            [f"encoding: {first.encoding}"] if first.encoding else [],
        )
        suites[kind] += kinds()[kind].advise(first, sources)
        others = {name: other.advise(first, sources) for name, other in kinds().items() if name != kind}
        suites |= {name: [*shared, *own] for name, own in others.items() if own}
        if len(suites) > 1:
            kinds()[kind].check(first_suite(suites[kind]), sources)
    except UserError as error:
        if isinstance(error, NoItems) and len(suites) > 1:
            del suites[kind]
    finally:
        log.disabled = False
    return suites


def _files_for(source: Path, kind: str | None, folder: Path) -> dict[str, str]:
    """Returns the config and any other files, by name. The source stays where it is, so that edits are found."""
    if not source.exists():
        raise UserError(f"--source names {source}, which does not exist. Paths start from {Path.cwd()}.")
    if kind and kind not in kinds():
        raise UserError(f"--kind cannot be {kind}{suggestion(kind, list(kinds()))}")
    found = {name: kinds()[name].recognize(source) for name in ([kind] if kind else kinds())}
    kind = max(found, key=lambda name: found[name].certainty)
    if len(found) > 1 and found[kind].certainty == UNLIKELY:
        raise UserError(
            f"{source} is not an ontology (.owl, .ttl, ...), a taxonomy (.csv, .json, ...) or a rule base (.yaml) by "
            "its name. If it is one, say which with --kind."
        )
    letters = unicodedata.normalize("NFKD", (source := source.resolve()).name.partition(".")[0].casefold())
    name = re.sub(r"[^a-z0-9]+", "-", "".join(filterfalse(unicodedata.combining, letters))).strip("-")[:40]
    path = source.relative_to(folder.resolve()) if source.is_relative_to(folder.resolve()) else source
    name = name if name not in ("", ALL) else "mine"
    keys = _advised(kind, source, [*_encoding_lines(source), *found[kind].config_lines])
    suites = [
        _suite_text(name if own == kind or kind not in keys else f"{name}-{own}", own, path, lines)
        for own, lines in keys.items()
    ]
    config = _CONFIG.format(suites="\n".join(suites))
    return {DEFAULT: config, **{name: text for name, text in found[kind].files.items() if not (folder / name).exists()}}


def _copy_manual(config: Path) -> None:
    """Puts the manual beside the config's README, so that the links between them work in the project."""
    (config / "manual").mkdir()
    for page in (BUNDLED / "docs").glob("*.md"):
        text = re.sub(r"\[([^]]*)\]\(\.\./(?!config/)[^)]*\)", r"\1", page.read_text(encoding="utf-8"))
        (config / "manual" / page.name).write_text(text.replace("](../config/", "](../"), encoding="utf-8")
    readme = config / "README.md"
    readme.write_text(readme.read_text(encoding="utf-8").replace("](../docs/", "](manual/"), encoding="utf-8")


def init(folder: Path, source: Path | None = None, kind: str | None = None) -> None:
    if taken := [name for name in ("Snakefile", *_COPIES) if (folder / name).exists()]:
        raise UserError(f"{folder} already has {', '.join(taken)}. Choose a new or empty folder.")
    if kind and not source:
        raise UserError("--kind says what --source is. Give that too.")
    files = _files_for(source, kind, folder) if source else {}
    for name, origin in _COPIES.items():
        shutil.copytree(BUNDLED / origin, folder / name, copy_function=shutil.copyfile)
    _copy_manual(folder / "config")
    (folder / "Snakefile").write_text(_SNAKEFILE, encoding="utf-8")
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    if files:
        try:
            with contextlib.chdir(folder):
                check([])
        except UserError as error:
            raise UserError(
                f"{error}\nThe project is written. Mend the source or {folder / DEFAULT}, and then run "
                "`entailbench check` there."
            ) from None
    print(f"Wrote a project to {folder}. Its config is {folder / DEFAULT}. Run `entailbench run` there.")
