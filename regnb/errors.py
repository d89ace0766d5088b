from collections.abc import Iterator
from contextlib import contextmanager


class RegnbError(Exception):
    """A problem that the user can mend. The message names the place and the cause."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Goes around the import of a package that only one of regnb's extras installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise RegnbError(f'{error.name} is missing. In a clone of regnb, run: pip install ".[{extra}]"') from error
