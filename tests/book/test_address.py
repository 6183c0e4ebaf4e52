"""One command sets the repository's address, and until then nothing is installed by name."""

import importlib.util
import shutil
import subprocess

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from scripts import notebooks
from scripts.address import PLACEHOLDER, set_address

FIRST, FORK = "https://github.com/owner/course", "https://github.com/lecturer/fork"


@pytest.fixture
def root(tmp_path):
    shutil.copy(notebooks.ROOT / "_config.yml", tmp_path)
    (tmp_path / "README.md").write_text(f"git clone {notebooks.repository_address() or PLACEHOLDER} course")
    for folder in ("book/lessons", "book/assignments", "instructor"):
        (tmp_path / folder).mkdir(parents=True)
        notebook = new_notebook(cells=[new_code_cell("1")])
        notebooks.normalise(notebook, "")
        notebooks.write(notebook, tmp_path / folder / "one.ipynb")
    return tmp_path


def test_a_fork_replaces_the_address_everywhere(root):
    set_address(FIRST, root=root)
    changed = set_address(f"{FORK}.git/", "published", root)
    assert sorted(changed) == sorted(root.rglob("*.*"))
    assert all(FORK in path.read_text() and FIRST not in path.read_text() for path in changed)
    assert notebooks.read_config(root)["repository"] == {"url": FORK, "branch": "published"}
    assert set_address(FORK, "published", root) == []


@pytest.mark.parametrize("url", ["", "course-utils", "git@github.com:owner/course.git", f'{FIRST}"'])
def test_a_bad_address_changes_nothing(root, url):
    before = {path: path.read_bytes() for path in root.rglob("*.*")}
    with pytest.raises(ValueError, match="OWNER/NAME"):
        set_address(url, root=root)
    assert before == {path: path.read_bytes() for path in before}


def test_the_setup_cell_installs_only_when_needed_and_only_by_address(monkeypatch):
    installed = []
    monkeypatch.setattr(subprocess, "run", lambda command, check: installed.append(command[-1]))
    exec(notebooks.setup_source(FIRST), {})
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="Set REPOSITORY"):
        exec(notebooks.setup_source(""), {})
    assert installed == []
    exec(notebooks.setup_source(FIRST), {})
    assert installed == [f"git+{FIRST}"]
