"""A conversation as a small file. It holds the events, and no weights."""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from regnb.corpus import Picture
from regnb.corpus.files import read_json
from regnb.errors import RegnbError
from regnb.partner.memory.events import KINDS, Event, Mentioned, Said, Shown
from regnb.partner.memory.state import View
from regnb.records.atomic import write_own

FORMAT, VERSION = "regnb-conversation", 1

logger = logging.getLogger("regnb")


class File(BaseModel):
    path: Path
    sha256: str


class Saved(BaseModel):
    view: View
    pictures: dict[str, File]
    descriptions: dict[str, list[str]]
    models: dict[str, str]
    """What was given in the place of the defaults. A file only names them, and never loads one."""
    offered: dict[str, tuple[str, ...]]
    events: list[Any]

    def write(self, path: str | Path, overwrite: bool) -> None:
        events = [{"kind": type(event).__name__.lower(), **asdict(event)} for event in self.events]
        fields = {"format": FORMAT, "version": VERSION, **self.model_dump(mode="json", exclude={"events"})}
        write_own(
            path,
            json.dumps(fields | {"events": events}).encode(),
            lambda start: FORMAT.encode() in start[:50],
            overwrite,
        )

    @classmethod
    def read(cls, path: str | Path) -> "Saved":
        try:
            fields = read_json(Path(path).expanduser())
            if fields["format"] != FORMAT:
                raise ValueError(f"its format is {fields['format']!r}")
            if fields["version"] != VERSION:
                raise RegnbError(f"{path} has format version {fields['version']}. Upgrade regnb to read it.")
            kinds: dict[str, TypeAdapter[Event]] = {name: TypeAdapter(kind) for name, kind in KINDS.items()}
            events = [kinds[event["kind"]].validate_python(event) for event in fields["events"]]
            _check_order(events)
            return cls.model_validate(fields | {"events": events})
        except (ValueError, LookupError, TypeError) as error:
            raise RegnbError(
                f"{path} is not a whole saved conversation: {' '.join(str(error).split())[:200]}"
            ) from error

    def check(self, pictures: dict[str, Picture], models: dict[str, str]) -> None:
        for name, file in self.pictures.items():
            if name not in pictures:
                raise RegnbError(f"Picture {name!r} of the saved conversation is missing from the pictures.")
            if pictures[name].digest() != file.sha256:
                raise RegnbError(
                    f"Picture {name!r} has changed since the conversation was saved: {pictures[name].path}"
                )
        for role in sorted(models.keys() | self.models.keys()):
            if (then := self.models.get(role, "the default")) != (now := models.get(role, "the default")):
                logger.warning("The conversation was saved with %s as its %s, and goes on with %s.", then, role, now)


def _check_order(events: list[Event]) -> None:
    """A file that has lost an event would otherwise put a mention into the wrong message."""
    if events and not isinstance(events[0], Shown):
        raise ValueError("it does not begin with the pictures")
    text = None
    for number, event in enumerate(events, 1):
        text = event.text if isinstance(event, Said) else text
        if isinstance(event, Mentioned) and (text is None or event.end > len(text)):
            raise ValueError(f"event {number} is a mention whose message is missing")
