"""The list of recorded runs in `book/results`: which are stale, and making those again."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict

from regnb.records.atomic import write_files
from regnb.records.cache import digest
from regnb.runs import NOTEBOOKS, RESULTS
from regnb.runs.sweep import execute

ADAPTERS = Path(__file__).parents[1] / "adapters"
LIST, STAMPS = "recordings.yml", "stamps.json"


class Recording(BaseModel):
    """The list's first lines say what each field means."""

    model_config = ConfigDict(extra="forbid")

    notebook: str = ""
    parameters: dict[str, str | int] = {}
    command: list[str] = []
    weights: list[str] = []
    needs: list[str] = []
    keep: list[str] = []
    origin: str = ""


def listed(results: Path = RESULTS) -> dict[str, Recording]:
    return {name: Recording(**fields) for name, fields in yaml.safe_load((results / LIST).read_bytes()).items()}


def stamps(results: Path = RESULTS) -> dict[str, str]:
    """For each recording that a command makes, a hash of its entry, its weights and the recordings that it reads."""
    found: dict[str, str] = {}
    for name, recording in listed(results).items():
        files = sorted(path for folder in recording.weights for path in (ADAPTERS / folder).iterdir())
        contents = [hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest() for path in files]
        if not recording.origin:
            entry = recording.model_dump_json(exclude_defaults=True)
            found[name] = digest(entry, contents, [found[other] for other in recording.needs])[:12]
    return found


def stale(results: Path = RESULTS) -> list[str]:
    made = json.loads((results / STAMPS).read_bytes())
    return [name for name, stamp in stamps(results).items() if made.get(name) != stamp or not (results / name).is_dir()]


def record(name: str, results: Path = RESULTS) -> None:
    """Run it in `outputs/recordings`, and then put its tables in the place of the recorded ones."""
    recording, home, stamp = listed(results)[name], results.parents[1], stamps(results)[name]
    (output := home / "outputs" / "recordings" / name).mkdir(parents=True, exist_ok=True)
    if recording.notebook:
        parameters = recording.parameters | {"output": str(output)}
        execute(NOTEBOOKS / f"{recording.notebook}.ipynb", output.with_suffix(".ipynb"), parameters, home)
    else:
        program, *arguments = [word.format(output=output) for word in recording.command]
        subprocess.run([Path(sys.executable).with_name(program), *arguments], cwd=home, check=True)
    tables = [output / file for file in recording.keep] or output.glob("*.jsonl")
    made = json.loads((results / STAMPS).read_bytes()) | {name: stamp}
    stamped = {results / STAMPS: json.dumps(made, indent=1, sort_keys=True).encode() + b"\n"}
    write_files({results / name / path.name: path.read_bytes() for path in tables} | stamped)
