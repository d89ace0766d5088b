"""`regnb train`, `regnb notebooks` and `regnb sweep`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import regnb
from regnb.cli.parsing import AS_FLAGS, CorpusName, Pictures, Report
from regnb.corpus import load_corpus
from regnb.corpus.expressions import read_lessons
from regnb.models import Recipe
from regnb.settings import Precision, Settings, split_names


def train(
    stage: Literal["speaker", "describer", "partner"],
    corpus: CorpusName,
    /,
    *,
    output: Path,
    pictures: Pictures = None,
    held_out: str = "",
    model: str | None = None,
    start: str = "unseen",
    window: int = Settings.window,
    device: str = Settings.device,
    precision: Precision = Settings.precision,
    recipe: Annotated[Recipe, AS_FLAGS] = Recipe(),
) -> Report:
    """Fine-tune a LoRA adapter, or fit the partner's small weights.

    The speaker also takes a table with the columns `picture` and `expression`.

    Args:
        output: A new folder for the adapter.
        held_out: Image sets to leave out of training.
        model: The base model, by hub name or folder. For the partner, its listener.
        start: The speaker's adapter to go on from: a folder, `none`, or `unseen` for the shipped one, unless it has
            seen the held-out sets.
        window: How many earlier messages the model sees.
    """
    from regnb.models.adapters import Adapter, shipped_adapter

    whole = read_lessons(corpus, pictures) if stage == "speaker" else load_corpus(corpus, pictures)
    data, folder = whole.without(*split_names(held_out)), output.expanduser()
    if stage == "partner":
        from regnb.partner.models.parts import shared_parts
        from regnb.partner.training import train_partner

        return {"weights": str(output), **train_partner(data, folder, shared_parts(listener=model, device=device))}
    base = model or getattr(Settings, stage)
    if start == "unseen":
        shipped, scored = shipped_adapter("speaker", base), set(whole.dialogues) - set(data.dialogues)
        start = "auto" if shipped and not any(map(shipped.has_seen, scored)) else "none"
    trainer = partial(regnb.train_speaker, start=start) if stage == "speaker" else regnb.train_describer
    adapter = Adapter(
        trainer(data, folder, model=base, recipe=recipe, window=window, device=device, precision=precision)
    )
    return {
        "adapter": str(adapter.folder),
        "mentions": adapter.card["mentions"],
        "sets": ",".join(adapter.card["sets"]),
    }


def notebooks(folder: Path, /) -> Report:
    """Copy the notebooks out for editing. No file is overwritten."""
    from regnb.runs import copy_notebooks

    copied, kept = copy_notebooks(folder.expanduser())
    return {"folder": str(folder), "copied": len(copied), "kept": dict.fromkeys(kept, "already there")}


def sweep(grid: Path, /, *, slurm: bool = False) -> Report:
    """Run a notebook over a grid of parameters.

    Args:
        grid: A YAML file.
        slurm: Submit the cells as a Slurm job array.
    """
    from regnb.runs import sweep as sweeps

    result = sweeps.sweep(grid, slurm)
    if not result.table.empty:
        print(result.table.drop(columns=["signature", "cell"], errors="ignore").round(3).to_string(index=False))
    table = None if result.table.empty else str(result.folder / sweeps.SUMMARY)
    return {"table": table, "ran": result.ran, "skipped": result.skipped, "failed": result.failed}
