"""A chat with pictures, before a model's template or a service's format is applied to it."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from regnb.corpus import Mention, Picture
from regnb.errors import RegnbError
from regnb.records.cache import digest

# Some models read a photograph at its full size, as many thousands of tokens.
PICTURE_SIDE = 768


class Turn(NamedTuple):
    role: str
    parts: tuple[str | Picture, ...]


Chat = tuple[Turn, ...]


def turn(role: str, *parts: str | Picture) -> Turn:
    return Turn(role, parts)


def pictures_of(chat: Sequence[Turn]) -> list[Picture]:
    return [part for _, parts in chat for part in parts if isinstance(part, Picture)]


def shown(picture: Picture) -> Image.Image:
    image = picture.open(small=True)
    image.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
    return image


def chat_text(chat: Sequence[Turn]) -> str:
    """For people to read, with each picture's id in its place."""
    said = ("".join(part if isinstance(part, str) else f"<{part.id}>" for part in parts) for _, parts in chat)
    return "\n".join(f"{role.capitalize()}: {text}" for (role, _), text in zip(chat, said, strict=True))


def prompting_name(window: int, support: Sequence[Mention] = ()) -> str:
    """For a stage's name, which must differ whenever its prompts do."""
    examples = [(m.transcript(window), m.expression, m.description, [p.id for p in m.referents]) for m in support]
    return f"window={window}" + (f",shots={len(support)}@{digest(examples)[:7]}" if support else "")


def refuse_scored(support: Sequence[Mention], mentions: Sequence[Mention]) -> None:
    """Solved examples from a dialogue that is being scored would give its answers away."""
    if {m.dialogue.fingerprint for m in mentions} & {example.dialogue.fingerprint for example in support}:
        raise RegnbError("A support example comes from a dialogue that is being scored. Hold its set out.")
