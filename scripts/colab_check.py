"""Run each student notebook, alone in an empty folder, on the library versions of Colab (October 2026)."""

import sys
import tempfile
from pathlib import Path

from scripts import notebooks
from scripts.environment import GIT_URL, Environment

PYTHON = "3.13"
LIBRARIES = """
    numpy==2.1.3 pandas==2.2.3 scipy==1.16.3 matplotlib==3.10.0 scikit-learn==1.6.1 statsmodels==0.15.0
    ipython==7.34.0 ipykernel==6.17.1 jupyter_client==7.4.9 nbclient==0.10.4 sympy
"""


def main(scratch: Path) -> None:
    colab = Environment(scratch / "venv", PYTHON)
    colab.run("pip", "install", *LIBRARIES.split())
    before = colab.versions()
    # The first notebook's set-up cell installs the package, and its later cells use it without a restart.
    for path in notebooks.notebook_paths():
        if path.parent.name != "instructor":
            notebook, folder = notebooks.read(path), Path(tempfile.mkdtemp(dir=scratch))
            notebooks.write_setup_cell(notebook, GIT_URL)
            notebooks.write(notebook, folder / path.name)
            colab.run("jupyter-execute", path.name, cwd=folder)
            print("ran", path.relative_to(notebooks.ROOT), flush=True)
    after = colab.versions()
    upgraded = sorted(name for name in before if after.get(name) != before[name])
    if upgraded != ["scikit-learn"]:
        sys.exit(
            f"The set-up cell must upgrade scikit-learn alone, or Colab needs a restart. Got: {upgraded}"
        )
    print(f"Only scikit-learn was upgraded, to {after['scikit-learn']}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
