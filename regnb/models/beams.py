"""Beam search for many prompts at once, and by transformers' own `generate`, which picks the same."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch

from regnb.models.devices import inference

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
    temperature: float = 0.0
    """Above 0, the beams are independent samples instead."""
    seed: int = 0
    contrast: float = 0.0
    """The weight of how much likelier a token is for the target than for the `rivals`."""
    rivals: tuple[Any, ...] = ()

    def __call__(self, step: Step, nodes: Sequence[int], logprobs: torch.Tensor) -> list[list[Hypothesis]]:
        """The best hypotheses, best first, after each of the prompts that end at `nodes`."""
        running = [[Hypothesis((), 0.0, node)] for node in nodes]
        advance = partial(self._draw, torch.Generator().manual_seed(self.seed)) if self.temperature else self._advance
        finished: list[list[Hypothesis]] = [[] for _ in nodes]
        while True:
            for prompt, rows in enumerate(logprobs.split([len(beams) for beams in running])):
                if running[prompt]:
                    running[prompt], finished[prompt] = advance(running[prompt], finished[prompt], rows)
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

    def _draw(
        self, chance: torch.Generator, running: list[Hypothesis], finished: list[Hypothesis], logprobs: torch.Tensor
    ) -> tuple[list[Hypothesis], list[Hypothesis]]:
        """Extend each of one prompt's samples by a token."""
        draws = 1 if running[0].tokens else self.width
        drawn = (logprobs / self.temperature).softmax(dim=-1).cpu().multinomial(draws, True, generator=chance)
        extended = [
            Hypothesis((*beam.tokens, token), beam.logprob + float(row[token]), beam.node)
            for beam, row, tokens in zip(running, logprobs, drawn.tolist(), strict=True)
            for token in tokens
        ]
        going = [beam for beam in extended if beam.tokens[-1] not in self.ends and len(beam.tokens) < self.max_tokens]
        distinct = {beam.tokens: beam for beam in finished + extended if beam not in going}
        return going, sorted(distinct.values(), key=self._score, reverse=True)

    def _score(self, beam: Hypothesis) -> float:
        return beam.logprob / len(beam.tokens) ** self.length_penalty


@inference()
def generated(model: Any, inputs: Mapping[str, Any], search: BeamSearch) -> list[tuple[list[int], float]]:
    """Each beam's tokens up to its end, and their log-probability. The best comes first."""
    beams = search.width > 1 and not search.temperature
    options = {"num_beams": search.width, "length_penalty": search.length_penalty} if beams else {"num_beams": 1}
    if search.temperature:
        options |= {"temperature": search.temperature, "top_k": 0, "top_p": 1.0}
    with _pictures_in_order(model, inputs, search.width), torch.random.fork_rng():
        torch.manual_seed(search.seed)
        output = model.generate(
            **inputs,
            **options,
            max_new_tokens=search.max_tokens,
            eos_token_id=list(search.ends),
            do_sample=bool(search.temperature),
            # Some models come with penalties for repeating their prompt, and a speaker must be free to repeat a name.
            repetition_penalty=1.0,
            no_repeat_ngram_size=0,
            num_return_sequences=search.width,
            output_scores=beams,
            output_logits=not beams,
            return_dict_in_generate=True,
        )
    found = {}
    for row, tokens in enumerate(output.sequences[:, inputs["input_ids"].shape[1] :].tolist()):
        length = next((n for n, token in enumerate(tokens, start=1) if token in search.ends), len(tokens))
        if beams:
            logprob = output.sequences_scores[row] * length**search.length_penalty
        else:
            logprob = sum(output.logits[n][row].log_softmax(0)[tokens[n]] for n in range(length))
        found[tuple(tokens[:length])] = float(logprob)
    ranked = found if beams else sorted(found, key=found.__getitem__, reverse=True)
    return [(list(tokens), found[tokens]) for tokens in ranked]


@contextmanager
def _pictures_in_order(model: Any, inputs: Mapping[str, Any], width: int) -> Iterator[None]:
    """Before 5.19, transformers copies pictures or tiles A and B for two beams as A, A, B, B. They read A, B, A, B."""
    several = {name: rows for name, rows in inputs.items() if torch.is_tensor(rows) and len(rows) > 1}

    def reorder(_: Any, positional: tuple, named: dict[str, Any]) -> tuple[tuple, dict[str, Any]]:
        for name, rows in several.items():
            if torch.is_tensor(named.get(name)) and named[name].equal(rows.repeat_interleave(width, dim=0)):
                named[name] = torch.cat([rows] * width)
        return positional, named

    with model.register_forward_pre_hook(reorder, with_kwargs=True, prepend=True):
        yield
