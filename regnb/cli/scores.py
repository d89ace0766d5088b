"""`regnb compare`, the table of mentions that a system fills in for it, and `regnb score`."""

import argparse
import codecs
import json
import logging
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import regnb
from regnb.cli.parsing import CORPUS, READER, Report, add_settings, command, given_settings
from regnb.cli.reading import print_reader, print_systems
from regnb.corpus import load_corpus
from regnb.corpus.folds import in_order, scored_folds
from regnb.errors import RegnbError
from regnb.records.atomic import write_files
from regnb.settings import Settings, changed, split_names

# The settings that are flags of `compare`, beside those that have a line of help of their own.
FLAGS = (
    *("speaker", "speaker_adapter", "shots", "beam_width", "describer", "describer_adapter", "describe"),
    *("listener", "judge_describer", "weight", "window", "seed", "unit"),
    *("experience", "weights", "service_url", "service_options", "service_budget"),
)

logger = logging.getLogger("regnb")


def compare(args: argparse.Namespace) -> list[Report]:
    from regnb.evaluation.report import FILES, write_report
    from regnb.evaluation.systems.named import systems_of
    from regnb.metrics.comparison import check_baseline
    from regnb.records.folder import Folder

    corpus, output = load_corpus(args.corpus, args.pictures), args.output.expanduser()
    if corpus.path and corpus.path.resolve() in [(output / name).resolve() for name in FILES]:
        raise RegnbError(
            f"{corpus.path} is the corpus, and a comparison writes a file of that name. Choose another output."
        )
    Folder(output).check(FILES)
    settings = given_settings(args)
    chosen = changed(Settings(), **settings)
    with redirect_stdout(sys.stderr):  # a user's system may print
        systems = systems_of(args.systems, chosen, corpus)
        mentions = in_order(corpus, scored_folds(corpus, chosen.held_out, chosen.mentions, pictured=False))
        players = ["human"] * any(mention.expression for mention in mentions)
        check_baseline(args.baseline or None, list(dict.fromkeys([*players, *systems])))
        scores = regnb.evaluate(systems, corpus, common=args.common, reader=args.reader, **settings)
    baseline = args.baseline or scores["system"][0]
    used = {
        name: value
        for name, value in scores.attrs["settings"].items()
        if name in vars(args) or name in settings or name == "partner_speaker"
    }
    run = {"corpus": args.corpus, "pictures": args.pictures, "systems": args.systems, "baseline": baseline} | used
    summary = write_report(scores, corpus, output, baseline, run)
    if not args.json:
        print_systems(summary.set_index("system"))
        print(f"\nJudge: {args.judge}. Gaps are from {baseline}, with 95% intervals. The files are in {output}.")
        print_reader(args.reader)
    return json.loads(summary.to_json(orient="records"))


def mentions(args: argparse.Namespace) -> Report:
    from regnb.records.mentions import to_fill_in
    from regnb.records.sheets import csv_bytes

    corpus, path = load_corpus(args.corpus, args.pictures), args.output.expanduser()
    if path.exists():
        raise RegnbError(f"{path} exists, and may hold your expressions. Choose a new name.")
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise RegnbError(f"{path}: the name must end in .csv or .jsonl.")
    settings = changed(Settings(), held_out=args.held_out, mentions=args.mentions, window=args.window)
    chosen = in_order(corpus, scored_folds(corpus, settings.held_out, settings.mentions, pictured=False))
    table = to_fill_in(chosen, settings.window)
    as_lines = path.suffix.lower() == ".jsonl"
    write_files(
        {path: table.to_json(orient="records", lines=True).encode() if as_lines else codecs.BOM_UTF8 + csv_bytes(table)}
    )
    return {"table": str(path), "mentions": len(table)}


def score(args: argparse.Namespace) -> Report:
    corpus = load_corpus(args.corpus, args.pictures)
    choices = regnb.read_output(args.file, corpus)
    systems = list(choices["system"].unique())
    system = args.system or (systems[0] if len(systems) == 1 else "rerank")
    if system not in systems:
        raise RegnbError(f"{args.file} has no system {system!r}. Give --system one of: {', '.join(systems)}.")
    mentions = (corpus.only(*split_names(args.sets)) if args.sets else corpus).targets
    choices = choices[(choices["system"] == system) & choices["mention"].isin({mention.id for mention in mentions})]
    if choices.empty:
        raise RegnbError(f"{args.file} has no row in the sets {args.sets}.")
    if len(choices) < len(mentions):
        logger.warning("The file covers %d of the %d mentions.", len(choices), len(mentions))
    listener = None
    if args.listener:
        if undescribed := list(choices["mention"][choices["description"].isna()]):
            raise RegnbError(f"{args.file}: mention {undescribed[0]} has no description for the listener to score.")
        from regnb.method.listener import listener_named

        listener = listener_named(args.listener, args.device, args.precision)
    return json.loads(regnb.summarise(regnb.score(choices, mentions, listener)).iloc[0].to_json())


def add_commands(commands: Any) -> None:
    sub = command(commands, compare, "Compare systems before one judge.", pictures=True, precision=Settings.precision)
    systems = (
        "human, partner, greedy, top-1, max-disc, rerank, released-rerank and the like, a control, "
        "speaker:MODEL, openai:MODEL, a table with the columns mention and expression, or module:object"
    )
    sub.add_argument("systems", nargs="+", metavar="[NAME=]SYSTEM", help=systems)
    sub.add_argument("--corpus", default="agos", help=f"{CORPUS} (default: agos)")
    _add_extent(sub)
    judges = "following (the default), describing, bare, none, a listener's model, openai:MODEL or module:object"
    sub.add_argument("--judge", default=Settings.judge, help=judges)
    sub.add_argument("--reader", help=READER)
    sub.add_argument("--baseline", metavar="SYSTEM", help="the system that gaps are measured from (default: human)")
    sub.add_argument("--common", action="store_true", help="score only the mentions that every file has exactly once")
    sub.add_argument("--allow-seen", action="store_true", help="score models on dialogues that they learned from")
    sub.add_argument("--output", type=Path, default="outputs/compare", metavar="DIR", help="default: %(default)s")
    add_settings(sub, *FLAGS)

    sub = command(commands, mentions, "Write a table of the mentions, for a system to fill in.", pictures=True)
    sub.add_argument("corpus", help=CORPUS)
    sub.add_argument("--output", type=Path, required=True, metavar="FILE", help="a new .csv or .jsonl file")
    _add_extent(sub)
    sub.add_argument("--window", default=Settings.window, help="earlier messages in the history (default: %(default)s)")

    # In float32, so that a file gets the same scores on every machine.
    sub = command(commands, score, "Score a system's output.", pictures=True, precision="float32")
    sub.add_argument("file", type=Path, help="a table of expressions, or JSON Lines in the authors' format")
    sub.add_argument("--sets", help="score only these image sets, such as dogs,cars")
    sub.add_argument("--listener", metavar="MODEL", help="a SigLIP or CLIP model, or open_clip:ARCHITECTURE/TAG")
    sub.add_argument("--system", help="which of several systems in the file (default: rerank)")
    sub.add_argument("--corpus", default="agos", help=f"{CORPUS} (default: agos)")


def _add_extent(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--held-out", default="", metavar="SETS", help="the sets to score, such as dogs (default: all)")
    sub.add_argument("--mentions", default=0, metavar="N", help="only so many in all, evenly spread")
