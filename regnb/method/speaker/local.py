"""The speaker as a generative vision-language model on this machine."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import transformers

from regnb.corpus import WINDOW, Candidate, Corpus, Mention
from regnb.errors import RegnbError
from regnb.method.speaker import prompts
from regnb.method.speaker.chat import ChatNetwork
from regnb.method.speaker.decoding import Decoding
from regnb.method.speaker.idefics import IdeficsNetwork
from regnb.method.speaker.network import Network
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.method.speaker.teaching import examples_of, teach
from regnb.method.speaker.trained import TrainedSpeaker
from regnb.models import SPEAKER_RECIPE, Recipe
from regnb.models.adapters import Adapter, find_adapter, model_name
from regnb.models.beams import BeamSearch
from regnb.models.chat import refuse_scored, report_cuts
from regnb.models.checkpoint import Checkpoint
from regnb.models.devices import freeing_memory
from regnb.models.training import Lesson, train_adapter
from regnb.progress import progress_over
from regnb.records.cache import Cache
from regnb.settings import Settings

SPEAKER = str(Settings.speaker)
MAX_TOKENS = 24
BATCH_MENTIONS = 8


class LocalSpeaker:
    """Any chat vision-language model of transformers. Without an adapter it is asked after any `support` examples.

    With one, SmolVLM and IDEFICS complete the dialogue as in the paper, and other models are asked in their own chat
    template. Beams are ranked by their log-probability divided by their length to the power `length_penalty`.
    """

    def __init__(
        self,
        model: str | Path = SPEAKER,
        *,
        adapter: str | Path | None = "auto",
        support: Sequence[Mention] = (),
        window: int = WINDOW,
        rivals: bool = False,
        prompt: str = "",
        decoding: str = Settings.decoding,
        temperature: float = Settings.temperature,
        contrast: float = Settings.contrast,
        seed: int = Settings.seed,
        length_penalty: float = Settings.length_penalty,
        allow_seen: bool = False,
        device: str = "auto",
        precision: str = "auto",
        cache: str | Path | None = None,
    ) -> None:
        self._base, self._cache = Checkpoint(model, device, precision), Cache(cache)
        self._prompting = prompts.Prompting(window, tuple(support), rivals, prompt)
        self._decoding = Decoding(decoding, temperature, contrast, seed)
        plain = self._prompting.is_plain
        self._adapter = find_adapter(adapter if plain or adapter != "auto" else None, "speaker", self._base)
        if self._adapter and not plain:
            raise RegnbError("Support examples, rivals and a prompt are for a speaker without an adapter.")
        self._length_penalty, self._allow_seen = length_penalty, allow_seen

    def __str__(self) -> str:
        model = model_name(self._base, self._adapter)
        return f"{model},{self._prompting},length_penalty={self._length_penalty:g}{self._decoding}"

    def prompt(self, mention: Mention) -> str:
        """The prompt as text, with each picture's id in its place."""
        return self._network.as_text(self._shared + self._network.own(mention, self._prompting))

    def propose(self, mentions: Sequence[Mention], width: int) -> list[list[Candidate]]:
        """The shipped speaker's beam has a few ways to go on with the dialogue, and then one detail of each kind."""
        if width < 1:
            raise RegnbError(f"The beam width is {width}; it must be at least 1.")
        if self._decoding.kind == "contrastive" and not isinstance(self._network, SmolNetwork):
            raise RegnbError(f"Contrastive decoding needs a SmolVLM, and {self._base.name} is none.")
        if not self._allow_seen:
            self._refuse_seen(mentions)
        _report_cuts(self._network, mentions, self._prompting.window)
        if width == 1 or not self._trained:
            return self._continued(mentions, width)
        beams = self._continued(mentions, max(2, width // 3))
        for mention, beam in progress_over("Speaker: details", list(zip(mentions, beams, strict=True))):
            if len(mention.referents) == 1:
                details = self._trained.beam(mention.target, **self._decoding.options(mention))
                said = {candidate.expression for candidate in beam}
                beam += [detail for detail in details if detail.expression not in said]
        return [beam[:width] for beam in beams]

    def _continued(self, mentions: Sequence[Mention], width: int) -> list[list[Candidate]]:
        """Mentions that are decoded alike go in batches."""
        options = [self._decoding.options(mention) if width > 1 else {} for mention in mentions]
        if not any(options):
            return self._decoded(mentions, width, {})
        pairs = progress_over(f"Speaker: {self._decoding.kind}", list(zip(mentions, options, strict=True)))
        return [self._decoded([mention], width, own)[0] for mention, own in pairs]

    def _decoded(self, mentions: Sequence[Mention], width: int, options: dict[str, Any]) -> list[list[Candidate]]:
        network = self._network
        penalty = float(self._length_penalty) if width > 1 else 0.0  # it has no effect on greedy decoding
        decode = network.decoder(self._shared, BeamSearch(width, network.ends(), MAX_TOKENS, penalty, **options))

        def compute(batch: list[tuple]) -> list[list[tuple]]:
            return [[astuple(candidate) for candidate in beam] for beam in decode(batch)]

        settings = [network.identity, self._shared, width, MAX_TOKENS, penalty, options]
        label = "Speaker: greedy" if width == 1 else "Speaker: beams"
        asked = [network.own(mention, self._prompting) for mention in mentions]
        beams = self._cache.map(label, settings, asked, compute, BATCH_MENTIONS)
        return [[Candidate(*fields) for fields in beam] for beam in beams]

    @cached_property
    def _network(self) -> Network:
        return network_of(self._base, self._adapter, self._cache)

    @cached_property
    def _trained(self) -> TrainedSpeaker | None:
        network = self._network
        taught = self._adapter and self._adapter.card.get("tasks")
        return TrainedSpeaker(network) if taught and isinstance(network, SmolNetwork) else None

    @cached_property
    def _shared(self) -> tuple:
        return self._network.asked(self._prompting.solved())

    def _refuse_seen(self, mentions: Sequence[Mention]) -> None:
        if self._adapter:
            self._adapter.refuse_seen({mention.dialogue for mention in mentions})
        refuse_scored(self._prompting.support, mentions)


@freeing_memory()
def train_speaker(
    corpus: Corpus,
    output: str | Path | None = None,
    *,
    model: str | Path = SPEAKER,
    start: str | Path | None = None,
    recipe: Recipe = SPEAKER_RECIPE,
    window: int = WINDOW,
    device: str = "auto",
    precision: str = "auto",
    cache: str | Path | None = None,
) -> Path:
    """Fine-tune on every target of `corpus` that has an expression and a picture. Returns the adapter's folder.

    `start` is an adapter of this model to go on from, or "auto" for the shipped one. It then learns at a fifth of
    the rate, so that it does not forget what it knows.
    """
    base, store = Checkpoint(model, device, precision), Cache(cache)
    network, earlier = network_of(base, None, store), find_adapter(start, "speaker", base)
    recipe = replace(recipe, rate=recipe.rate / 5) if earlier else recipe
    mentions = [mention for mention in corpus.targets if mention.expression and mention.target.path]
    _report_cuts(network, mentions, window)
    if earlier and earlier.card.get("tasks") and isinstance(network, SmolNetwork):
        network.side = earlier.card["picture_side"]
        return teach(network, [examples_of(mention, window) for mention in mentions], recipe, output, earlier, mentions)
    lesson = Lesson(
        role="speaker",
        mentions=mentions,
        window=window,
        samples=[network.sample(mention, window) for mention in mentions],
        lengths=[len(mention.transcript(window) + mention.expression) for mention in mentions],
        modules=network.lora_modules,
        load=lambda: network.model,
        loss=network.loss,
        start=earlier,
    )
    return train_adapter(lesson, base, recipe, store, output)


def network_of(base: Checkpoint, adapter: Adapter | None, cache: Cache) -> SmolNetwork | IdeficsNetwork | ChatNetwork:
    # The default's class is known, so that its prompts can be shown without a download.
    if base.name == SPEAKER or (config := base.load(transformers.AutoConfig)).model_type in ("idefics3", "smolvlm"):
        return SmolNetwork(base, adapter, cache)
    if config.model_type == "idefics":
        return IdeficsNetwork(base, adapter)
    if config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        raise RegnbError(f"{base.name} is a {config.model_type} model; the speaker must be a chat model with vision.")
    return ChatNetwork(base, adapter)


def _report_cuts(network: Network, mentions: Sequence[Mention], window: int) -> None:
    histories = [mention.transcript(window) for mention in mentions]
    report_cuts("speaker", network.processor.tokenizer, histories, prompts.MAX_TEXT_TOKENS)
