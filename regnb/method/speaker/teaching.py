"""Training a SmolVLM on several tasks at once. All that is taught about one picture reads its tokens once."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn.functional import logsigmoid

from regnb.corpus import WINDOW, Mention
from regnb.method.speaker import tasks
from regnb.method.speaker.prompts import Prompt, completion, completion_prompt
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.models import Recipe
from regnb.models.adapters import Adapter
from regnb.models.training import Lesson, train_adapter
from regnb.models.tree import TokenTree

PREFERENCE = 4.0  # a picture's preference pairs together count as so many tokens
CONTRAST = 4.0  # and so does each contrast with a similar picture


class Example(NamedTuple):
    prompt: Prompt
    answer: str
    weight: float = 1.0
    """Of each token of the answer."""
    true: bool | None = None
    """A verdict on the speaker's own words. Within a sample, true ones are made likelier than untrue ones."""
    rival: Prompt = ()
    """The same prompt about a similar picture, under which the answer is made less likely."""


Sample = Sequence[Example]


def examples_of(mention: Mention, window: int) -> Sample:
    """Words that open a dialogue rest on the picture alone, so they are taught as its main detail too."""
    examples = [Example(completion_prompt(mention, window), completion(mention))]
    if not mention.position:
        examples.append(Example(tasks.describing(mention.target, "main"), tasks.written(mention.expression)))
    return examples


def teach(
    network: SmolNetwork,
    samples: Sequence[Sample],
    recipe: Recipe,
    output: str | Path | None,
    start: Adapter | None = None,
    mentions: Sequence[Mention] = (),
) -> Path:
    """Returns the adapter's folder. `mentions` are those that the samples came from, for its card."""
    lesson = Lesson(
        role="speaker",
        mentions=mentions,
        window=WINDOW,
        samples=samples,
        lengths=[1] * len(samples),  # nothing is padded, so a step's samples need not be alike
        modules=network.lora_modules,
        load=lambda: network.model,
        loss=partial(batch_loss, network),
        start=start,
        notes={"tasks": True, "picture_side": network.side},
    )
    return train_adapter(lesson, network.base, recipe, network.cache, output)


def batch_loss(network: SmolNetwork, samples: Sequence[Sample]) -> torch.Tensor:
    asked = [(prompt, e.answer) for sample in samples for e in sample for prompt in (e.prompt, e.rival) if prompt]
    scored = dict(zip(asked, network.likelihoods(TokenTree(network.model.model.text_model), asked), strict=True))
    return torch.stack([_loss(sample, scored) for sample in samples]).mean()


def _loss(sample: Sample, scored: Mapping[tuple[Prompt, str], torch.Tensor]) -> torch.Tensor:
    pairs = [(example, scored[example.prompt, example.answer]) for example in sample]
    loss = -torch.stack([example.weight * logprobs.sum() for example, logprobs in pairs]).sum()
    for example, logprobs in pairs:
        if example.rival:
            loss -= CONTRAST * logsigmoid((logprobs - scored[example.rival, example.answer]).sum() / 2)
    true = [logprobs.mean() for example, logprobs in pairs if example.true]
    untrue = [logprobs.mean() for example, logprobs in pairs if example.true is False]
    if true and untrue:
        leads = torch.stack(true)[:, None] - torch.stack(untrue)
        loss -= PREFERENCE * logsigmoid(2 * leads).mean()
    return loss / sum(example.weight * len(logprobs) for example, logprobs in pairs)
