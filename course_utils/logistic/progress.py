"""A progress bar that appears only when there is a wait."""

from functools import partial

from tqdm import tqdm

PATIENCE = 5  # seconds

progress = partial(tqdm, leave=False, delay=PATIENCE)  # takes the items, a title, and a generator's length
