"""What the trained speaker can do beside continuing a dialogue. None of it depends on one, so each answer is cached."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from regnb.corpus import Candidate, Picture
from regnb.method.speaker import tasks
from regnb.method.speaker.prompts import Prompt
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.models.beams import BeamSearch
from regnb.models.devices import inference
from regnb.models.tree import TokenTree

BEAMS, MAX_TOKENS = 3, 20
SKIP = 0.8  # an aspect is left out only if the speaker is this sure that it does not apply
TRUTH = 3.0  # the weight of the check beside the likelihood, in the paper's beam
LONGEST = 240  # characters of a description that are read
BATCH = 64  # texts that are scored in one pass
KEPT = 1024  # tokens of pictures that stay read, since one question leads to the next


class Detail(NamedTuple):
    words: str
    aspect: str
    logprob: float


class TrainedSpeaker:
    """Any number of threads may share it."""

    def __init__(self, network: SmolNetwork) -> None:
        self.network, self._lock = network, threading.RLock()
        self._tree: TokenTree | None = None

    def details(self, pictures: Sequence[Picture], **decoding: Any) -> list[list[Detail]]:
        """A few phrases for each aspect that applies to a picture, likeliest first. `decoding` is for `BeamSearch`."""
        prompts = {(p, aspect): tasks.describing(p, aspect) for p in pictures for aspect in tasks.ASPECTS}
        skipped = np.exp(self._scores([(prompt, tasks.written("")) for prompt in prompts.values()]))
        asked = [key for key, chance in zip(prompts, skipped, strict=True) if key[1] == "main" or chance < SKIP]
        beams = dict(zip(asked, self._beams([prompts[key] for key in asked], BEAMS, **decoding), strict=True))
        return [_details({aspect: beams[p, aspect] for p, aspect in asked if p == picture}) for picture in pictures]

    def beam(self, picture: Picture, **decoding: Any) -> list[Candidate]:
        """The phrase of each aspect that is likeliest and true, best first, and then the others."""
        [details] = self.details([picture], **decoding)
        doubts = np.logaddexp(0, -self.truths(picture, [detail.words for detail in details]))
        ranked = [details[n] for n in np.argsort([-detail.logprob for detail in details] + TRUTH * doubts)]
        firsts = {detail.aspect: detail for detail in reversed(ranked)}.values()
        ranked.sort(key=lambda detail: detail not in firsts)
        return [Candidate(detail.words, detail.logprob) for detail in ranked]

    def extended(self, picture: Picture, words: str) -> list[Detail]:
        """The words with one more detail after them."""
        beams = self._beams([tasks.extending(picture, aspect, words) for aspect in tasks.ADDITIONS], BEAMS)
        added = _details(dict(zip(tasks.ADDITIONS, beams, strict=True)))
        return [detail._replace(words=f"{words} {detail.words}") for detail in added]

    def shorter(self, name: str) -> list[Candidate]:
        [beam] = self._beams([tasks.shortening(name[:LONGEST])], BEAMS + 1)
        return beam

    def answer(self, picture: Picture, question: str) -> Candidate | None:
        """A denial has one wording and an answer has many, so a denial must be likelier than all of them together."""
        prompt = tasks.asking(picture, question)
        absent = np.exp(self._scores([(prompt, f" {start}") for start in tasks.DENIALS])).sum() > 0.5
        [beam] = self._beams([prompt], BEAMS)
        return min(beam, key=lambda said: said.expression.startswith(tasks.DENIALS) != absent, default=None)

    def truths(self, picture: Picture, texts: Sequence[str]) -> np.ndarray:
        """The log-odds that each text is true of the picture."""
        pairs = [(tasks.checking(picture, text), verdict) for text in texts for verdict in (tasks.YES, tasks.NO)]
        scores = self._scores(pairs)
        return scores[::2] - scores[1::2]

    def likelihoods(self, pictures: Sequence[Picture], texts: Sequence[str]) -> np.ndarray:
        """[pictures, texts]: the log-probability that somebody would type the text for the picture."""
        pairs = [(tasks.describing(p, tasks.TYPED), tasks.written(text[:LONGEST])) for p in pictures for text in texts]
        return self._scores(pairs).reshape(len(pictures), len(texts))

    def _beams(self, prompts: list[Prompt], width: int, **decoding: Any) -> list[list[Candidate]]:
        """Without the answers that are empty or cut short."""

        def decode(batch: list[Prompt]) -> list[list[tuple]]:
            search = BeamSearch(width, self.network.ends(), MAX_TOKENS, 0.0, **decoding)
            with self._planted(batch) as tree:
                beams = self.network.decode(tree, batch, search, together=True)
            return [[(c.expression, c.logprob) for c in beam if c.expression and c.finished] for beam in beams]

        beams = self._cached("Speaker: phrases", [width, MAX_TOKENS, decoding], prompts, decode)
        return [[Candidate(*fields) for fields in beam] for beam in beams]

    def _scores(self, pairs: list[tuple[Prompt, str]]) -> np.ndarray:
        def score(batch: list[tuple[Prompt, str]]) -> list[float]:
            with self._planted(prompt for prompt, _ in batch) as tree:
                return [float(logprobs.sum()) for logprobs in self.network.likelihoods(tree, batch)]

        return np.array(self._cached("Speaker: likelihoods", [], pairs, score))

    def _cached(self, label: str, settings: list[Any], items: list[Any], compute: Callable) -> list[Any]:
        network = self.network
        with self._lock, inference():
            return network.cache.map(label, [network.identity, *settings], items, compute, BATCH)

    @contextmanager
    def _planted(self, prompts: Iterable[Prompt]) -> Iterator[TokenTree]:
        """A tree that has read these prompts' pictures. It is kept only if nothing interrupts its use."""
        tree, self._tree = self._tree, None
        if tree is None or len(tree) > KEPT:
            tree = TokenTree(self.network.model.model.text_model)
        for picture in dict.fromkeys(part for prompt in prompts for part in prompt if isinstance(part, Picture)):
            tree.read([self.network.embed(tasks.seeing(picture))])
        yield tree
        self._tree = tree


def _details(beams: dict[str, list[Candidate]]) -> list[Detail]:
    found = [Detail(said.expression, aspect, said.logprob) for aspect, beam in beams.items() for said in beam]
    distinct: dict[str, Detail] = {}
    for detail in sorted(found, key=lambda detail: -detail.logprob):
        distinct.setdefault(detail.words, detail)
    return list(distinct.values())
