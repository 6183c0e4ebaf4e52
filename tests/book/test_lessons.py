"""The standard of a lesson, as docs/writing-a-lesson.md states it. One lesson: `-k 03-sigmoid`."""

import re
from dataclasses import dataclass

import pytest

from scripts import notebooks

PATHS = sorted(notebooks.ROOT.glob("book/lessons/*.ipynb"))


@dataclass
class Lesson:
    number: int
    cells: list

    @property
    def text(self):
        return "\n\n".join(map(prose, self.cells))

    def assert_numbered(self, pattern, at_least):
        found = re.findall(pattern, self.text, flags=re.MULTILINE)
        assert found == [f"{self.number}.{i + 1}" for i in range(len(found))]
        assert len(found) >= at_least


def prose(cell):
    """A cell's Markdown, written or computed, without its code blocks."""
    computed = [output.get("data", {}).get("text/markdown", "") for output in cell.get("outputs", [])]
    text = cell.source if cell.cell_type == "markdown" else "\n\n".join(computed)
    return re.sub(r"(?s)```.*?```", "", text).strip()


def count_figures(cell):
    shown = [output.get("data", {}) for output in cell.get("outputs", [])]
    return sum("image/png" in data or 'class="course-figure"' in data.get("text/html", "") for data in shown)


def count_words(text):
    return len(re.findall(r"[^\W\d][\w'’-]*", re.sub(r"(?s)\$\$.*?\$\$|(?<!\\)\$.*?\$|<\w+>", " ", text)))


def without_exercises(text):
    return re.sub(r"(?ms)^## (Self-check|Exercises).*?(?=^## |\Z)", "", text)


@pytest.fixture(params=PATHS, ids=lambda path: path.stem)
def lesson(request):
    return Lesson(int(request.param.name[:2]), notebooks.read(request.param).cells)


def test_has_one_numbered_title(lesson):
    assert lesson.text.startswith(f"# {lesson.number}. ")
    assert len(re.findall(r"(?m)^# ", lesson.text)) == 1


def test_teaches_in_roughly_1500_to_3000_words(lesson):
    assert 1500 <= count_words(without_exercises(lesson.text)) <= 3500


def test_has_four_numbered_figures_before_the_exercises(lesson):
    lesson.assert_numbered(r"^\*\*Figure (\d+\.\d+)\.\*\*", at_least=4)
    assert without_exercises(lesson.text).count("**Figure ") >= 4


def test_each_figure_has_a_caption_and_each_caption_a_figure(lesson):
    in_solution = False
    for cell, following in zip(lesson.cells, [*map(prose, lesson.cells[1:]), ""], strict=True):
        if prose(cell).startswith("#"):
            in_solution = cell.source == notebooks.SOLUTION
        captioned = following.startswith("**Figure ")
        if captioned or not in_solution:
            assert count_figures(cell) == captioned, f"one figure, then its caption:\n{cell.source}"


def test_equations_are_numbered_in_order(lesson):
    lesson.assert_numbered(r"\\tag\{(.*?)\}", at_least=0)


def test_figures_and_exercises_that_it_cites_exist(lesson):
    for kind, number in re.findall(rf"(?i)\b(figure|exercise) ({lesson.number}\.\d+)", lesson.text):
        assert re.search(rf"(?m)^(\*\*|### ){kind.title()} {re.escape(number)}\b", lesson.text), number


def test_has_six_solved_exercises(lesson):
    lesson.assert_numbered(r"^### Exercise (\d+\.\d+)", at_least=6)
    for exercise in re.findall(r"(?ms)^### Exercise .*?(?=^#{1,3} |\Z)", lesson.text):
        question, _, solution = exercise.partition(notebooks.SOLUTION + "\n")
        assert count_words(solution) >= 10, f"no explained solution:\n{question}"


def test_some_solutions_are_code_that_runs(lesson):
    sources = [cell.source for cell in lesson.cells]
    assert any(cell.get("outputs") for cell in lesson.cells[sources.index(notebooks.SOLUTION) :])


def test_has_three_self_checks_with_explained_answers(lesson):
    lesson.assert_numbered(r"^\*\*Self-check (\d+\.\d+)\.\*\*", at_least=3)
    for check in lesson.text.split("**Self-check ")[1:]:
        answer = re.search(r"(?s)<details>\s*<summary>Answer</summary>\n\n(.*?)\n\n</details>", check)
        assert answer and count_words(answer[1]) >= 10, f"no folded, explained answer:\n{check[:300]}"
