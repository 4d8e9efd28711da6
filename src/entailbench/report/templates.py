"""Renders HTML templates. Every value is escaped unless a template says otherwise."""

import html
import re
from pathlib import Path

import jinja2

from entailbench.metrics.presentation import Cell, Link, Number, Remark


def _prose(text: str) -> str:
    """Escapes the text as HTML, and turns what stands in backticks into `<code>`."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text))


def render(template: str, **values: object) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.filters["prose"] = _prose
    for name, sort in {"cell": Cell, "amount": Number, "remark": Remark, "link": Link}.items():
        pages.tests[name] = lambda entry, sort=sort: isinstance(entry, sort)
    return pages.get_template(template).render(values)
