"""What a long run shows while it works."""

import logging
import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(label: str, total: int, done: int = 0) -> tqdm:
    """A progress bar that stays hidden for quick steps.

    It writes to the process's own standard error, which a kernel shows in the notebook and passes on to the
    terminal. `sys.stderr` would reach only the notebook, so a papermill run would look stalled.
    """
    return tqdm(desc=label, total=total, initial=done, file=sys.__stderr__, delay=2, mininterval=2, ncols=90)


def progress_over(label: str, items: Sequence[Item]) -> Iterator[Item]:
    with progress(label, len(items)) as bar:
        for item in items:
            yield item
            bar.update()


def report_progress() -> None:
    """Show regnb's own notes, such as how many mentions a model trains on, on standard error."""
    logger = logging.getLogger("regnb")
    if not logger.handlers:
        logger.addHandler(logging.StreamHandler(sys.__stderr__))
        logger.setLevel(logging.INFO)
        logger.propagate = False
