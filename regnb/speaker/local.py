"""The speaker as a generative vision-language model on this machine."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import cached_property
from pathlib import Path

import transformers

from regnb.corpus import WINDOW, Candidate, Corpus, Mention
from regnb.errors import RegnbError
from regnb.models.adapters import Adapter, find_adapter
from regnb.models.beams import BeamSearch
from regnb.models.checkpoint import Checkpoint
from regnb.models.recipe import SPEAKER_RECIPE, Recipe
from regnb.models.text import END, encode_text, report_cuts
from regnb.models.training import Lesson, train_adapter
from regnb.records.cache import Cache
from regnb.speaker import prompts
from regnb.speaker.idefics import IdeficsNetwork
from regnb.speaker.smolvlm import SmolNetwork

SPEAKER = "HuggingFaceTB/SmolVLM-256M-Instruct"
LENGTH_PENALTY = 0.0
MAX_TOKENS = 24
BATCH_MENTIONS = 8


class LocalSpeaker:
    """With an adapter it completes the dialogue; without one it is asked in a chat, after any `support` examples.

    Beams are ranked by their log-probability divided by their length to the power `length_penalty`.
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

    def prompt(self, mention: Mention) -> str:
        """The prompt as text, with each picture's id in its place."""
        return prompts.as_text(self._shared() + self._own(mention))

    def propose(self, mentions: Sequence[Mention], width: int) -> list[list[Candidate]]:
        if width < 1:
            raise RegnbError(f"The beam width is {width}; it must be at least 1.")
        if not self._allow_seen:
            self._refuse_seen(mentions)
        _report_cuts(self._network, mentions, self._window)
        shared = self._shared()
        penalty = float(self._length_penalty) if width > 1 else 0.0  # it has no effect on greedy decoding
        decode = self._network.decoder(shared, BeamSearch(width, self._ends(), MAX_TOKENS, penalty))

        def compute(batch: list[prompts.Prompt]) -> list[list[tuple]]:
            return [[astuple(candidate) for candidate in beam] for beam in decode(batch)]

        settings = [self._base.identity, self._adapter, shared, width, MAX_TOKENS, penalty]
        label = "Speaker: greedy" if width == 1 else "Speaker: beams"
        beams = self._cache.map(label, settings, [self._own(m) for m in mentions], compute, BATCH_MENTIONS)
        return [[Candidate(*fields) for fields in beam] for beam in beams]

    @cached_property
    def _network(self) -> SmolNetwork | IdeficsNetwork:
        return _network_of(self._base, self._adapter, self._cache)

    def _shared(self) -> prompts.Prompt:
        return prompts.support_prompt(self._support, self._window)

    def _own(self, mention: Mention) -> prompts.Prompt:
        return (prompts.completion_prompt if self._adapter else prompts.chat_prompt)(mention, self._window)

    def _ends(self) -> list[int]:
        tokenizer = self._network.processor.tokenizer
        # The marker's last token, as SentencePiece starts any text with a space.
        return [encode_text(tokenizer, END if self._adapter else "\n")[-1], tokenizer.eos_token_id]

    def _refuse_seen(self, mentions: Sequence[Mention]) -> None:
        dialogues = {mention.dialogue for mention in mentions}
        if self._adapter:
            self._adapter.refuse_seen(dialogues)
        if {d.fingerprint for d in dialogues} & {example.dialogue.fingerprint for example in self._support}:
            raise RegnbError("A support example comes from a dialogue that is being scored. Hold its set out.")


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
    network = _network_of(base, None, store)
    mentions = [mention for mention in corpus.targets if mention.expression and mention.target.path]
    _report_cuts(network, mentions, window)
    lesson = Lesson(
        role="speaker",
        mentions=mentions,
        window=window,
        samples=[(prompts.completion_prompt(mention, window), prompts.completion(mention)) for mention in mentions],
        lengths=[len(mention.transcript(window) + mention.expression) for mention in mentions],
        modules=network.lora_modules,
        load=lambda: network.model,
        loss=network.loss,
    )
    return train_adapter(lesson, base, recipe, store, output)


def _network_of(base: Checkpoint, adapter: Adapter | None, cache: Cache) -> SmolNetwork | IdeficsNetwork:
    kind = base.load(transformers.AutoConfig).model_type
    if kind not in ("idefics", "idefics3", "smolvlm"):
        raise RegnbError(f"{base.name} is a {kind} model; the speaker must be SmolVLM, Idefics3 or IDEFICS.")
    return IdeficsNetwork(base, adapter) if kind == "idefics" else SmolNetwork(base, adapter, cache)


def _report_cuts(network: SmolNetwork | IdeficsNetwork, mentions: Sequence[Mention], window: int) -> None:
    histories = [mention.transcript(window) for mention in mentions]
    report_cuts("speaker", network.processor.tokenizer, histories, prompts.MAX_TEXT_TOKENS)
