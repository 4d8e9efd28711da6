"""The default config's small model, for the tests that need a real one."""

from functools import cache

import pytest
import yaml
from support.projects import ROOT

SMOL = yaml.safe_load((ROOT / "config/config.yaml").read_text())["models"]["smol"]
SMOL = {key: value for key, value in SMOL.items() if key != "suites"} | {"limit": 12}


@cache
def _download():
    import httpx2
    from huggingface_hub import errors, snapshot_download

    try:
        return snapshot_download(SMOL["model"], allow_patterns=["*.json", "*.safetensors", "*.txt", "*.jinja"])
    except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError, httpx2.TransportError) as error:
        return error


def smol_folder():
    """Skips the test if the hub does not serve the model and it is not cached. Any other error fails the test."""
    if isinstance(found := _download(), Exception):
        pytest.skip(f"Hugging Face cannot be reached for {SMOL['model']}: {type(found).__name__}")
    return found
