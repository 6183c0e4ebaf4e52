"""The PDF has true contents, page numbers, typeset maths, open solutions and nothing clipped."""

import re
from unicodedata import normalize

from pypdf import PdfReader

from scripts.browser import load, serve
from scripts.notebooks import ROOT, read
from scripts.pdf import BUILD, PDF, SHRINK_TO_FIT, TEXT_WIDTH


def squeezed(text):
    return re.sub(r"\W", "", normalize("NFKC", text))


def test_each_lesson_is_where_the_contents_say():
    pages = PdfReader(PDF).pages
    contents = "\n".join(
        re.sub(r"[^\w\n]", "", normalize("NFKC", page.extract_text())) for page in pages[1:7]
    )
    for path in sorted(ROOT.glob("book/lessons/*.ipynb")):
        title = squeezed(read(path).cells[0].source.splitlines()[0])
        number = int(re.search(rf"(?m)^{title}\n?(\d+)$", contents)[1])
        text = pages[number - 1].extract_text()
        assert title in squeezed(text)
        assert str(number) in text.split()
        assert not re.search(r"\\[(\[]|\\frac", text)


def test_solutions_are_open_and_nothing_is_wider_than_the_paper(browser):
    page = browser.new_page(viewport={"width": TEXT_WIDTH, "height": 1000})
    page.emulate_media(media="print")
    with serve(BUILD) as url:
        load(page, f"{url}pdf/book.html")
    assert page.locator("details.solution").count() > 0
    assert page.locator("details:not([open]), .math:not(:has(mjx-container))").count() == 0
    page.evaluate(SHRINK_TO_FIT)
    too_wide = (
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent.slice(0, 80))"
    )
    assert page.locator("html, pre, div.math, .output").evaluate_all(too_wide) == []
    page.close()
