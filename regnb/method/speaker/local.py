"""The speaker as a generative vision-language model on this machine."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import cached_property
from pathlib import Path

import transformers

from regnb.corpus import WINDOW, Candidate, Corpus, Mention
from regnb.errors import RegnbError
from regnb.method.speaker import prompts
from regnb.method.speaker.chat import ChatNetwork
from regnb.method.speaker.idefics import IdeficsNetwork
from regnb.method.speaker.network import Network
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.models import SPEAKER_RECIPE, Recipe
from regnb.models.adapters import Adapter, find_adapter, model_name
from regnb.models.beams import BeamSearch
from regnb.models.chat import prompting_name, refuse_scored, report_cuts
from regnb.models.checkpoint import Checkpoint
from regnb.models.devices import freeing_memory
from regnb.models.training import Lesson, train_adapter
from regnb.records.cache import Cache
from regnb.settings import Settings

SPEAKER = str(Settings.speaker)
LENGTH_PENALTY = Settings.length_penalty
MAX_TOKENS = 24
BATCH_MENTIONS = 8
# As the cache's GENERATION, for these entries alone. In the first, beams may have seen the wrong pictures.
CHAT_BEAMS_GENERATION = 2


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
        length_penalty: float = LENGTH_PENALTY,
        allow_seen: bool = False,
        device: str = "auto",
        precision: str = "auto",
        cache: str | Path | None = None,
    ) -> None:
        self._base, self._cache = Checkpoint(model, device, precision), Cache(cache)
        self._adapter = find_adapter(None if support and adapter == "auto" else adapter, "speaker", self._base)
        if support and self._adapter:
            raise RegnbError("Support examples are for a speaker without an adapter.")
        self._support, self._window = tuple(support), window
        self._length_penalty, self._allow_seen = length_penalty, allow_seen

    def __str__(self) -> str:
        model, prompting = model_name(self._base, self._adapter), prompting_name(self._window, self._support)
        return f"{model},{prompting},length_penalty={self._length_penalty:g}"

    def prompt(self, mention: Mention) -> str:
        """The prompt as text, with each picture's id in its place."""
        return self._network.as_text(self._shared() + self._own(mention))

    def propose(self, mentions: Sequence[Mention], width: int) -> list[list[Candidate]]:
        if width < 1:
            raise RegnbError(f"The beam width is {width}; it must be at least 1.")
        if not self._allow_seen:
            self._refuse_seen(mentions)
        _report_cuts(self._network, mentions, self._window)
        shared = self._shared()
        penalty = float(self._length_penalty) if width > 1 else 0.0  # it has no effect on greedy decoding
        decode = self._network.decoder(shared, BeamSearch(width, self._network.ends(), MAX_TOKENS, penalty))

        def compute(batch: list[tuple]) -> list[list[tuple]]:
            return [[astuple(candidate) for candidate in beam] for beam in decode(batch)]

        adapter = self._adapter and self._adapter.identity(self._base)
        settings = [self._base.identity, adapter, shared, width, MAX_TOKENS, penalty]
        if width > 1 and isinstance(self._network, ChatNetwork):
            settings.append(CHAT_BEAMS_GENERATION)
        label = "Speaker: greedy" if width == 1 else "Speaker: beams"
        beams = self._cache.map(label, settings, [self._own(m) for m in mentions], compute, BATCH_MENTIONS)
        return [[Candidate(*fields) for fields in beam] for beam in beams]

    @cached_property
    def _network(self) -> Network:
        return network_of(self._base, self._adapter, self._cache)

    def _shared(self) -> tuple:
        return self._network.shared(self._support, self._window)

    def _own(self, mention: Mention) -> tuple:
        return self._network.own(mention, self._window)

    def _refuse_seen(self, mentions: Sequence[Mention]) -> None:
        if self._adapter:
            self._adapter.refuse_seen({mention.dialogue for mention in mentions})
        refuse_scored(self._support, mentions)


@freeing_memory()
def train_speaker(
    corpus: Corpus,
    output: str | Path | None = None,
    *,
    model: str | Path = SPEAKER,
    recipe: Recipe = SPEAKER_RECIPE,
    window: int = WINDOW,
    device: str = "auto",
    precision: str = "auto",
    cache: str | Path | None = None,
) -> Path:
    """Fine-tune on every target of `corpus` that has an expression and a picture. Returns the adapter's folder."""
    base, store = Checkpoint(model, device, precision), Cache(cache)
    network = network_of(base, None, store)
    mentions = [mention for mention in corpus.targets if mention.expression and mention.target.path]
    _report_cuts(network, mentions, window)
    lesson = Lesson(
        role="speaker",
        mentions=mentions,
        window=window,
        samples=[network.sample(mention, window) for mention in mentions],
        lengths=[len(mention.transcript(window) + mention.expression) for mention in mentions],
        modules=network.lora_modules,
        load=lambda: network.model,
        loss=network.loss,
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
