"""Set the repository's address in the site's configuration, the set-up cells and the instructions."""

import argparse
import re
from pathlib import Path

from scripts import notebooks

#: Stands for the address in Markdown files until there is one.
PLACEHOLDER = "REPOSITORY_URL"


def set_address(url: str, branch: str = "main", root: Path = notebooks.ROOT) -> list[Path]:
    """Write the address everywhere, and return the files that changed. Launch buttons open `branch`."""
    url = url.strip().rstrip("/").removesuffix(".git")
    if not re.fullmatch(r"https://github\.com/[\w-]+/[\w.-]+", url):
        raise ValueError(
            f"Colab opens notebooks from GitHub: give https://github.com/OWNER/NAME, not {url!r}."
        )
    if not re.fullmatch(r"[\w./-]+", branch):
        raise ValueError(f"A branch's name has letters, digits and . / - _ only, not {branch!r}.")
    old = notebooks.repository_address(root) or PLACEHOLDER
    config, stored = root / "_config.yml", notebooks.notebook_paths(root)
    pages = [root / "README.md", *sorted(root.glob("book/*/*.md"))]
    before = {path: path.read_text(encoding="utf-8") for path in [config, *pages, *stored]}

    repository = f'repository:\n  url: "{url}"\n  branch: "{branch}"'
    after = {config: re.sub(r"(?m)^repository:(\n  .*)+", repository, before[config])}
    after |= {page: re.sub(rf"{re.escape(old)}(?![\w-])", url, before[page]) for page in pages}
    for path in stored:
        notebook = notebooks.read(path)
        notebooks.write_setup_cell(notebook, url)
        after[path] = notebooks.as_text(notebook)

    changed = [path for path in before if after[path] != before[path]]
    for path in changed:
        path.write_text(after[path], encoding="utf-8", newline="\n")
    return changed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="https://github.com/OWNER/NAME")
    parser.add_argument("--branch", default="main", help="the branch that Colab and Binder open")
    arguments = parser.parse_args()
    try:
        print(f"Changed {len(set_address(arguments.url, arguments.branch))} files. Commit and push them.")
    except ValueError as error:
        parser.error(str(error))
