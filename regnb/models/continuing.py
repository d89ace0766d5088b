"""A causal language model that continues prompts, which are given as embeddings so that they may hold pictures."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from regnb.models.beams import BeamSearch, Hypothesis
from regnb.models.devices import device_of, inference
from regnb.models.tree import TokenTree

Embedded = tuple[Sequence[Hashable], torch.Tensor]
"""A name for each position, by which shared prefixes are found, and the [positions, width] embeddings."""


@dataclass(frozen=True)
class Continuer:
    decoder: Any
    head: Any

    def embed(self, ids: list[int]) -> torch.Tensor:
        table = self.decoder.get_input_embeddings()
        return table(torch.tensor(ids, dtype=torch.long, device=device_of(table)))

    @inference()
    def search(
        self, tree: TokenTree, prompts: Sequence[Embedded], search: BeamSearch, together: bool = False
    ) -> list[list[Hypothesis]]:
        """Search on from all the prompts at once, and leave the tree as it was.

        Short prompts are read much sooner `together`. Long ones are not, as each would attend over them all.
        Each prompt is followed by its twins, one for each of the search's rivals, which take the same tokens.
        """
        size = 1 + len(search.rivals)
        twins: dict[int, Sequence[int]] = {}

        def reached(nodes: Sequence[int]) -> tuple[Sequence[int], torch.Tensor]:
            twins.update({nodes[n]: nodes[n : n + size] for n in range(0, len(nodes), size)})
            logprobs = self._logprobs(tree.states_at(nodes)).unflatten(0, (-1, size))  # [beams, pictures, vocabulary]
            # The target's share is at most 1, so no token wins only by being unlikely for the rivals.
            share = logprobs[:, 0] - logprobs.logsumexp(dim=1) + np.log(size) if search.rivals else 0.0
            return nodes[::size], logprobs[:, 0] + search.contrast * share

        def step(parents: list[int], tokens: list[int]) -> tuple[Sequence[int], torch.Tensor]:
            first, under = len(tree), [twin for parent in parents for twin in twins[parent]]
            tree.grow(under, self.embed(tokens).repeat_interleave(size, dim=0))
            return reached(range(first, len(tree)))

        trunk = len(tree)
        batches = [prompts] if together else [[prompt] for prompt in prompts]
        found = search(step, *reached([path[-1] for batch in batches for path in tree.read(batch)]))
        tree.prune(trunk)
        return found

    def likelihoods(
        self, tree: TokenTree, prompts: Sequence[Embedded], answers: Sequence[list[int]]
    ) -> Sequence[torch.Tensor]:
        """The log-probability of each token of each answer, in one pass. The tree is left as it was."""
        trunk, texts = len(tree), []
        for (names, embeddings), answer in zip(prompts, answers, strict=True):
            texts.append(([*names, *answer[:-1]], torch.cat([embeddings, self.embed(answer[:-1])])))
        paths = tree.read(texts)
        nodes = [node for path, answer in zip(paths, answers, strict=True) for node in path[-len(answer) :]]
        distinct, rows = np.unique(nodes, return_inverse=True)
        logprobs = self._logprobs(tree.states_at(distinct.tolist()))
        tree.prune(trunk)
        wanted = [token for answer in answers for token in answer]
        return logprobs[rows.tolist(), wanted].split([len(answer) for answer in answers])

    def loss(self, prompts: Sequence[torch.Tensor], answers: Sequence[list[int]]) -> torch.Tensor:
        """The mean loss over the answers' tokens. Only these get logits."""
        rows = [torch.cat([prompt, self.embed(answer[:-1])]) for prompt, answer in zip(prompts, answers, strict=True)]
        # Causal attention never looks ahead to padding on the right, so it needs no mask.
        states = self.decoder(inputs_embeds=pad_sequence(rows, batch_first=True), use_cache=False).last_hidden_state
        ends = [states[n, len(rows[n]) - len(answer) : len(rows[n])] for n, answer in enumerate(answers)]
        logprobs = self._logprobs(torch.cat(ends))
        wanted = torch.tensor([token for answer in answers for token in answer], device=logprobs.device)
        return torch.nn.functional.nll_loss(logprobs, wanted)

    def _logprobs(self, states: torch.Tensor) -> torch.Tensor:
        return self.head(states).float().log_softmax(dim=-1)
