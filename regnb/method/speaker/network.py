"""What the speaker asks of a class of models. Unless a class does otherwise, it reads the paper's two prompts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch
import transformers

from regnb.corpus import Candidate, Mention
from regnb.method.speaker import prompts
from regnb.models.adapters import Adapter
from regnb.models.beams import BeamSearch
from regnb.models.chat import END, Chat, encode_text
from regnb.models.checkpoint import Checkpoint


class Network(ABC):
    def __init__(self, base: Checkpoint, adapter: Adapter | None) -> None:
        self.base, self.adapter = base, adapter

    @cached_property
    def processor(self) -> Any:
        return self.base.load(transformers.AutoProcessor)

    @cached_property
    def model(self) -> Any:
        model = self.base.load_model(transformers.AutoModelForImageTextToText)
        return self.adapter.apply(model, self.base) if self.adapter else model

    @cached_property
    def identity(self) -> list[Any]:
        """The part of a cache key that stands for these weights."""
        return [self.base.identity, self.adapter and self.adapter.identity(self.base)]

    def asked(self, chat: Chat) -> tuple:
        """The chat as this model's prompt."""
        return prompts.chat_prompt(chat)

    def own(self, mention: Mention, prompting: prompts.Prompting) -> tuple:
        if self.adapter:
            return prompts.completion_prompt(mention, prompting.window)
        return self.asked((prompting.asking(mention),))

    def sample(self, mention: Mention, window: int) -> tuple[tuple, str]:
        """The prompt that an adapter will read, and the text that it should write."""
        return prompts.completion_prompt(mention, window), prompts.completion(mention)

    def as_text(self, prompt: tuple) -> str:
        return prompts.as_text(prompt)

    def ends(self) -> list[int]:
        tokenizer = self.processor.tokenizer
        # The marker's last token, as SentencePiece starts any text with a space.
        return [encode_text(tokenizer, END if self.adapter else "\n")[-1], tokenizer.eos_token_id]

    @abstractmethod
    def decoder(self, shared: tuple, search: BeamSearch) -> Callable[[Sequence[tuple]], list[list[Candidate]]]:
        """Decodes batches of prompts that follow `shared`."""

    @abstractmethod
    def loss(self, samples: Sequence[tuple[tuple, str]]) -> torch.Tensor:
        """The mean loss over the completions' tokens and the end of sequence."""
