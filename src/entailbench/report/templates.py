"""Renders HTML templates. Every value is escaped unless a template says otherwise."""

import html
import re
from pathlib import Path

import jinja2

from entailbench.metrics.presentation import Cell, Link, Number, Remark, explorer_link


def _prose(text: str) -> str:
    """Escapes the text as HTML, and turns what stands in backticks into `<code>`."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text))


def _with_links(text: str, suite: str) -> str:
    """Escapes the text as HTML, and links each id of the suite's items to the explorer."""
    ids = rf"(?<![\w./-]){re.escape(suite)}/[a-z0-9]+/[\w./-]*\w" if suite else "(?!)"
    return re.sub(ids, lambda found: f'<a href="{explorer_link(found[0])}">{found[0]}</a>', html.escape(text))


def render(template: str, **values: object) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.filters |= {"prose": _prose, "with_links": _with_links, "explorer_link": explorer_link}
    for name, sort in {"cell": Cell, "amount": Number, "remark": Remark, "link": Link}.items():
        pages.tests[name] = lambda entry, sort=sort: isinstance(entry, sort)
    return pages.get_template(template).render(values)
