"""Beam search for many prompts at once. It picks what transformers' `generate` picks; width 1 is greedy."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch

Step = Callable[[list[int], list[int]], tuple[Sequence[int], torch.Tensor]]
"""Puts a token under each parent node. Returns the new nodes and [nodes, vocabulary] log-probabilities."""


class Hypothesis(NamedTuple):
    tokens: tuple[int, ...]
    logprob: float
    node: int


@dataclass(frozen=True)
class BeamSearch:
    width: int
    ends: Collection[int]
    max_tokens: int
    length_penalty: float

    def __call__(self, step: Step, nodes: Sequence[int], logprobs: torch.Tensor) -> list[list[Hypothesis]]:
        """The best hypotheses, best first, after each of the prompts that end at `nodes`."""
        running = [[Hypothesis((), 0.0, node)] for node in nodes]
        finished: list[list[Hypothesis]] = [[] for _ in nodes]
        while True:
            for prompt, rows in enumerate(logprobs.split([len(beams) for beams in running])):
                if running[prompt]:
                    running[prompt], finished[prompt] = self._advance(running[prompt], finished[prompt], rows)
            alive = [beam for beams in running for beam in beams]
            if not alive:
                return finished
            nodes, logprobs = step([beam.node for beam in alive], [beam.tokens[-1] for beam in alive])
            fresh = iter(nodes)
            running = [[beam._replace(node=next(fresh)) for beam in beams] for beams in running]

    def _advance(
        self, running: list[Hypothesis], finished: list[Hypothesis], logprobs: torch.Tensor
    ) -> tuple[list[Hypothesis], list[Hypothesis]]:
        """Extend one prompt's beams by a token. No beams are returned once none is likely to win."""
        totals = logprobs + logprobs.new_tensor([beam.logprob for beam in running])[:, None]
        # Enough continuations that `width` of them go on even if every beam has every way to end among them.
        best = totals.flatten().topk(min(self.width * (1 + len(self.ends)), totals.numel()))
        extended = []
        for rank, (total, index) in enumerate(zip(best.values.tolist(), best.indices.tolist(), strict=True)):
            row, token = divmod(index, logprobs.shape[1])
            beam = Hypothesis((*running[row].tokens, token), total, running[row].node)
            if token not in self.ends and len(beam.tokens) < self.max_tokens:
                extended.append(beam)
            elif rank < self.width:
                finished = [*finished, beam]
        finished = sorted(finished, key=self._score, reverse=True)[: self.width]
        if extended and len(finished) == self.width and self._score(extended[0]) <= self._score(finished[-1]):
            return [], finished
        return extended[: self.width], finished

    def _score(self, beam: Hypothesis) -> float:
        return beam.logprob / len(beam.tokens) ** self.length_penalty
