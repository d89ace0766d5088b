"""Many sequences in one key-value cache, with each shared prefix computed and stored once."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import torch
import transformers

ROOT = -1


class _Window(transformers.DynamicCache):
    """Stores every token, but hands attention only the `columns` that some new token may see."""

    columns: torch.Tensor

    def update(self, *arguments: Any, **options: Any) -> tuple[torch.Tensor, ...]:
        stored = super().update(*arguments, **options)  # keys and values, each [1, heads, tokens, width]
        return tuple(states.index_select(2, self.columns.to(states.device)) for states in stored)


class TokenTree:
    """Tokens lie in a single row, and the attention mask lets each see only its ancestors.

    Prompts branch where they first differ and beams branch from their prompt, so nothing is padded, copied
    for a beam or reordered. A node is a token's place in the row.
    """

    def __init__(self, decoder: Any) -> None:
        self.decoder = decoder
        self.cache = _Window()
        self.ancestors: list[np.ndarray] = []  # for each node, which nodes up to itself it attends to
        self.children: dict[tuple[int, Hashable], int] = {}
        self.states: list[torch.Tensor] = []  # the decoder's output at each node

    def __len__(self) -> int:
        return len(self.ancestors)

    def grow(self, parents: Sequence[int], embeddings: torch.Tensor) -> torch.Tensor:
        """Add a node under each parent, which may itself be new. [nodes, width] in, [nodes, width] out."""
        first = len(self)
        visible = np.zeros((len(parents), first + len(parents)), dtype=bool)
        for row, parent in enumerate(parents):
            if parent != ROOT:
                visible[row, : parent + 1] = self.ancestors[parent]
            visible[row, first + row] = True
            self.ancestors.append(visible[row, : first + row + 1])
        columns = np.flatnonzero(visible.any(axis=0))
        self.cache.columns = torch.from_numpy(columns).to(embeddings.device)
        seen = torch.from_numpy(visible.take(columns, axis=1)).to(embeddings.device)
        mask = embeddings.new_zeros(seen.shape).masked_fill(~seen, torch.finfo(embeddings.dtype).min)
        positions = seen.sum(dim=1) - 1
        # The cache goes by position, because transformers is renaming that argument.
        output = self.decoder(None, mask[None, None], positions[None], self.cache, embeddings[None], use_cache=True)
        self.states += output.last_hidden_state[0].unbind()
        return output.last_hidden_state[0]

    def read(self, prompts: Sequence[tuple[Sequence[Hashable], torch.Tensor]]) -> list[list[int]]:
        """Add prompts in one pass, computing only what follows each one's longest known prefix.

        A prompt is its tokens and their embeddings. Returns the nodes of each.
        """
        paths, parents, new = [], list[int](), []
        for tokens, embeddings in prompts:
            path, known = [ROOT], len(parents)
            for token in tokens:
                if (path[-1], token) not in self.children:
                    self.children[path[-1], token] = len(self) + len(parents)
                    parents.append(path[-1])
                path.append(self.children[path[-1], token])
            new.append(embeddings[len(tokens) - (len(parents) - known) :])
            paths.append(path[1:])
        if parents:
            self.grow(parents, torch.cat(new))
        return paths

    def states_at(self, nodes: Sequence[int]) -> torch.Tensor:
        return torch.stack([self.states[node] for node in nodes])

    def prune(self, size: int) -> None:
        """Forget all but the first `size` nodes."""
        if size < len(self):
            self.cache.crop(size - len(self))
        del self.ancestors[size:], self.states[size:]
        self.children = {edge: node for edge, node in self.children.items() if node < size}
