"""The `regnb` command: it parses arguments, calls the library and prints."""

import argparse
import json
import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import regnb
from regnb.corpus import WINDOW, load_corpus
from regnb.corpus.cautions import cautions
from regnb.errors import RegnbError, needs_extra
from regnb.models.recipe import DESCRIBER_RECIPE, SPEAKER_RECIPE, Recipe
from regnb.progress import report_progress
from regnb.runs.mentions import split_names

Report = dict[str, Any]

logger = logging.getLogger("regnb")


def check(args: argparse.Namespace) -> Report:
    corpus = load_corpus(args.corpus, args.pictures)
    corpus.check_pictures()
    for caution in cautions(corpus):
        logger.warning("%s", caution)
    return corpus.counts()


def fetch(args: argparse.Namespace) -> Report:
    from regnb.corpus.download import fetch_agos, fetch_photobook
    from regnb.situated.download import fetch_mdc

    fetchers: dict[str, Any] = {"agos": fetch_agos, "photobook": fetch_photobook, "mdc": fetch_mdc}
    download = fetchers[args.corpus]()
    return vars(download) | {"folder": str(download.folder)}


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
        from regnb.runs.stages import listener_for  # loads torch

        listener = listener_for(args.listener, args.device, args.precision)
    return json.loads(regnb.summarise(regnb.score(choices, mentions, listener)).iloc[0].to_json())


def train(args: argparse.Namespace) -> Report:
    from regnb.models.adapters import Adapter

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
    from regnb.runs.shipped import copy_notebooks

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


def build(args: argparse.Namespace) -> Report:
    from regnb.study.build import build_study, read_choices

    corpus = load_corpus(args.corpus, args.pictures)
    choices = read_choices(args.tables, corpus)
    design = {"systems": split_names(args.systems), "history": args.history, "check_every": args.check_every}
    overview = build_study(choices, corpus, args.output, **design).overview()
    totals = {name: int(overview[name].sum()) for name in ("questions", "checks", "minutes")}
    report = {"study": args.output, "sources": ",".join(overview["system"].unique()), "questionnaires": len(overview)}
    return report | totals | {"longest": int(overview["minutes"].max())}


def serve(args: argparse.Namespace) -> Report:
    with needs_extra("study"):
        from regnb.study import Study, server

    server.serve(Study(args.study), args.host, args.port)
    return {"study": args.study}


def limesurvey(args: argparse.Namespace) -> Report:
    from regnb.study import Study
    from regnb.study.limesurvey import write_surveys

    study = Study(args.study)
    return {"folder": str(write_surveys(study, args.pictures_url)), "surveys": len(study.questionnaires)}


