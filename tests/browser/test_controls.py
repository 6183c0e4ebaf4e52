"""The menu, the search, the folds and the sliders, used as a reader uses them."""

import pytest
from playwright.sync_api import expect

from scripts.notebooks import ROOT

LESSON = "book/lessons/01-loss-matrix"


def test_the_root_leads_to_the_welcome_page(visit):
    page = visit("book/welcome")
    page.goto(page.url.replace("book/welcome.html", ""), wait_until="commit")
    page.wait_for_url("**/book/welcome.html")
    expect(page.locator("article h1")).to_be_visible()


def test_the_phone_menu_opens_another_lesson(visit):
    page = visit(LESSON, width=375)
    page.locator("button.primary-toggle:visible").click()
    page.locator("dialog[open] a[href$='03-sigmoid.html']").click()
    expect(page.locator("article h1")).to_contain_text("3. ")


def test_search_finds_a_lesson(visit):
    page = visit(LESSON)
    page.locator(".search-button__button:visible").first.click()
    page.keyboard.type("sigmoid")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a[href*='03-sigmoid']").first).to_be_visible()


@pytest.mark.parametrize("label", ["Solution", "Answer"])
def test_a_fold_is_shut_until_opened_by_keyboard(visit, label):
    fold = visit(LESSON, width=375).locator(f"details:has(> summary:text-is('{label}'))").first
    expect(fold.locator("p").first).to_be_hidden()
    fold.locator("summary").first.press("Enter")
    expect(fold.locator("p").first).to_be_visible()


def test_the_setup_cell_is_not_on_the_site(visit):
    expect(visit(LESSON).locator("article.bd-article")).not_to_contain_text("REPOSITORY")


@pytest.mark.parametrize("function", ["threshold", "likelihood", "descent", "ridge", "simplex"])
def test_each_slider_moves_its_figure_by_keyboard(visit, function):
    lessons = sorted(ROOT.glob("book/lessons/*.ipynb"))
    using = [path for path in lessons if f"interactive.{function}(" in path.read_text(encoding="utf-8")]
    assert using, f"no lesson calls interactive.{function}"
    page = visit(f"book/lessons/{using[0].stem}", width=375)
    address, sliders = page.url, page.locator(".course-figure").get_by_role("slider").all()
    assert sliders

    for slider in sliders:
        expect(slider).not_to_have_accessible_name("")
        figure, states = slider.locator("xpath=ancestor::div[@class='course-figure']"), []
        for key in ("Home", "ArrowRight", "End"):
            slider.press(key)
            pictures = figure.locator("img").evaluate_all(
                "all => Promise.all(all.map(i => i.decode().then(() => i.src)))"
            )
            states.append(
                (slider.get_attribute("aria-valuetext"), figure.get_by_role("status").inner_text(), pictures)
            )
        first, second, last = states
        assert first[0] != second[0]
        assert all(before != after for before, after in zip(first, last, strict=True))
    assert page.url == address
