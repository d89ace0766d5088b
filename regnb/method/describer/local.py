"""The describer as a language model on this machine: the paper's incremental CRDG, with open weights."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from regnb.corpus import WINDOW, Corpus, Mention
from regnb.method.describer.networks import MAX_PROMPT_TOKENS, MAX_TOKENS, Decoder, EncoderDecoder, network_of
from regnb.method.describer.samples import marked_prompt, training_samples
from regnb.models.adapters import find_adapter, model_name
from regnb.models.chat import prompting_name
from regnb.models.checkpoint import Checkpoint
from regnb.models.placement import freeing_memory
from regnb.models.recipe import DESCRIBER_RECIPE, Recipe
from regnb.models.text import report_cuts
from regnb.models.training import Lesson, train_adapter
from regnb.records.cache import Cache
from regnb.settings import Settings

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
