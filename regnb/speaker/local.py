"""The speaker as a generative vision-language model on this machine."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import cache as once
from pathlib import Path

from regnb.corpus import WINDOW, Candidate, Corpus, Mention
from regnb.errors import RegnbError
from regnb.models.adapters import find_adapter
from regnb.models.beams import BeamSearch
from regnb.models.checkpoint import Checkpoint
from regnb.models.recipe import SPEAKER_RECIPE, Recipe
from regnb.models.text import END, encode_text
from regnb.models.training import Lesson, train_adapter
from regnb.records.cache import Cache
from regnb.speaker import prompts
from regnb.speaker.network import LORA_MODULES, Network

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
        base = Checkpoint(model, device, precision)
        self._adapter = find_adapter(None if support and adapter == "auto" else adapter, "speaker", base)
        if support and self._adapter:
            raise RegnbError("Support examples are for a speaker without an adapter.")
        self._network = Network(base, self._adapter, Cache(cache))
        self._support, self._window = tuple(support), window
        self._length_penalty, self._allow_seen = length_penalty, allow_seen

    def prompt(self, mention: Mention) -> str:
        """The prompt as text, with each picture's id in its place."""
        parts = self._shared() + self._own(mention)
        return "".join(
            part if isinstance(part, str) else part.token if isinstance(part, prompts.Control) else f"<{part.id}>"
            for part in parts
        )

    def propose(self, mentions: Sequence[Mention], width: int) -> list[list[Candidate]]:
        if width < 1:
            raise RegnbError(f"The beam width is {width}; it must be at least 1.")
        if not self._allow_seen:
            self._refuse_seen(mentions)
        network, shared = self._network, self._shared()
        penalty = float(self._length_penalty) if width > 1 else 0.0  # it has no effect on greedy decoding
        tree = once(lambda: network.plant(shared))

        def compute(batch: list[prompts.Prompt]) -> list[list[tuple]]:
            search = BeamSearch(width, self._ends(), MAX_TOKENS, penalty)
            found = network.decode(tree(), [shared + prompt for prompt in batch], search)
            return [[astuple(candidate) for candidate in beam] for beam in found]

        settings = [network.base.identity, self._adapter, shared, width, MAX_TOKENS, penalty]
        label = "Speaker: greedy" if width == 1 else "Speaker: beams"
        beams = network.cache.map(label, settings, [self._own(m) for m in mentions], compute, BATCH_MENTIONS)
        return [[Candidate(*fields) for fields in beam] for beam in beams]

    def _shared(self) -> prompts.Prompt:
        return prompts.support_prompt(self._support, self._window)

    def _own(self, mention: Mention) -> prompts.Prompt:
        return (prompts.completion_prompt if self._adapter else prompts.chat_prompt)(mention, self._window)

    def _ends(self) -> list[int]:
        tokenizer = self._network.processor.tokenizer
        return [encode_text(tokenizer, END if self._adapter else "\n")[0], tokenizer.eos_token_id]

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
    network = Network(Checkpoint(model, device, precision), None, Cache(cache))
    mentions = [mention for mention in corpus.targets if mention.expression and mention.target.path]
    lesson = Lesson(
        role="speaker",
        mentions=mentions,
        window=window,
        samples=[(prompts.completion_prompt(mention, window), prompts.completion(mention)) for mention in mentions],
        lengths=[len(mention.transcript(window) + mention.expression) for mention in mentions],
        modules=LORA_MODULES,
        load=lambda: network.model,
        loss=network.loss,
    )
    return train_adapter(lesson, network.base, recipe, network.cache, output)
