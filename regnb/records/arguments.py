"""The public door. Arguments are checked here once, by their annotations, so that the code behind it can trust them."""

import inspect
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args

import pandas as pd

from regnb.corpus import Corpus, Mention, load_corpus
from regnb.errors import RegnbError
from regnb.records.tables import read_results


class _Wrong(Exception):
    """Says what an argument should be."""


@cache
def public(thing: Any, package: str = "") -> Any:
    """A function that accepts what is unambiguous and otherwise says what to give. Anything else stays as it is."""
    if not inspect.isfunction(thing):
        return thing
    signature = inspect.signature(thing)

    @wraps(thing)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        given = signature.bind(*arguments, **keywords)
        # Tables come last, so that swapped arguments are named before a path is read as one.
        for name in sorted(given.arguments, key=lambda name: signature.parameters[name].annotation is pd.DataFrame):
            value = given.arguments[name]
            try:
                if name != "seed" or value is not None:
                    given.arguments[name] = _accept(value, signature.parameters[name].annotation)
            except _Wrong as wanted:
                call = thing.__qualname__.removesuffix(".__init__")
                raise RegnbError(f"{call}: {name} is {_describe(value)}. Give {wanted}.") from None
        return thing(*given.args, **given.kwargs)

    checked.__module__ = package or thing.__module__  # where pickle will look for it
    return checked


def _accept(value: Any, kind: Any) -> Any:
    if isinstance(kind, UnionType) and NoneType in (kinds := get_args(kind)):
        if value is None:
            return None
        kind = kinds[0] if len(kinds) == 2 else str | Path if kind == str | Path | None else Any
    if kind in _KINDS:
        return _KINDS[kind](value)
    if getattr(kind, "_is_protocol", False):
        methods = [name for name, member in vars(kind).items() if callable(member) and not name.startswith("_")]
        if inspect.isclass(value) or not any(hasattr(value, name) for name in methods):
            raise _Wrong(
                f"an object with {' and '.join(methods)}, such as one made by {_MAKERS.get(kind.__name__, 'you')}"
            )
    elif inspect.isclass(kind) and kind.__module__.startswith("regnb.") and not isinstance(value, kind):
        raise _Wrong(f"a {kind.__name__}, such as {_MAKERS.get(kind.__name__, f'{kind.__name__}(...)')}")
    return value


def _corpus(value: Any) -> Corpus:
    if not isinstance(value, Corpus | str | os.PathLike):
        raise _Wrong("a corpus, as `load_corpus` returns it")
    return value if isinstance(value, Corpus) else load_corpus(_path(value))


def _mentions(value: Any) -> Sequence[Mention]:
    if isinstance(value, Corpus | Mention):
        return value.targets if isinstance(value, Corpus) else [value]
    if isinstance(value, Iterable):
        mentions = value if isinstance(value, Sequence) else list(value)
        if all(isinstance(mention, Mention) for mention in mentions):
            return mentions
    raise _Wrong("mentions, such as `corpus.targets`")


def as_table(value: Any) -> pd.DataFrame:
    if isinstance(value, str | os.PathLike):
        return read_results(_path(value))
    if isinstance(value, list) and value and all(isinstance(row, Mapping) for row in value):
        return pd.DataFrame(value)
    if not isinstance(value, pd.DataFrame):
        raise _Wrong("a pandas DataFrame")
    return value


def _path(value: Any) -> str | Path:
    if not isinstance(value, str | os.PathLike):
        raise _Wrong("a name or a path")
    return value if isinstance(value, str) else Path(value)


def _number(value: Any) -> Any:
    if not hasattr(value, "__float__") or getattr(value, "ndim", None) or math.isnan(value):
        raise _Wrong("a number")
    return value


def _whole_number(value: Any) -> Any:
    if math.isinf(_number(value)):
        return value
    if value != int(value):
        raise _Wrong("a whole number")
    return int(value)


def _describe(value: Any) -> str:
    if inspect.isclass(value):
        return f"the class {value.__name__}"
    return repr(value)[:80] if isinstance(value, str | int | float | None) else f"a {type(value).__name__}"


_KINDS: dict[Any, Callable[[Any], Any]] = {
    Corpus: _corpus,
    Sequence[Mention]: _mentions,
    pd.DataFrame: as_table,
    pd.DataFrame | str | Path: as_table,
    str | Path: _path,
    float: _number,
    int: _whole_number,
}
_MAKERS = {
    "Describer": "LocalDescriber()",
    "Listener": "LocalListener()",
    "Log": 'load_log("sample")',
    "Mention": "corpus.targets[0]",
    "Speaker": "LocalSpeaker()",
}
