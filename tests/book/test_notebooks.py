"""What every stored notebook keeps to."""

import copy
import re

import pytest

from scripts import notebooks

PATHS = notebooks.notebook_paths()


@pytest.fixture(params=PATHS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def notebook(request):
    return notebooks.read(request.param)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_is_in_its_stored_form_with_the_standard_setup_cell(notebook):
    expected = copy.deepcopy(notebook)
    notebooks.normalise(expected, notebooks.repository_address())
    assert notebook == expected, "run `make refresh`"
    assert "setup" in notebooks.tags(code_cells(notebook)[0])


def test_was_executed_once_from_top_to_bottom(notebook):
    counts = [cell.execution_count for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1)), "run `make refresh`"


def test_no_cell_is_exempt_from_nbval(notebook):
    for cell in code_cells(notebook):
        assert not re.search(
            r"NBVAL_|PYTEST_VALIDATE|nbval-|raises-exception", f"{cell.source} {notebooks.tags(cell)}"
        )


def test_shows_no_warning_error_or_stray_object(notebook):
    for cell in code_cells(notebook):
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr", cell.source
            data = output.get("data", {})
            if set(data) == {"text/plain"}:
                stray = re.search(r"<Axes|<Figure|<matplotlib|^Text\(| at 0x", data["text/plain"])
                assert not stray, f"end this cell with plt.show():\n{cell.source}"


def test_every_image_has_alt_text(notebook):
    for cell in code_cells(notebook):
        if any("image/png" in output.get("data", {}) for output in cell.outputs):
            assert len(cell.metadata.get("alt", "").split()) >= 8, f"describe what this draws:\n{cell.source}"


def test_markdown_has_no_myst_syntax(notebook):
    myst = (
        r"(?m)^\s*(```|:::)+\{|\{(ref|doc|eq|numref|cite|term|math|glue)[:\w]*\}`|^\(\S+\)=$|\$\$ *\(\S+\)$"
    )
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            assert not re.search(myst, cell.source), f"Colab would show this as junk:\n{cell.source}"


def test_the_contents_list_every_page_and_no_other():
    listed = {page for part in notebooks.pages_by_part().values() for page in part}
    pages = [*notebooks.ROOT.glob("book/*.*"), *notebooks.ROOT.glob("book/[a-z]*/*.*")]
    pages = [path.relative_to(notebooks.ROOT) for path in pages if path.suffix in (".md", ".ipynb")]
    assert listed == {path.with_suffix("").as_posix() for path in pages}
