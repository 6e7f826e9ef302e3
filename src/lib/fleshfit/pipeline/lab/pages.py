"""The pieces of a scan's page, and the contact sheet. Everything that a user wrote is escaped."""

import base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from fleshfit.core.results import report_in

PAGE, FLESH, COLORMAP = "report.html", "flesh", "flesh/motion_variance.png"


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("fleshfit.pipeline", "templates")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.html").render(**values)


def verdict_html(folder: Path) -> str:
    return render("verdict", name=folder.name, fit=report_in(folder), picture=_inlined(folder / "preview.png"))


def measurements_html(folder: Path) -> str:
    fit = report_in(folder)
    rows = [
        (*column.rsplit("_", 1), value, fit["marks"].get(column, ""))
        for column, value in fit.get("measurements", {}).items()
    ]
    return render("measurements", rows=rows)


def flesh_html(folder: Path) -> str:
    return render("flesh", flesh=report_in(folder / FLESH), picture=_inlined(folder / COLORMAP))


def contact_sheet_html(results: Sequence[Any], notes: Sequence[str]) -> str:
    return render("contact_sheet", results=results, notes=notes, page=PAGE, colormap=COLORMAP)


def _inlined(picture: Path) -> str | None:
    """The page holds its pictures, so that it can be sent on as one file."""
    return f"data:image/png;base64,{base64.b64encode(picture.read_bytes()).decode()}" if picture.is_file() else None
