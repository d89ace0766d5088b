"""The describer as a language model on this machine: the paper's incremental CRDG, with open weights."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence
from transformers.activations import NewGELUActivation

from regnb.corpus import WINDOW, Corpus, Mention
from regnb.method.describer import marked_prompt, training_samples
from regnb.models import DESCRIBER_RECIPE, Recipe
from regnb.models.adapters import Adapter, find_adapter, model_name
from regnb.models.beams import BeamSearch
from regnb.models.chat import END, encode_text, prompting_name, report_cuts
from regnb.models.checkpoint import Checkpoint
from regnb.models.continuing import Continuer
from regnb.models.devices import device_of, freeing_memory, inference
from regnb.models.training import Lesson, train_adapter
from regnb.models.tree import TokenTree
from regnb.records.cache import Cache
from regnb.settings import Settings

MAX_PROMPT_TOKENS = 512
MAX_TOKENS = 32


class _Network:
    auto_class: Any

    def __init__(self, base: Checkpoint, adapter: Adapter | None) -> None:
        self.base, self.adapter = base, adapter

    @cached_property
    def tokenizer(self) -> Any:
        return self.base.load(transformers.AutoTokenizer)

    @cached_property
    def model(self) -> Any:
        model = self.base.load_model(self.auto_class)
        for module in model.modules():
            if isinstance(getattr(module, "act", None), NewGELUActivation):
                module.act = torch.nn.GELU("tanh")  # the same function in one pass over memory, not eight
        return self.adapter.apply(model, self.base) if self.adapter else model

    def tokens(self, text: str, end: Sequence[int]) -> list[int]:
        """A text that is too long loses its start, because the expression is at its end."""
        return [*encode_text(self.tokenizer, text), *end][-MAX_PROMPT_TOKENS:]


class EncoderDecoder(_Network):
    auto_class = transformers.AutoModelForSeq2SeqLM
    lora_modules = r".*\.(q|k|v|o)(_proj)?"
    batch_size = 16
    order = staticmethod(len)  # so that little of a batch is padding

    @inference()
    def generate(self, prompts: list[str]) -> list[str]:
        output = self.model.generate(**self.inputs(prompts), max_new_tokens=MAX_TOKENS, do_sample=False, num_beams=1)
        return [text.strip() for text in self.tokenizer.batch_decode(output, skip_special_tokens=True)]

    def loss(self, samples: Sequence[tuple[str, str]]) -> torch.Tensor:
        prompts, descriptions = zip(*samples, strict=True)
        return self.model(**self.inputs(prompts), labels=self._padded(descriptions, -100), use_cache=False).loss

    def inputs(self, prompts: Sequence[str]) -> dict[str, torch.Tensor]:
        ids = self._padded(prompts, self.tokenizer.pad_token_id)
        return {"input_ids": ids, "attention_mask": ids != self.tokenizer.pad_token_id}

    def _padded(self, texts: Sequence[str], padding: int) -> torch.Tensor:
        rows = [torch.tensor(self.tokens(text, [self.tokenizer.eos_token_id])) for text in texts]
        return pad_sequence(rows, batch_first=True, padding_value=padding).to(device_of(self.model))


class Decoder(_Network):
    auto_class = transformers.AutoModelForCausalLM
    lora_modules = r".*\.(q|k|v|o|gate|up|down)_proj"
    batch_size = 48
    order = staticmethod(str)  # so that prompts with the same history meet in one tree

    def generate(self, prompts: list[str]) -> list[str]:
        rows = [(row, self._language.embed(row)) for row in map(self._prompt, prompts)]
        greedy = BeamSearch(1, [self.tokenizer.eos_token_id], MAX_TOKENS, 0.0)
        found = self._language.search(TokenTree(self.model.base_model), rows, greedy)
        return [" ".join(self.tokenizer.decode(best.tokens, skip_special_tokens=True).split()) for [best] in found]

    def loss(self, samples: Sequence[tuple[str, str]]) -> torch.Tensor:
        prompts = [self._language.embed(self._prompt(prompt)) for prompt, _ in samples]
        answers = [self.tokens(f" {description}", [self.tokenizer.eos_token_id]) for _, description in samples]
        return self._language.loss(prompts, answers)

    @cached_property
    def _language(self) -> Continuer:
        return Continuer(self.model.base_model, self.model.get_output_embeddings())

    def _prompt(self, text: str) -> list[int]:
        return self.tokens(text, encode_text(self.tokenizer, f"{END} refers to"))


def network_of(base: Checkpoint, adapter: Adapter | None) -> EncoderDecoder | Decoder:
    return (EncoderDecoder if base.load(transformers.AutoConfig).is_encoder_decoder else Decoder)(base, adapter)


DESCRIBER = str(Settings.describer)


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

    def __str__(self) -> str:
        return f"{model_name(self._base, self._adapter)},{prompting_name(self._window)}"

    def prompt(self, mention: Mention, expression: str) -> str:
        return marked_prompt(mention, expression, self._window)

    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[str]:
        if self._adapter and not self._allow_seen:
            self._adapter.refuse_seen({mention.dialogue for mention in mentions})
        prompts = [self.prompt(*pair) for pair in zip(mentions, expressions, strict=True)]
        network, adapter = self._network, self._adapter and self._adapter.identity(self._base)
        settings = [self._base.identity, adapter, MAX_PROMPT_TOKENS, MAX_TOKENS]
        report_cuts("describer", network.tokenizer, prompts, MAX_PROMPT_TOKENS - 1)
        return self._cache.map("Describer", settings, prompts, network.generate, network.batch_size, network.order)

    @cached_property
    def _network(self) -> EncoderDecoder | Decoder:
        return network_of(self._base, self._adapter)


@freeing_memory()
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
    base = Checkpoint(model, device, precision)
    network = network_of(base, None)
    mentions = [mention for mention in corpus.mentions if mention.expression and mention.description]
    samples = training_samples(mentions, window, recipe.seed)
    report_cuts("describer", network.tokenizer, [prompt for prompt, _ in samples], MAX_PROMPT_TOKENS - 1)
    lesson = Lesson(
        role="describer",
        mentions=mentions,
        window=window,
        samples=samples,
        lengths=[len(prompt) for prompt, _ in samples],
        modules=network.lora_modules,
        load=lambda: network.model,
        loss=network.loss,
    )
    return train_adapter(lesson, base, recipe, Cache(cache), output)
