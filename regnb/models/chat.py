"""Users' text and pictures on their way into a model, before its template or a service's format is applied."""

import logging
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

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


START, END = " >>", " <<"


def unmarked(text: str) -> str:
    """Break up anything that looks like our markers around an expression."""
    return re.sub(r"([<>])(?=\1)", r"\1 ", text)


def inert(tokenizer: Any, text: str) -> str:
    """Break up text that spells a control token, such as `</s>`, so that it stays text.

    `split_special_tokens` is not enough: T5's ordinary vocabulary holds its control tokens too.
    """
    return _control_tokens(tokenizer).sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)


def encode_text(tokenizer: Any, text: str) -> list[int]:
    return tokenizer.encode(inert(tokenizer, text), add_special_tokens=False, verbose=False)


def last_tokens(tokenizer: Any, text: str, limit: int) -> str:
    """A text that is too long loses its start."""
    ids = encode_text(tokenizer, text)
    return tokenizer.decode(ids[-limit:]) if len(ids) > limit else text


def report_cuts(role: str, tokenizer: Any, prompts: Sequence[str], limit: int) -> None:
    if cut := sum(len(encode_text(tokenizer, prompt)) > limit for prompt in prompts):
        message = "%d of the %s's %d prompts are longer than %d tokens, and lose the start of their history."
        logging.getLogger("regnb").warning(message, cut, role, len(prompts), limit)


@cache
def _control_tokens(tokenizer: Any) -> re.Pattern[str]:
    # Gemma's added tokens include line breaks, which are ordinary text.
    tokens = [token for token in tokenizer.get_added_vocab() if len(token.strip()) > 1]
    return re.compile("|".join(map(re.escape, tokens)) or "(?!)")
