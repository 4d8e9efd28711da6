"""Reads an API key, and removes it from text that is stored or logged."""

import json
import os

from entailbench.asking.providers.openai.config import OpenAI
from entailbench.core.errors import UserError

SHORTEST_SECRET = 8  # A shorter key is a dummy, and may be a word that replies use.


def read_key(name: str, model: OpenAI) -> str | None:
    key = os.environ.get(model.api_key_env, "").strip() if model.api_key_env else None
    if key is not None and not (key and key.isascii() and key.isprintable()):
        # A key pasted into `api_key_env` can pass for a variable's name, so only a conventional name is shown.
        shown = model.api_key_env if str(model.api_key_env).isupper() else "the variable that `api_key_env` names"
        raise UserError(f"models.{name}: {shown} holds no usable key. Export the key in it.")
    return key


def without_key(key: str | None, text: str) -> str:
    """Replaces the key in the text with `[key]`. Servers repeat keys in errors and logs, sometimes JSON-escaped."""
    if key and len(key) >= SHORTEST_SECRET:
        escaped = json.dumps(key)[1:-1]
        for form in (key, escaped, escaped.replace("/", "\\/"), escaped.replace("=", "\\u003d")):
            text = text.replace(form, "[key]")
    return text
