import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from fleshfit.pipeline.course import write_site


def test_the_site_has_contents_links_formulas_and_outputs_and_no_scripts(tmp_path):
    output = new_output("stream", text="<b>42</b>")
    notebooks = {
        "01_first": new_notebook(
            cells=[
                new_markdown_cell("# 1. First\n\nWhy $a_1 < b_1$?\n\n$$x^2$$\n\nSee [two](02_second.ipynb)."),
                new_code_cell("secret_path = 1", metadata={"tags": ["injected-parameters"]}),
                new_code_cell("print(answer)", outputs=[output, new_output("display_data", {"image/gif": "R0lG"})]),
            ]
        ),
        "02_second": new_notebook(cells=[new_markdown_cell("# 2. Second\n\nHow?")]),
    }
    write_site(notebooks, tmp_path)
    index, first = ((tmp_path / name).read_text("utf-8") for name in ("index.html", "01_first.html"))
    assert '<a href="02_second.html">2. Second</a>' in index and "<msub>" in index
    assert '<a href="02_second.html">two</a>' in first and 'display="block"' in first and "<msup>" in first
    assert "data:image/gif;base64,R0lG" in first
    assert "&lt;b&gt;42" in first and "secret_path" not in first and "<script" not in first


def test_a_lesson_that_ends_a_cell_with_a_figure_shows_it_as_a_picture(root):
    for path in sorted((root / "notebooks").glob("*.ipynb")):
        sources = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        if any(source.endswith("\nfigure") for source in sources):
            assert any("%matplotlib inline" in source for source in sources), path.name
