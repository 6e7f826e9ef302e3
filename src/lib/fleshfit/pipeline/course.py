"""The notebooks, executed, as a static site that needs no network: `python -m fleshfit.pipeline.course`."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments.formatters import HtmlFormatter

from fleshfit.core.files import write_text
from fleshfit.core.jobs import map_jobs
from fleshfit.pipeline.lab.pages import render
from fleshfit.pipeline.notebooks import NOTEBOOKS, project_parameters, run_notebook

SITE = Path("site")


class _MathMLRenderer(IPythonRenderer):
    """Browsers draw MathML themselves, where nbconvert would load MathJax from the web."""

    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return convert(body, display="block")


def lesson_html(notebook: Any) -> str:
    """The body of a lesson's page."""
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", ())]
    for data in (output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())):
        if "image/gif" in data:  # which nbconvert would leave out
            data["text/html"] = f'<img alt="An animation" src="data:image/gif;base64,{data["image/gif"]}">'
    filters = {"markdown2html": MarkdownWithMath(_MathMLRenderer(escape=False)).render}
    return HTMLExporter(template_name="basic", filters=filters).from_notebook_node(notebook)[0]


def write_site(notebooks: dict[str, Any], site: Path) -> None:
    """A page for each executed notebook, by its stem, and a table of contents."""
    lessons = [{"page": f"{stem}.html", **_opening(notebook)} for stem, notebook in notebooks.items()]
    style = HtmlFormatter().get_style_defs(".highlight")
    neighbours = zip([None, *lessons], [*lessons[1:], None], strict=False)
    for lesson, notebook, (before, after) in zip(lessons, notebooks.values(), neighbours, strict=True):
        body = re.sub(r'href="(\d\d_\w+)\.ipynb"', r'href="\1.html"', lesson_html(notebook))
        page = render("lesson", title=lesson["title"], body=body, style=style, before=before, after=after)
        write_text(site / lesson["page"], page)
    write_text(site / "index.html", render("course", lessons=lessons))


def _opening(notebook: Any) -> dict[str, str]:
    title, question, *_ = notebook.cells[0].source.split("\n\n")
    return {"title": title.lstrip("# "), "question": MarkdownWithMath(_MathMLRenderer()).render(question)}


def _executed(notebook: Path) -> Any:
    """Run in a scratch copy of the project, so that building the site leaves `reports/` as the pipeline made it."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree("data", Path(scratch, "data"))
        shutil.copytree(NOTEBOOKS, Path(scratch, NOTEBOOKS))
        return run_notebook(Path(scratch, notebook), None, project_parameters())


if __name__ == "__main__":
    paths = sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))
    executed = map_jobs(_executed, paths, description="Running the notebooks")
    write_site({path.stem: notebook for path, notebook in zip(paths, executed, strict=True)}, SITE)
    print(f"open {SITE / 'index.html'}")
