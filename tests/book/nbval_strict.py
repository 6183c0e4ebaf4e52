"""A pytest plugin that closes two gaps in strict nbval: it passes unexecuted cells, and ignores images."""

import base64
import io
import os

import numpy as np
import pytest
from PIL import Image

# With the pinned Matplotlib, which carries its own fonts, processors differ only by faint anti-aliasing.
FAINT = 32  # of 255 levels
STRAY_PIXELS = 20  # fewer than one changed digit


def pytest_configure():
    os.environ["TQDM_DISABLE"] = "1"  # on a slow machine a progress bar would appear among the outputs


def images(outputs):
    encoded = [out["data"]["image/png"] for out in outputs if "image/png" in out.get("data", {})]
    pictures = [Image.open(io.BytesIO(base64.b64decode(text))) for text in encoded]
    return [np.asarray(picture.convert("RGBA"), dtype=np.int16) for picture in pictures]


def look_alike(stored, drawn):
    return stored.shape == drawn.shape and (abs(stored - drawn).max(axis=2) > FAINT).sum() <= STRAY_PIXELS


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    if hasattr(item, "cell") and item.parent.compare_outputs:
        if item.cell.execution_count is None:
            item.raise_cell_error("This cell was never executed: run `make refresh`")
        stored, drawn = images(item.cell.outputs), images(item.test_outputs)
        if len(stored) != len(drawn) or not all(map(look_alike, stored, drawn)):
            item.raise_cell_error("The stored image is not what this cell draws: run `make refresh`")
    return result
