"""Renders HTML templates. Every value is escaped unless a template says otherwise."""

from pathlib import Path

import jinja2

from entailbench.report.grids import percent


def render(template: Path, **values: object) -> str:
    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent])
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters["percent"] = percent
    return pages.get_template(template.name).render(values)
