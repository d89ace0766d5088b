"""Checking a notebook's parameters, which papermill passes on whatever their name or type."""

import ast
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from regnb.errors import RegnbError
from regnb.runs.mentions import split_names

# Typed as "1,2", which is all that `papermill -p` can pass, and handed to the notebook as a list.
SEVERAL = BeforeValidator(lambda value: split_names(value.strip("[]")) if isinstance(value, str) else value)

# A name means the same in every notebook. These are narrower than the types that a parameters cell can
# declare without vanishing from `papermill --help-notebook`.
RANGES: dict[str, Any] = {
    "source": Literal["live", "recorded"],
    "precision": Literal["auto", "float32", "bfloat16", "nf4"],
    "preset": Literal["laptop", "best", "paper"],
    "unit": Literal["dialogue", "mention"],
    "shot_counts": Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1), SEVERAL],
    "windows": Annotated[list[Annotated[int, Field(ge=0)]], SEVERAL],
    "widths": Annotated[list[Annotated[int, Field(ge=1)]], SEVERAL],
    "rates": Annotated[list[Annotated[float, Field(gt=0)]], Field(min_length=1), SEVERAL],
    "methods": Annotated[list[Literal["lora", "qlora"]], Field(min_length=1), SEVERAL],
    "weight": Annotated[float, Field(ge=0, le=1)],
    **dict.fromkeys(("speaker_rate", "describer_rate"), Annotated[float, Field(gt=0)]),
    **dict.fromkeys(
        ("mentions", "training_mentions", "speaker_mentions", "window", "shots", "seed"), Annotated[int, Field(ge=0)]
    ),
    **dict.fromkeys(
        ("beam_width", "example", "scaling", "speaker_epochs", "describer_epochs"), Annotated[int, Field(ge=1)]
    ),
}
TYPES = {"str": str, "int": int, "float": float, "bool": bool}


def check_parameters(namespace: dict[str, Any]) -> dict[str, Any]:
    """Convert the parameters in a notebook's `globals()` to their declared types, and return them.

    The cells that have run are in IPython's `In`. The parameters cell is the latest with `source: str = ...`,
    and papermill's own begins with `# Parameters`.
    """
    cells = [(text, _statements(text)) for text in namespace["In"]]
    annotated = [
        {ast.unparse(line.target): ast.unparse(line.annotation) for line in lines if isinstance(line, ast.AnnAssign)}
        for _, lines in cells
    ]
    declared = next((names for names in reversed(annotated) if "source" in names), None)
    if declared is None:
        raise RegnbError('Run the parameters cell first. It must declare `source: str = "live"`.')
    injected = [line for text, lines in cells if text.startswith("# Parameters\n") for line in lines]
    names = [ast.unparse(line.targets[0]) for line in injected if isinstance(line, ast.Assign)]
    problems = [unknown_parameter(name, list(declared)) for name in names if name not in declared]

    values = {}
    for name, annotation in declared.items():
        try:
            values[name] = _convert(namespace[name], TYPES.get(annotation, Any), RANGES.get(name, Any))
        except ValidationError as error:
            problems.append(f"Parameter {name!r} is {namespace[name]!r}: {error.errors()[0]['msg']}.")
    if problems:
        raise RegnbError("\n".join(problems))
    namespace.update(values)
    return values


def unknown_parameter(name: str, declared: list[str]) -> str:
    nearest = get_close_matches(name, declared, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"It has {', '.join(declared)}."
    return f"The notebook has no parameter {name!r}. {hint}"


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
