"""Systems choose, a judge scores, and a table compares."""

import pkgutil
import re
import sys
from pathlib import Path
from typing import Any

from regnb.errors import RegnbError, cause_of
from regnb.settings import with_method


def is_import(name: str | Path) -> bool:
    return bool(re.fullmatch(r"(?!openai:|open_clip:)[\w.]+:[\w.]+", str(name)))


def load_object(name: str, method: str) -> Any:
    return with_method(resolve(name), method)


def resolve(name: str) -> Any:
    """The module may lie in the working directory."""
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise RegnbError(f"Cannot import {name}: {cause_of(error)}.") from error
