"""Turn the lessons' plain Markdown conventions into the site's folds, call-outs and captions."""

import re

from docutils import nodes
from sphinx.application import Sphinx


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def _lead(node: nodes.Element) -> str:
    """The bold words that open a paragraph or a quotation, if any."""
    bold = node.next_node(nodes.strong)
    return bold.astext() if bold and node.astext().startswith(bold.astext()) else ""


def fold_solutions(doctree: nodes.document) -> None:
    for section in list(doctree.findall(nodes.section)):
        title = section[0].astext()
        if title.startswith("Exercise "):
            section["classes"].append("exercise")
        elif title == "Solution":
            opening = _html('<details class="solution"><summary>Solution</summary>')
            section.parent.replace(section, [opening, *section.children[1:], _html("</details>")])


def mark_callouts(doctree: nodes.document) -> None:
    for quote in doctree.findall(nodes.block_quote):
        if lead := _lead(quote):
            quote["classes"] += ["callout", "mistake"] if "mistake" in lead.lower() else ["callout"]


def describe_figures(doctree: nodes.document) -> None:
    for paragraph in doctree.findall(nodes.paragraph):
        if re.match(r"Figure \d", _lead(paragraph)):
            paragraph["classes"].append("figure-note")
    for cell in doctree.findall(nodes.container):
        if alt := cell.get("cell_metadata", {}).get("alt"):
            for image in cell.findall(nodes.image):
                image["alt"] = alt


def keep_equations_as_written(doctree: nodes.document) -> None:
    r"""Sphinx wraps an equation of several lines in `split`, where MathJax refuses `\tag`."""
    for equation in doctree.findall(nodes.math_block):
        if r"\tag" in equation.astext() and not equation["nowrap"]:
            equation[:] = [nodes.Text(rf"\[{equation.astext()}\]")]
            equation["nowrap"] = True


def apply_conventions(app: Sphinx, doctree: nodes.document) -> None:
    fold_solutions(doctree)
    mark_callouts(doctree)
    describe_figures(doctree)
    keep_equations_as_written(doctree)


def setup(app: Sphinx) -> dict[str, bool]:
    # Before Sphinx collects the headings, so that solutions stay out of the contents.
    app.connect("doctree-read", apply_conventions, priority=100)
    return {"parallel_read_safe": True}