def export(args: argparse.Namespace) -> Report:
    from regnb.study import Study
    from regnb.study.export import export_answers

    return export_answers(Study(args.study), args.limesurvey)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="regnb", description="Referring expression generation in dialogue.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        run: Any, summary: str, *, pictures: bool = False, precision: str = "", under: Any = commands
    ) -> argparse.ArgumentParser:
        sub = under.add_parser(run.__name__, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(run=run)
        sub.add_argument("--json", action="store_true", help="print only JSON on standard output")
        if pictures:
            sub.add_argument("--pictures", metavar="DIR", help="default: the folder `pictures` beside the table")
        if precision:
            sub.add_argument("--device", default="auto", help="auto, cpu, mps, cuda or cuda:N")
            sub.add_argument(
                "--precision", default=precision, help="auto, float32, bfloat16 or nf4 (default: %(default)s)"
            )
        return sub

    corpus_help = "agos, photobook, sample or the path of a table"
    command(check, "Read a corpus and count what it holds.", pictures=True).add_argument("corpus", help=corpus_help)
    sub = command(fetch, "Download a corpus into $REGNB_DATA.")
    sub.add_argument("corpus", choices=["agos", "photobook", "mdc"])

    # In float32, so that a file gets the same scores on every machine.
    sub = command(score, "Score a system's output.", pictures=True, precision="float32")
    sub.add_argument("file", type=Path, help="JSON Lines in the authors' format, or a choices.jsonl of ours")
    sub.add_argument("--sets", help="score only these image sets, such as dogs,cars")
    sub.add_argument("--listener", metavar="MODEL", help="a SigLIP or CLIP model, or open_clip:ARCHITECTURE/TAG")
    sub.add_argument("--system", help="which of several systems in the file (default: rerank)")
    sub.add_argument("--corpus", default="agos", help=f"{corpus_help} (default: agos)")

    sub = command(train, "Fine-tune a LoRA adapter.", pictures=True, precision="auto")
    sub.add_argument("stage", choices=["speaker", "describer"])
    sub.add_argument("corpus", help=corpus_help)
    sub.add_argument("--held-out", default="", metavar="SETS", help="image sets to leave out of training")
    sub.add_argument("--output", required=True, metavar="DIR", help="a new folder for the adapter")
    sub.add_argument("--model", help="the base model, by hub name or folder")
    sub.add_argument("--window", type=int, default=WINDOW, help="how many earlier messages the model sees")
    for field in fields(Recipe):
        defaults = f"speaker: {getattr(SPEAKER_RECIPE, field.name)}, describer: {getattr(DESCRIBER_RECIPE, field.name)}"
        sub.add_argument(f"--{field.name.replace('_', '-')}", type=field.type, help=defaults)

    sub = command(notebooks, "Copy the notebooks out for editing. No file is overwritten.")
    sub.add_argument("folder", type=Path, metavar="DIR")

    sub = command(sweep, "Run a notebook over a grid of parameters.")
    sub.add_argument("grid", type=Path, help="a YAML file")
    sub.add_argument("--slurm", action="store_true", help="submit the cells as a Slurm job array")

    about = "Run a human evaluation."
    steps = commands.add_parser("study", help=about, description=about).add_subparsers(required=True, metavar="STEP")
    sub = command(build, "Make a questionnaire for each dialogue and source.", pictures=True, under=steps)
    sub.add_argument("tables", nargs="+", metavar="[NAME=]FILE", help="choices, in our format or the authors'")
    sub.add_argument("--output", required=True, metavar="DIR", help="a new folder for the study")
    sub.add_argument("--corpus", default="agos", help=f"{corpus_help} (default: agos)")
    sub.add_argument("--systems", default="", help="such as greedy,rerank,human (default: all, and human)")
    sub.add_argument(
        "--history", default="source", choices=["source", "players"], help="whose words earlier mentions show"
    )
    sub.add_argument("--check-every", type=int, default=25, metavar="N", help="questions before each attention check")

    sub = command(serve, "Run the study as a web app.", under=steps)
    sub.add_argument("study", help="the study's folder")
    sub.add_argument("--host", default="127.0.0.1", help="default: %(default)s, which only this machine can reach")
    sub.add_argument("--port", type=int, default=8000, help="default: %(default)s")

    sub = command(limesurvey, "Write the study as LimeSurvey import files.", under=steps)
    sub.add_argument("study", help="the study's folder")
    sub.add_argument("--pictures-url", metavar="URL", help="where the pictures are (default: each survey's resources)")

    sub = command(export, "Write the answers as a table.", under=steps)
    sub.add_argument("study", help="the study's folder")
    sub.add_argument(
        "--limesurvey",
        nargs="+",
        action="extend",
        type=Path,
        default=[],
        metavar="FILE",
        help="exported responses to add",
    )
    return parser


def readable(report: Report) -> str:
    lines = []
    for name, value in report.items():
        if isinstance(value, dict):
            lines += [f"{name:<12} {len(value)}", *(f"  {item}: {cause}" for item, cause in value.items())]
        else:
            shown = f"{value:.3f}" if isinstance(value, float) else value
            lines.append(f"{name:<12} {'-' if shown is None else shown}")
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    report_progress()
    try:
        report = args.run(args)
    except RegnbError as error:
        print(f"regnb: {error}", file=sys.stderr)
        return 1
    print(json.dumps(report) if args.json else readable(report))
    return 1 if report.get("failed") else 0
