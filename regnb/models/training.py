"""The one LoRA loop, which goes on from its last snapshot when a run is killed."""

import io
import logging
import random
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from torch.utils.checkpoint import checkpoint

from regnb.corpus import Mention
from regnb.errors import RegnbError
from regnb.models import Recipe
from regnb.models.adapters import Adapter, holds, save_adapter
from regnb.models.checkpoint import Checkpoint
from regnb.models.devices import offloaded, with_adapter_layers
from regnb.progress import progress
from regnb.records.cache import Cache, digest

SNAPSHOT_STEPS = 20
LARGE = 1e9  # parameters

logger = logging.getLogger("regnb")


@dataclass(frozen=True)
class Lesson:
    """What one stage asks the loop to teach."""

    role: str
    mentions: Sequence[Mention]
    window: int
    samples: Sequence[Any]
    """What `loss` takes a list of, such as a prompt and the text that should follow it."""
    lengths: Sequence[int]
    modules: str
    """A pattern for the names of the layers that get LoRA weights."""
    load: Callable[[], Any]
    loss: Callable[[list[Any]], torch.Tensor]
    start: Adapter | None = None
    """An adapter to go on from."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """More for the adapter's card."""


def train_adapter(lesson: Lesson, base: Checkpoint, recipe: Recipe, cache: Cache, output: str | Path | None) -> Path:
    """Train into `output`, or into the cache. A training that has already finished there is not repeated."""
    if not lesson.samples:
        raise RegnbError(f"No mention is left to train the {lesson.role} on.")
    logger.info("The %s trains on %d mentions.", lesson.role, len(lesson.samples))
    dialogues = {mention.dialogue.id: mention.dialogue.fingerprint for mention in lesson.mentions}
    earlier = lesson.start.card if lesson.start else {}
    dialogues = earlier.get("dialogues", {}) | dialogues
    key = digest(base.identity, lesson.modules, lesson.samples, dialogues, asdict(recipe), lesson.start, lesson.notes)
    folder = Path(output).expanduser() if output else cache.folder / "adapters" / f"{lesson.role}-{key[:16]}"
    if holds(folder, key):
        return folder
    if not output:
        shutil.rmtree(folder, ignore_errors=True)  # a damaged entry of the cache, if anything
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise RegnbError(f"{folder} already holds something else. Choose a new folder for the adapter.")

    model, losses = _fit(lesson, base, recipe, cache, key)
    card = {
        "role": lesson.role,
        "base": base.name,
        "revision": base.revision,
        "precision": base.precision,
        "recipe": asdict(recipe),
        "window": lesson.window,
        "sets": sorted({*earlier.get("sets", ()), *(mention.dialogue.set for mention in lesson.mentions)}),
        "mentions": len(lesson.samples),
        "dialogues": dialogues,
        "key": key,
        **lesson.notes,
        "losses": losses,
    }
    save_adapter(model, folder, card)
    cache.drop(key)
    return folder


def schedule(lengths: Sequence[int], recipe: Recipe) -> list[list[int]]:
    """Every step's samples: in random order, but of similar length within a step, so that little is padding."""
    shuffler, size = random.Random(recipe.seed), recipe.batch_size * recipe.accumulation
    steps = []
    for _ in range(recipe.epochs):
        order = sorted(range(len(lengths)), key=lambda sample: lengths[sample] * shuffler.uniform(0.95, 1.05))
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        steps += shuffler.sample(batches, len(batches))
    return steps


def _with_lora(lesson: Lesson, base: Checkpoint, recipe: Recipe) -> Any:
    pretrained = lesson.load()
    if base.device == "cpu":
        # The fused kernel's backward pass is the slower one here. A vision tower has none, and keeps the kernel.
        pretrained.set_attn_implementation({"text_config": "eager"} if "text_config" in pretrained.config else "eager")
    torch.manual_seed(recipe.seed)
    config = peft.LoraConfig(
        r=recipe.rank, lora_alpha=recipe.alpha, lora_dropout=recipe.dropout, target_modules=lesson.modules
    )
    model = lesson.start.attach(pretrained, base) if lesson.start else with_adapter_layers(pretrained, config)
    if base.quantised or offloaded(pretrained) or pretrained.num_parameters() > LARGE:
        _recompute_activations(pretrained)
    for name, module in model.named_modules():
        # The frozen base's own dropout stays off, as it takes a fifth of T5's time on a CPU. Linear layers must
        # know that they train, or bitsandbytes repacks their weights for inference.
        module.training = "lora_dropout" in name or isinstance(module, torch.nn.Linear)
        if isinstance(module, peft.tuners.lora.LoraLayer):
            module.cast_input_dtype_enabled = False  # autocast would only cast the input back again
    return model


def _recompute_activations(model: Any) -> None:
    """Gradient checkpointing: keep each block's input alone, and run the block again in the backward pass.

    transformers' own switch acts only on blocks in training mode, which would turn their dropout on too.
    """
    for block in model.modules():
        if isinstance(block, transformers.GradientCheckpointingLayer):
            block.forward = partial(checkpoint, block.forward, use_reentrant=False)


def _backward(lesson: Lesson, base: Checkpoint, step: list[int], batch_size: int) -> float:
    """Gather one step's gradients a batch at a time, and return its loss."""
    total = 0.0
    for start in range(0, len(step), batch_size):
        batch = [lesson.samples[sample] for sample in step[start : start + batch_size]]
        with base.autocast():
            loss = lesson.loss(batch) * len(batch) / len(step)
        loss.backward()
        total += loss.item()
    return total


def _fit(lesson: Lesson, base: Checkpoint, recipe: Recipe, cache: Cache, key: str) -> tuple[Any, list[float]]:
    model = _with_lora(lesson, base, recipe)
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    steps = schedule(lesson.lengths, recipe)
    optimiser = torch.optim.AdamW(weights.values(), lr=recipe.rate, weight_decay=0.0, fused=True)
    rates = transformers.get_linear_schedule_with_warmup(optimiser, len(steps) // 20, len(steps))

    losses: list[float] = []
    if snapshot := cache.read(key):
        state = torch.load(io.BytesIO(snapshot), map_location="cpu", weights_only=True)
        model.load_state_dict(state["weights"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
        rates.load_state_dict(state["rates"])
        losses = state["losses"]
        logger.info("Going on from step %d of %d.", len(losses), len(steps))

    with progress(f"Training the {lesson.role}", len(steps), len(losses)) as bar:
        for step in range(len(losses), len(steps)):
            torch.manual_seed(recipe.seed + step)  # so that dropout does not depend on where a run resumed
            loss = _backward(lesson, base, steps[step], recipe.batch_size)
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            rates.step()
            optimiser.zero_grad()
            losses.append(round(loss, 4))
            bar.update()
            if len(losses) % SNAPSHOT_STEPS == 0:
                buffer = io.BytesIO()
                state = {"optimiser": optimiser.state_dict(), "rates": rates.state_dict(), "losses": losses}
                torch.save(state | {"weights": weights}, buffer)
                cache.write({key: buffer.getvalue()})
    return model, losses
