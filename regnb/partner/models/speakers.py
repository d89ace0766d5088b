"""A user's own speaker: a larger chat model, a service or an object. It describes and answers in the place of ours."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import cache as once
from functools import partial
from pathlib import Path
from typing import Any

from regnb.corpus import Picture
from regnb.errors import RegnbError
from regnb.method.speaker.local import network_of
from regnb.method.speaker.prompts import labelled_rivals
from regnb.models.beams import BeamSearch
from regnb.models.chat import Turn, turn
from regnb.models.checkpoint import Checkpoint
from regnb.models.service import BUDGET, CONCURRENCY, ChatService, Request
from regnb.records.cache import Cache
from regnb.settings import is_served, served_at

DESCRIBE = (
    "\nWrite five short noun phrases that a friend would say to point out this picture. Each rests on a different "
    "detail that is plain to see. Put them on one line, with semicolons between them, and write nothing else."
)
ANSWER = "\nAnswer in a few words. If the question is about something that is not in the picture, say so."
MAX_TOKENS = 80
DECORATION = re.compile(r"^[\s\"“*`•-]*(?:\d[.)]\s)?[\s\"“*`]*|[\s\"”*`.]*$")


class ChatSpeaker:
    def __init__(self, ask: Callable[[Turn], str]) -> None:
        self._ask = ask

    def details(self, target: Picture, rivals: Sequence[Picture]) -> list[str]:
        reply = self._ask(turn("user", *labelled_rivals(rivals), target, DESCRIBE))
        phrases = (DECORATION.sub("", phrase) for phrase in re.split(r"[;\n]", reply))
        return [phrase for phrase in phrases if phrase and not phrase.endswith(":")]

    def answer(self, picture: Picture, question: str) -> str:
        return " ".join(self._ask(turn("user", picture, question + ANSWER)).split())


def chat_speaker(speaker: Any, device: str, cache: Cache) -> ChatSpeaker:
    """From a model's name, `openai:MODEL`, a service, or an object with `answer(pictures, questions)`."""
    if isinstance(speaker, str | Path) and not is_served(speaker):
        network = once(lambda: network_of(Checkpoint(speaker, device), None, cache))
        return ChatSpeaker(lambda asked: _ask_local(network(), cache, asked))
    if isinstance(speaker, str):
        speaker = ChatService(*served_at(speaker), None, CONCURRENCY, BUDGET, cache.folder)
    if isinstance(speaker, ChatService):
        return ChatSpeaker(lambda asked: speaker.ask("Partner", [Request((asked,))])[0])
    if inspect.isclass(speaker) or not callable(getattr(speaker, "answer", None)):
        raise RegnbError(
            f"speaker is a {type(speaker).__name__}. Give the name of a chat model with vision, openai:MODEL, "
            "or an object with `answer(pictures, questions)`."
        )
    return ChatSpeaker(partial(_ask_object, speaker))


def _ask_local(network: Any, cache: Cache, asked: Turn) -> str:
    def decode(prompts: list[Any]) -> list[str]:
        search = BeamSearch(1, network.ends(), MAX_TOKENS, 0.0)
        return [beam[0].expression for beam in network.decoder((), search)(prompts)]

    return cache.map("Partner: asking", [network.identity, MAX_TOKENS], [network.asked((asked,))], decode, 1)[0]


def _ask_object(speaker: Any, asked: Turn) -> str:
    """It takes one picture for each question, so it sees no rivals."""
    *_, picture, question = asked.parts
    answers = speaker.answer([picture], [str(question).strip()])
    if len(answers) != 1 or not isinstance(answers[0], str):
        raise RegnbError("The speaker's `answer` must give one text for each picture and question.")
    return answers[0]
