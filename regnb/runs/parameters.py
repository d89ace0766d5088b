"""Checking a notebook's parameters, which papermill passes on whatever their name or type."""

from itertools import takewhile
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from regnb.errors import RegnbError
from regnb.settings import METHODS, NAMES, PRESETS, Count, Positive, Rate, split_names, suggestion

# Typed as "1,2", which is all that `papermill -p` can pass, and handed to the notebook as a list.
SEVERAL = BeforeValidator(lambda value: split_names(str(value).strip("[]")) if not isinstance(value, list) else value)

# These are narrower than the types that a parameters cell can declare without vanishing from
# `papermill --help-notebook`. A name means the same in every notebook, and `Settings` checks its own.
RANGES: dict[str, Any] = {
    "source": Literal["live", "recorded"],
    "preset": Literal[tuple(PRESETS)],
    "shot_counts": Annotated[list[Count], Field(min_length=1), SEVERAL],
    "windows": Annotated[list[Count], SEVERAL],
    "widths": Annotated[list[Positive], SEVERAL],
    "rates": Annotated[list[Rate], SEVERAL],
    "methods": Annotated[list[Literal["lora", "qlora"]], SEVERAL],
    "systems": Annotated[list[str], SEVERAL],
    "example": Positive,
}
TYPES = {"str": str, "int": int, "float": float, "bool": bool}
Plain = str | int | float | list | dict | None
CONVERTING = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


def read_parameters(namespace: dict[str, Any]) -> dict[str, Any]:
    """The parameters in their types, from a mapping of their own or from a notebook's `globals()`.

    A notebook's are the names that have a type. papermill sets its values in a cell right after theirs, so any plain
    value that directly follows them came from papermill.
    """
    declared = namespace.get("__annotations__", {}) if "__builtins__" in namespace else dict.fromkeys(namespace)
    if not {"source", "output"} <= declared.keys() & namespace.keys():
        raise RegnbError(
            "Run the parameters cell first. It must begin with `from __future__ import annotations`, and declare "
            "`source: str` and `output: str`. In a script, give a mapping that has `source` and `output`."
        )
    names = [name for name in namespace if not name.startswith("_")]
    later = [name for name in names[names.index("output") :] if name not in declared]
    injected = list(takewhile(lambda name: isinstance(namespace[name], Plain), later))
    refuse_unknown(injected, list(declared))
    return {name: _converted(name, namespace[name], declared.get(name)) for name in [*declared, *injected]}


def refuse_unknown(names: list[str], declared: list[str]) -> None:
    """A notebook that has a parameter for one of the models takes every setting."""
    known = declared + NAMES if {"speaker", "describer", "listener"} & set(declared) else declared
    if unknown := [name for name in names if name not in known]:
        raise RegnbError(f"The notebook has no parameter {unknown[0]!r}. {suggestion(unknown[0], known)}")


def _converted(name: str, value: Any, annotation: Any) -> Any:
    if name in METHODS and not isinstance(value, Plain):  # a model of the user's own
        return value
    kind = RANGES.get(name) or TYPES.get(getattr(annotation, "__name__", annotation), Any)
    if kind is str and isinstance(value, float):  # `papermill -p` has turned 2.50 into 2.5
        raise RegnbError(f"Parameter {name!r} is text, but came as the number {value}. Pass it with papermill's -r.")
    typed = str(value) if isinstance(value, bool) and kind in (int, float) else value  # or it would pass as 0 or 1
    try:
        return TypeAdapter(kind, config=CONVERTING).validate_python(typed)
    except ValidationError as error:
        raise RegnbError(f"Parameter {name!r} is {value!r}: {error.errors()[0]['msg']}.") from error
