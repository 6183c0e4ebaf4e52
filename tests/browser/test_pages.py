"""What holds on every page."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup

from scripts.browser import open_solutions
from scripts.notebooks import pages_by_part, repository_address
from scripts.pdf import BUILD, PDF

SITE = BUILD / "html"
every_page = pytest.mark.parametrize("name", [name for part in pages_by_part().values() for name in part])

PROSE = """() => {
    const article = document.querySelector("article.bd-article").cloneNode(true);
    article.querySelectorAll("pre, code, script, style, mjx-container").forEach(node => node.remove());
    return article.textContent;
}"""


@cache
def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def anchors(path):
    return {element["id"] for element in parse(path).select("[id]")}


def serious_violations(page):
    # The inside of an equation is thousands of nodes, and is hidden from screen readers in favour of MathML.
    options = {"resultTypes": ["violations"], "preload": False}  # preloading misreads the theme's @import
    results = Axe().run(page, context={"exclude": ["mjx-container"]}, options=options)
    return [
        (violation["id"], node["html"][:120], node["failureSummary"][:250])
        for violation in results.response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]


@every_page
def test_reads_on_a_phone_and_in_both_themes(visit, name):
    page = visit(name, width=375)
    open_solutions(page)
    unrendered = ".math:not(:has(mjx-container)), mjx-merror, mjx-mtext[style*='color: red']"
    assert page.locator(unrendered).evaluate_all("all => all.map(e => e.closest('.math').textContent)") == []
    assert re.findall(r".{0,30}(?:\\[a-zA-Z]{2,}|\$\$|[_^]\{).{0,30}", page.evaluate(PROSE)) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert serious_violations(page) == []

    page.set_viewport_size({"width": 1280, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.wait_for_selector("html[data-theme=dark]")
    page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    assert serious_violations(page) == []


@every_page
def test_links_lead_somewhere(name):
    path, broken = SITE / f"{name}.html", []
    for link in parse(path).select("a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if not target.is_file() or (url.fragment and unquote(url.fragment) not in anchors(target)):
                broken.append(link["href"])
    assert broken == []
    assert parse(path).select(f"a[href$='{PDF.name}']")


def test_launch_buttons_appear_only_with_an_address():
    lesson = parse(SITE / "book/lessons/01-loss-matrix.html")
    links = [link["href"] for link in lesson.select(".dropdown-launch-buttons a")]
    repository = repository_address().removeprefix("https://github.com")
    assert len(links) == (2 if repository else 0)
    assert all(repository in link and link.endswith("book/lessons/01-loss-matrix.ipynb") for link in links)
