from collections.abc import Iterator
from contextlib import contextmanager

MAX_CAUSE = 300


class RegnbError(Exception):
    """A problem that the user can mend. The message names the place and the cause."""


class ServiceError(RegnbError):
    """A service is down or refuses, so whatever asked must stop. Nothing that follows from this is a result."""


class OverBudget(ServiceError):
    """A service would be sent more tokens than the user allows."""


def cause_of(error: BaseException) -> str:
    """One short line, whatever someone else's code has raised."""
    cause = str(error) if isinstance(error, RegnbError) else f"{type(error).__name__}: {error}"
    line = " ".join(cause.encode(errors="replace").decode().split())
    return line if len(line) <= MAX_CAUSE else f"{line[:MAX_CAUSE]}…"


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Goes around the import of a package that only one of regnb's extras installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise RegnbError(f'{error.name} is missing. In a clone of regnb, run: pip install ".[{extra}]"') from error
