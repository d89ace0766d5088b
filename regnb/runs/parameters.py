"""Checking a notebook's parameters, which papermill passes on whatever their name or type."""

import ast
from contextlib import suppress
from typing import Annotated, Any, Literal, get_type_hints

import psutil
from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from regnb.errors import RegnbError
from regnb.settings import NAMES, PRESETS, Count, Positive, Rate, Settings, split_names, suggestion

# Typed as "1,2", which is all that `papermill -p` can pass, and handed to the notebook as a list.
SEVERAL = BeforeValidator(lambda value: split_names(value.strip("[]")) if isinstance(value, str) else value)

# A name means the same in every notebook. These are narrower than the types that a parameters cell can
# declare without vanishing from `papermill --help-notebook`. The other parameters have theirs in `Settings`.
RANGES: dict[str, Any] = {
    "source": Literal["live", "recorded"],
    "preset": Literal["laptop", "fast", "paper"],
    "shot_counts": Annotated[list[Count], Field(min_length=1), SEVERAL],
    "windows": Annotated[list[Count], SEVERAL],
    "widths": Annotated[list[Positive], SEVERAL],
    "rates": Annotated[list[Rate], SEVERAL],
    "methods": Annotated[list[Literal["lora", "qlora"]], SEVERAL],
    "systems": Annotated[list[str], SEVERAL],
    "speaker_mentions": Count,
    "example": Positive,
}
TYPES = {"str": str, "int": int, "float": float, "bool": bool}


def check_parameters(namespace: dict[str, Any]) -> dict[str, Any]:
    """Convert the parameters to their types, and return them.

    They are a mapping of their own, or a notebook's `globals()`. Only its history tells which names are parameters.
    """
    if _is_plain(namespace):
        declared, problems = dict.fromkeys(namespace, ""), []
    else:
        declared = {name: ast.unparse(line.annotation) for name, line in _declared(namespace).items()}
        problems = [unknown_parameter(name, list(declared)) for name in _injected(namespace) if name not in declared]
    ranges = get_type_hints(Settings, include_extras=True) | RANGES
    values = {}
    for name, annotation in declared.items():
        try:
            value = _as_typed(name, namespace[name]) if annotation == "str" else namespace[name]
            values[name] = _convert(value, TYPES.get(annotation, Any), ranges.get(name, Any))
        except ValidationError as error:
            problems.append(f"Parameter {name!r} is {namespace[name]!r}: {error.errors()[0]['msg']}.")
    if problems:
        raise RegnbError("\n".join(problems))
    namespace.update(values)
    return values


def given_parameters(namespace: dict[str, Any]) -> set[str]:
    """Those that the user passed to papermill or, where the cell takes its defaults from `Settings`, wrote out."""
    if _is_plain(namespace):
        return {name for name, value in namespace.items() if value != getattr(Settings, name, None)}
    written = {name: ast.unparse(line.value) for name, line in _declared(namespace).items() if line.value}
    defaulted = {name for name, value in written.items() if value == f"Settings.{name}"}
    spelt_out = {name for name in written.keys() - defaulted if name in NAMES and written[name] != "'auto'"}
    return set(_injected(namespace)) | (spelt_out if defaulted else set())


def preset_changes(parameters: dict[str, Any], given: set[str]) -> dict[str, Any]:
    """What the preset sets. A parameter that the user gave, or changed from its default, stays as it is."""
    defaults = vars(Settings()) | PRESETS["laptop"]
    preset = PRESETS["laptop"] | PRESETS[parameters.get("preset", "laptop")]

    def is_open(name: str) -> bool:
        if name not in parameters:
            return name in NAMES
        return parameters[name] == [] or (name not in given and parameters[name] in (defaults[name], "auto"))

    return {name: value for name, value in preset.items() if is_open(name)}


def unknown_parameter(name: str, declared: list[str]) -> str:
    return f"The notebook has no parameter {name!r}. {suggestion(name, declared)}"


def _is_plain(namespace: dict[str, Any]) -> bool:
    return "__builtins__" not in namespace and "In" not in namespace and {"source", "output"} <= namespace.keys()


def _declared(namespace: dict[str, Any]) -> dict[str, ast.AnnAssign]:
    """The cells that have run are in IPython's `In`. The parameters cell is the latest with `source: str = ...`."""
    for cell in reversed(namespace.get("In", [])):
        lines = {ast.unparse(line.target): line for line in _statements(cell) if isinstance(line, ast.AnnAssign)}
        if "source" in lines:
            return lines
    raise RegnbError(
        'Run the parameters cell first. It must declare `source: str = "live"`. '
        "In a script, give a mapping that has `source` and `output`."
    )


def _injected(namespace: dict[str, Any]) -> list[str]:
    lines = [line for cell in namespace["In"] if cell.startswith("# Parameters\n") for line in _statements(cell)]
    return [ast.unparse(line.targets[0]) for line in lines if isinstance(line, ast.Assign)]


def _as_typed(name: str, value: Any) -> Any:
    """`papermill -p` turns 2.50 into 2.5 and 007 into 7. Its command line still has what was typed."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    with suppress(psutil.Error, ValueError):
        for words in (process.cmdline() for process in psutil.Process().parents()[:3]):
            for flag, key, typed in reversed(list(zip(words, words[1:], words[2:], strict=False))):
                if flag in ("-p", "--parameters") and key == name and float(typed) == value:
                    return typed
    if isinstance(value, float) and name not in RANGES:
        raise RegnbError(f"Parameter {name!r} is text, but came as the number {value}. Pass it with papermill's -r.")
    return value


def _convert(value: Any, kind: Any, allowed: Any) -> Any:
    if isinstance(value, list) and SEVERAL in getattr(allowed, "__metadata__", ()):
        kind = Any
    if isinstance(value, bool) and kind in (int, float):
        value = str(value)  # or it would pass as 0 or 1
    typed = TypeAdapter(kind, config=ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)).validate_python(value)
    return TypeAdapter(allowed).validate_python(typed)


def _statements(cell: str) -> list[ast.stmt]:
    try:
        return ast.parse(cell).body
    except SyntaxError:  # a cell that a reader mistyped earlier on
        return []
