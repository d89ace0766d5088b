"""The steps of `regnb study`."""

import argparse
from pathlib import Path
from typing import Any

from regnb.cli.parsing import CORPUS, Report, command
from regnb.corpus import load_corpus
from regnb.errors import needs_extra
from regnb.settings import split_names


def build(args: argparse.Namespace) -> Report:
    from regnb.study.build import build_study, read_choices

    corpus = load_corpus(args.corpus, args.pictures)
    choices = read_choices(args.tables, corpus)
    design = {"systems": split_names(args.systems), "history": args.history, "check_every": args.check_every}
    overview = build_study(choices, corpus, args.output, wording=args.wording, **design).overview()
    totals = {name: int(overview[name].sum()) for name in ("questions", "checks", "minutes")}
    report = {"study": args.output, "sources": ",".join(overview["system"].unique()), "questionnaires": len(overview)}
    return report | totals | {"longest": int(overview["minutes"].max())}


def serve(args: argparse.Namespace) -> Report:
    with needs_extra("study"):
        from regnb.study import Study, app

    app.serve(Study(args.study), args.host, args.port, args.address)
    return {"study": args.study}


def links(args: argparse.Namespace) -> Report:
    from regnb.pages.visits.links import personal_links
    from regnb.study import Study

    return {"links": personal_links(Study(args.study).plan.secret, args.address, args.names)}


def limesurvey(args: argparse.Namespace) -> Report:
    from regnb.study import Study
    from regnb.study.limesurvey import write_surveys

    study = Study(args.study)
    return {"folder": str(write_surveys(study, args.pictures_url)), "surveys": len(study.questionnaires)}


def export(args: argparse.Namespace) -> Report:
    from regnb.study import Study
    from regnb.study.export import export_answers

    return export_answers(Study(args.study), args.limesurvey)


def withdraw(args: argparse.Namespace) -> Report:
    from regnb.study import Study, withdrawal

    return withdrawal.withdraw(Study(args.study), args.reference)


def add_address(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--host", default="127.0.0.1", help="default: %(default)s, which only this machine can reach")
    sub.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    sub.add_argument("--address", metavar="URL", help="where participants reach it, behind a reverse proxy")


def add_names(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("names", nargs="+", metavar="NAME", help="one for each person, of letters, digits and _.@+-")
    sub.add_argument("--address", required=True, metavar="URL", help="where participants reach the study")


def add_commands(commands: Any) -> None:
    about = "Run a human evaluation."
    steps = commands.add_parser("study", help=about, description=about).add_subparsers(required=True, metavar="STEP")
    sub = command(steps, build, "Make a questionnaire for each dialogue and source.", pictures=True)
    sub.add_argument("tables", nargs="+", metavar="[NAME=]FILE", help="choices, in our format or the authors'")
    sub.add_argument("--output", required=True, metavar="DIR", help="a new folder for the study")
    sub.add_argument("--corpus", default="agos", help=f"{CORPUS} (default: agos)")
    sub.add_argument("--systems", default="", help="such as greedy,rerank,human (default: all, and human)")
    sub.add_argument(
        "--history", default="source", choices=["source", "players"], help="whose words earlier mentions show"
    )
    sub.add_argument("--check-every", type=int, default=25, metavar="N", help="questions before each attention check")
    sub.add_argument("--wording", action="store_true", help="also ask whether the words are fine, untrue or odd")

    sub = command(steps, serve, "Run the study as a web app.")
    sub.add_argument("study", help="the study's folder")
    add_address(sub)

    sub = command(steps, links, "Print personal links, which work in any browser.")
    sub.add_argument("study", help="the study's folder")
    add_names(sub)

    sub = command(steps, limesurvey, "Write the study as LimeSurvey import files.")
    sub.add_argument("study", help="the study's folder")
    sub.add_argument("--pictures-url", metavar="URL", help="where the pictures are (default: each survey's resources)")

    sub = command(steps, export, "Write the answers as a table.")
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

    sub = command(steps, withdraw, "Delete one participant from the answers and their export, for good.")
    sub.add_argument("study", help="the study's folder")
    sub.add_argument("reference", help="the one that they were shown, or their `participant` in the export")
