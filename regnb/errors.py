from collections.abc import Iterator
from contextlib import contextmanager


class RegnbError(Exception):
    """A problem that the user can mend. The message names the place and the cause."""


class OverBudget(RegnbError):
    """A service would be sent more tokens than the user allows, so whatever asked must stop."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Goes around the import of a package that only one of regnb's extras installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise RegnbError(f'{error.name} is missing. In a clone of regnb, run: pip install ".[{extra}]"') from error
