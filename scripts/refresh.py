"""Run notebooks and store their outputs: `python -m scripts.refresh NOTEBOOK...`."""

import os
import sys
import time
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from scripts import notebooks


def refresh(notebook: NotebookNode, path: Path) -> None:
    """Run `notebook` and write it to `path`. If a cell fails, the file is left as it was."""
    address = notebooks.repository_address()
    notebooks.normalise(notebook, address)
    client = NotebookClient(notebook, timeout=300, record_timing=False, coalesce_streams=True)
    client.execute(cwd=path.parent, env=os.environ | {"TQDM_DISABLE": "1"})  # no stored progress bars
    notebooks.normalise(notebook, address)  # the kernel has written its version into the metadata
    notebooks.write(notebook, path)


def main(paths: list[Path]) -> None:
    failed = []
    for path in paths:
        start = time.perf_counter()
        try:
            refresh(notebooks.read(path), path)
        except CellExecutionError as error:
            print(error, file=sys.stderr)
            failed.append(str(path))
        print(f"{time.perf_counter() - start:5.1f} s  {path}", flush=True)
    if failed:
        sys.exit(f"A cell failed, so these are unchanged: {', '.join(failed)}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
