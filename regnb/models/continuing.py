"""A causal language model that continues prompts, which are given as embeddings so that they may hold pictures."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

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
        """

        def step(parents: list[int], tokens: list[int]) -> tuple[range, torch.Tensor]:
            states = tree.grow(parents, self.embed(tokens))
            return range(len(tree) - len(tokens), len(tree)), self._logprobs(states)

        trunk = len(tree)
        nodes, states = zip(*map(tree.read, [prompts] if together else [[prompt] for prompt in prompts]), strict=True)
        found = search(step, sum(nodes, []), self._logprobs(torch.cat(states)))
        tree.prune(trunk)
        return found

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
