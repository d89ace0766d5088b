"""The describer as an encoder-decoder model on this machine: the paper's incremental CRDG, with open weights."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from regnb.corpus import WINDOW, Corpus, Mention
from regnb.describer.samples import marked_prompt, training_samples
from regnb.models.adapters import find_adapter
from regnb.models.checkpoint import Checkpoint
from regnb.models.recipe import DESCRIBER_RECIPE, Recipe
from regnb.models.text import encode_text
from regnb.models.training import Lesson, train_adapter
from regnb.records.cache import Cache

DESCRIBER = "google/flan-t5-base"
LORA_MODULES = r".*\.(q|k|v|o)(_proj)?"
MAX_PROMPT_TOKENS = 512
MAX_TOKENS = 32
BATCH_PROMPTS = 16

logger = logging.getLogger("regnb")


class LocalDescriber:
    def __init__(
        self,
        model: str | Path = DESCRIBER,
        *,
        adapter: str | Path | None = "auto",
        window: int = WINDOW,
        allow_seen: bool = False,
        device: str = "auto",
        precision: str = "auto",
        cache: str | Path | None = None,
    ) -> None:
        self._base = Checkpoint(model, device, precision)
        self._adapter = find_adapter(adapter, "describer", self._base)
        self._window, self._allow_seen, self._cache = window, allow_seen, Cache(cache)

    def prompt(self, mention: Mention, expression: str) -> str:
        return marked_prompt(mention, expression, self._window)

    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[str]:
        if self._adapter and not self._allow_seen:
            self._adapter.refuse_seen({mention.dialogue for mention in mentions})
        prompts = [self.prompt(*pair) for pair in zip(mentions, expressions, strict=True)]
        settings = [self._base.identity, self._adapter, MAX_PROMPT_TOKENS, MAX_TOKENS]
        return self._cache.map("Describer", settings, prompts, self._generate, BATCH_PROMPTS, order=len)

    @cached_property
    def _tokenizer(self) -> Any:
        return self._base.load(transformers.AutoTokenizer)

    @cached_property
    def _model(self) -> Any:
        model = self._base.load_model(transformers.AutoModelForSeq2SeqLM)
        return self._adapter.apply(model, self._base) if self._adapter else model

    @torch.inference_mode()
    def _generate(self, prompts: list[str]) -> list[str]:
        output = self._model.generate(**self._inputs(prompts), max_new_tokens=MAX_TOKENS, do_sample=False, num_beams=1)
        return [text.strip() for text in self._tokenizer.batch_decode(output, skip_special_tokens=True)]

    def _loss(self, samples: Sequence[tuple[str, str]]) -> torch.Tensor:
        prompts, descriptions = zip(*samples, strict=True)
        return self._model(**self._inputs(prompts), labels=self._encode(descriptions, -100), use_cache=False).loss

    def _inputs(self, prompts: Sequence[str]) -> dict[str, torch.Tensor]:
        ids = self._encode(prompts, self._tokenizer.pad_token_id)
        return {"input_ids": ids, "attention_mask": ids != self._tokenizer.pad_token_id}

    def _encode(self, texts: Sequence[str], padding: int) -> torch.Tensor:
        """[texts, tokens]. A text that is too long loses its start, because the expression is at its end."""
        rows = [[*encode_text(self._tokenizer, text), self._tokenizer.eos_token_id] for text in texts]
        if any(len(row) > MAX_PROMPT_TOKENS for row in rows):
            logger.warning("The describer sees only the last %d tokens of a long history.", MAX_PROMPT_TOKENS)
        tensors = [torch.tensor(row[-MAX_PROMPT_TOKENS:]) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=padding).to(self._model.device)


def train_describer(
    corpus: Corpus,
    output: str | Path | None = None,
    *,
    model: str | Path = DESCRIBER,
    recipe: Recipe = DESCRIBER_RECIPE,
    window: int = WINDOW,
    device: str = "auto",
    precision: str = "auto",
    cache: str | Path | None = None,
) -> Path:
    """Fine-tune on every mention of `corpus` that has a reference description. Returns the adapter's folder."""
    describer = LocalDescriber(model, adapter=None, device=device, precision=precision, cache=cache)
    mentions = [mention for mention in corpus.mentions if mention.expression and mention.description]
    samples = training_samples(mentions, window, recipe.seed)
    lesson = Lesson(
        role="describer",
        mentions=mentions,
        window=window,
        samples=samples,
        lengths=[len(prompt) for prompt, _ in samples],
        modules=LORA_MODULES,
        load=lambda: describer._model,
        loss=describer._loss,
    )
    return train_adapter(lesson, describer._base, recipe, describer._cache, output)
