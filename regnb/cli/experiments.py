"""`regnb train`, `regnb notebooks` and `regnb sweep`."""

import argparse
import sys
from contextlib import redirect_stdout
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import regnb
from regnb.cli.parsing import CORPUS, Report, command
from regnb.corpus import WINDOW, load_corpus
from regnb.models import DESCRIBER_RECIPE, SPEAKER_RECIPE, Recipe
from regnb.settings import split_names


def train(args: argparse.Namespace) -> Report:
    from regnb.models.adapters import Adapter

    if args.stage == "partner":
        from regnb.partner.models.parts import shared_parts
        from regnb.partner.training import train_partner

        corpus = load_corpus(args.corpus, args.pictures).without(*split_names(args.held_out))
        counts = train_partner(
            corpus, Path(args.output).expanduser(), shared_parts(listener=args.model, device=args.device)
        )
        return {"weights": args.output, **counts}
    default = SPEAKER_RECIPE if args.stage == "speaker" else DESCRIBER_RECIPE
    given = {field.name: value for field in fields(Recipe) if (value := getattr(args, field.name)) is not None}
    folder = (regnb.train_speaker if args.stage == "speaker" else regnb.train_describer)(
        load_corpus(args.corpus, args.pictures).without(*split_names(args.held_out)),
        args.output,
        recipe=replace(default, **given),
        window=args.window,
        device=args.device,
        precision=args.precision,
        **({"model": args.model} if args.model else {}),
    )
    card = Adapter(folder).card
    return {"adapter": str(folder), "mentions": card["mentions"], "sets": ",".join(card["sets"])}


def notebooks(args: argparse.Namespace) -> Report:
    from regnb.runs import copy_notebooks

    copied, kept = copy_notebooks(args.folder.expanduser())
    return {"folder": str(args.folder), "copied": len(copied), "kept": dict.fromkeys(kept, "already there")}


def sweep(args: argparse.Namespace) -> Report:
    from regnb.runs import sweep as sweeps

    with redirect_stdout(sys.stderr):  # submitit logs to standard output
        result = sweeps.sweep(args.grid, args.slurm)
    if not args.json and not result.table.empty:
        print(result.table.drop(columns=["signature", "cell"], errors="ignore").round(3).to_string(index=False))
    table = None if result.table.empty else str(result.folder / sweeps.SUMMARY)
    return {"table": table, "ran": result.ran, "skipped": result.skipped, "failed": result.failed}


def add_commands(commands: Any) -> None:
    sub = command(
        commands,
        train,
        "Fine-tune a LoRA adapter, or fit the partner's small weights.",
        pictures=True,
        precision="auto",
    )
    sub.add_argument("stage", choices=["speaker", "describer", "partner"])
    sub.add_argument("corpus", help=CORPUS)
    sub.add_argument("--held-out", default="", metavar="SETS", help="image sets to leave out of training")
    sub.add_argument("--output", required=True, metavar="DIR", help="a new folder for the adapter")
    sub.add_argument("--model", help="the base model, by hub name or folder; for the partner, its listener")
    sub.add_argument("--window", type=int, default=WINDOW, help="how many earlier messages the model sees")
    for field in fields(Recipe):
        defaults = f"speaker: {getattr(SPEAKER_RECIPE, field.name)}, describer: {getattr(DESCRIBER_RECIPE, field.name)}"
        sub.add_argument(f"--{field.name.replace('_', '-')}", type=field.type, help=defaults)

    sub = command(commands, notebooks, "Copy the notebooks out for editing. No file is overwritten.")
    sub.add_argument("folder", type=Path, metavar="DIR")

    sub = command(commands, sweep, "Run a notebook over a grid of parameters.")
    sub.add_argument("grid", type=Path, help="a YAML file")
    sub.add_argument("--slurm", action="store_true", help="submit the cells as a Slurm job array")
