"""Asking a vision-language model about pictures. Nothing here depends on the conversation, so each answer is cached."""

import inspect
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from regnb.corpus import Candidate, Picture
from regnb.errors import RegnbError
from regnb.method.speaker.local import network_of
from regnb.method.speaker.prompts import END_OF_TURN
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.models.answers import first_line
from regnb.models.beams import BeamSearch
from regnb.models.chat import turn
from regnb.models.checkpoint import Checkpoint
from regnb.models.service import BUDGET, CONCURRENCY, ChatService, Request
from regnb.models.tree import TokenTree
from regnb.records.cache import Cache
from regnb.settings import is_served, served_at

SPEAKER = "HuggingFaceTB/SmolVLM-500M-Instruct"
BATCH = 64
MAX_TOKENS = 32  # for a model that must write the start of its answer itself


class Ask(NamedTuple):
    picture: Picture
    question: str
    start: str = ""
    """The answer's first words, which decide its grammar."""

    @property
    def request(self) -> str:
        """For a model that cannot be given the start."""
        how = f'Answer in one short sentence that starts "{self.start}".' if self.start else "Answer in a few words."
        return f"{self.question} {how}"


class Eyes(ABC):
    @abstractmethod
    def complete(self, asks: Sequence[Ask], tokens: int) -> list[Candidate]:
        """Each answer after its start, to the end of its sentence or to about so many `tokens`."""

    def confirm(self, asks: Sequence[Ask]) -> list[float]:
        """For questions of yes or no, the chance of yes."""
        answers = self.complete([ask._replace(question=f"{ask.question} Say yes, no or unsure.") for ask in asks], 1)
        return [{"yes": 0.95, "no": 0.05}.get(re.split(r"\W", a.expression.lower())[0], 0.5) for a in answers]


class Chatting(Eyes):
    """Any model that answers a request about a picture with text."""

    def __init__(self, answer: Callable[[list[Picture], list[str]], Sequence[str]]) -> None:
        self._answer, self._lock = answer, threading.Lock()
        self._known: dict[tuple[str, str], str] = {}

    def complete(self, asks: Sequence[Ask], tokens: int) -> list[Candidate]:
        keys = [(ask.picture.digest(), ask.request) for ask in asks]
        with self._lock:
            if new := {key: ask.picture for key, ask in zip(keys, asks, strict=True) if key not in self._known}:
                answers = self._answer(list(new.values()), [request for _, request in new])
                if len(answers) != len(new) or not all(isinstance(answer, str) for answer in answers):
                    raise RegnbError("The speaker's `answer` must give one text for each picture and question.")
                self._known |= zip(new, answers, strict=True)
        return [Candidate(_after(ask.start, self._known[key])) for ask, key in zip(asks, keys, strict=True)]


class Local(Eyes):
    """A model on this machine. SmolVLM is given each answer's start, and reads a batch's pictures and prompts once."""

    def __init__(self, model: str | Path, device: str, cache: Cache) -> None:
        self.base, self._cache, self._lock = Checkpoint(model, device), cache, threading.Lock()
        self._planted: tuple[set[str], TokenTree] | None = None
        self._chatting = Chatting(self._chat)

    def __str__(self) -> str:
        return f"{self.base.name}@{self.base.revision[:7]}"

    def complete(self, asks: Sequence[Ask], tokens: int) -> list[Candidate]:
        if not isinstance(self._network, SmolNetwork):
            return self._chatting.complete(asks, tokens)
        return [beam[0] for beam in self._beams(asks, 1, tokens)]

    def confirm(self, asks: Sequence[Ask]) -> list[float]:
        if not isinstance(self._network, SmolNetwork):
            return super().confirm(asks)
        beams = self._beams([ask._replace(question=f"{ask.question} Yes or no?") for ask in asks], 4, 1)
        odds = [
            [sum(np.exp(c.logprob) for c in beam if c.expression.lower() == word) + 1e-4 for word in ("yes", "no")]
            for beam in beams
        ]
        return [float(yes / (yes + no)) for yes, no in odds]

    def load(self) -> Any:
        with self._lock:
            return self._network.model

    @cached_property
    def _network(self) -> Any:
        return network_of(self.base, None, self._cache)

    def _beams(self, asks: Sequence[Ask], width: int, tokens: int) -> list[list[Candidate]]:
        def decode(batch: list[Ask]) -> list[list[tuple]]:
            network = self._network
            ends = network.processor.tokenizer.convert_tokens_to_ids([".", END_OF_TURN.token])
            prompts = [
                ("User:", p, question, END_OF_TURN, f"\nAssistant: {start}".rstrip()) for p, question, start in batch
            ]
            with self._lock:
                beams = network.decode(self._tree(batch), prompts, BeamSearch(width, ends, tokens, 0.0), together=True)
            return [list(map(astuple, beam)) for beam in beams]

        beams = self._cache.map("Partner: looking", [self.base.identity, width, tokens], asks, decode, BATCH)
        return [[Candidate(*fields) for fields in beam] for beam in beams]

    def _tree(self, asks: Sequence[Ask]) -> TokenTree:
        """One question leads to the next, so the latest pictures stay read."""
        pictures = {ask.picture.digest(): ask.picture for ask in asks}
        if not self._planted or not pictures.keys() <= self._planted[0]:
            self._planted = set(pictures), self._network.plant(*(("User:", picture) for picture in pictures.values()))
        return self._planted[1]

    def _chat(self, pictures: list[Picture], requests: list[str]) -> list[str]:
        def decode(chats: list[Any]) -> list[str]:
            search = BeamSearch(1, self._network.ends(), MAX_TOKENS, 0.0)
            return [beam[0].expression for beam in self._network.decoder((), search)(chats)]

        chats = [(turn("user", *asked),) for asked in zip(pictures, requests, strict=True)]
        return self._cache.map("Partner: asking", [self.base.identity, MAX_TOKENS], chats, decode, 1)


def eyes_of(speaker: Any, device: str, cache: str | Path | None) -> Eyes:
    """From a model's name, `openai:MODEL`, a service, or a user's object with `answer(pictures, questions)`."""
    if isinstance(speaker, str | Path):
        if not is_served(speaker):
            return Local(speaker, device, Cache(cache))
        speaker = ChatService(*served_at(speaker), None, CONCURRENCY, BUDGET, cache)
    if isinstance(service := speaker, ChatService):
        return Chatting(
            lambda *asked: service.ask("Partner", [Request((turn("user", *one),)) for one in zip(*asked, strict=True)])
        )
    if inspect.isclass(speaker) or not callable(getattr(speaker, "answer", None)):
        raise RegnbError(
            f"speaker is a {type(speaker).__name__}. Give the name of a chat model with vision, openai:MODEL, "
            "or an object with `answer(pictures, questions)`."
        )
    return Chatting(speaker.answer)


def _after(start: str, answer: str) -> str:
    """The first sentence of a whole answer, without the words that it was asked to start with."""
    sentence = re.split(r"[.!](?:\s|$)", first_line(answer).strip('"“”*` '))[0]
    rest = sentence[len(start) :] if sentence.lower().startswith(start.lower()) else sentence
    return (rest[:1].lower() + rest[1:]).strip(" ,.:")
