"""Training a SmolVLM on several tasks at once. All that is taught about one picture reads its tokens once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from regnb.corpus import WINDOW, Mention
from regnb.method.speaker import tasks
from regnb.method.speaker.prompts import Prompt, completion, completion_prompt
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.models import Recipe
from regnb.models.adapters import Adapter
from regnb.models.training import Lesson, train_adapter
from regnb.models.tree import TokenTree

PREFERENCE = 4.0  # a picture's preference pairs together count as so many tokens


class Example(NamedTuple):
    prompt: Prompt
    answer: str
    weight: float = 1.0
    """Of each token of the answer."""
    true: bool | None = None
    """A verdict on the speaker's own words. Within a sample, true ones are made likelier than untrue ones."""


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
    tree = TokenTree(network.model.model.text_model)
    scored = iter(network.likelihoods(tree, [example[:2] for sample in samples for example in sample]))
    losses = [_loss([(example, next(scored)) for example in sample]) for sample in samples]
    return torch.stack(losses).mean()


def _loss(pairs: Sequence[tuple[Example, torch.Tensor]]) -> torch.Tensor:
    loss = -torch.stack([example.weight * logprobs.sum() for example, logprobs in pairs]).sum()
    true = [logprobs.mean() for example, logprobs in pairs if example.true]
    untrue = [logprobs.mean() for example, logprobs in pairs if example.true is False]
    if true and untrue:
        leads = torch.stack(true)[:, None] - torch.stack(untrue)
        loss -= PREFERENCE * torch.nn.functional.logsigmoid(2 * leads).mean()
    return loss / sum(example.weight * len(logprobs) for example, logprobs in pairs)
