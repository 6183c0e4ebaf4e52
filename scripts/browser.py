"""Serve a built folder and open Chromium, for the PDF and the browser tests."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Yield the address of `folder`, which is a sub-path as on GitHub Pages."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()


@contextmanager
def chromium() -> Iterator[Browser]:
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if path is None:
        raise FileNotFoundError("Chromium is not on PATH. Install it, or set CHROMIUM to Chrome's path.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


def load(page: Page, url: str) -> None:
    """Open a page and wait until its maths is typeset."""
    page.goto(url, timeout=180_000)
    page.evaluate("async () => { await window.MathJax?.startup?.promise; await document.fonts.ready; }")


def open_solutions(page: Page) -> None:
    page.evaluate("document.querySelectorAll('article details:not(.hide)').forEach(d => d.open = true)")
