"""`regnb compare`, the table of mentions that a system fills in for it, and `regnb score`."""

import codecs
import json
import logging
from pathlib import Path

import regnb
from regnb.cli.parsing import AllSettings, CorpusName, Pictures, Reader, Report
from regnb.cli.reading import print_reader, print_systems
from regnb.corpus import load_corpus
from regnb.corpus.folds import in_order, scored_folds
from regnb.errors import RegnbError
from regnb.records.atomic import write_files
from regnb.settings import Precision, Settings, changed, split_names


def compare(
    systems: list[str],
    /,
    *,
    corpus: CorpusName = "agos",
    pictures: Pictures = None,
    output: Path = Path("outputs/compare"),
    baseline: str = "",
    common: bool = False,
    reader: Reader = None,
    settings: AllSettings = Settings(),
) -> list[Report]:
    """Compare systems before one judge.

    Args:
        systems: Each is SYSTEM or NAME=SYSTEM: partner, greedy, top-1, max-disc, rerank, released-rerank and the like,
            a control, speaker:MODEL, openai:MODEL, a table with the columns mention and expression, or module:object.
        baseline: The system that gaps are measured from, if not human.
        common: Score only the mentions that every file has exactly once.
    """
    from regnb.evaluation.report import FILES, write_report
    from regnb.records.folder import Folder

    data, output = load_corpus(corpus, pictures), output.expanduser()
    if data.path and data.path.resolve() in [(output / name).resolve() for name in FILES]:
        raise RegnbError(f"{data.path} is the corpus, and a comparison writes that file. Choose another output.")
    Folder(output).check(FILES)
    scores = regnb.evaluate(systems, data, common=common, reader=reader, baseline=baseline or None, **vars(settings))
    baseline = baseline or scores["system"][0]
    run = {"corpus": corpus, "pictures": pictures, "systems": systems, "baseline": baseline} | scores.attrs["settings"]
    summary = write_report(scores, data, output, baseline, run)
    print_systems(summary.set_index("system"))
    bounded = summary.filter(like="_low").notna().any(axis=None)
    intervals = "with 95% intervals" if bounded else f"without intervals, which need more than one {settings.unit}"
    print(f"\nJudge: {run['judge']}. Gaps are from {baseline}, {intervals}. The files are in {output}.")
    print_reader(reader)
    return json.loads(summary.to_json(orient="records"))


def mentions(
    corpus: CorpusName,
    /,
    *,
    output: Path,
    pictures: Pictures = None,
    held_out: str = "",
    mentions: int = 0,
    window: int = Settings.window,
) -> Report:
    """Write a table of the mentions, for a system to fill in.

    Args:
        output: A new .csv or .jsonl file.
        held_out: The sets to score, such as dogs. Empty for all.
        mentions: Only so many in all, evenly spread.
        window: How many earlier messages the history has.
    """
    from regnb.records.mentions import to_fill_in
    from regnb.records.sheets import csv_bytes

    data, path = load_corpus(corpus, pictures), output.expanduser()
    if path.exists():
        raise RegnbError(f"{path} exists, and may hold your expressions. Choose a new name.")
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise RegnbError(f"{path}: the name must end in .csv or .jsonl.")
    settings = changed(Settings(), held_out=held_out, mentions=mentions, window=window)
    chosen = in_order(data, scored_folds(data, settings.held_out, settings.mentions, pictured=False))
    table = to_fill_in(chosen, settings.window)
    as_lines = path.suffix.lower() == ".jsonl"
    content = table.to_json(orient="records", lines=True).encode() if as_lines else codecs.BOM_UTF8 + csv_bytes(table)
    write_files({path: content})
    return {"table": str(path), "mentions": len(table)}


def score(
    file: Path,
    /,
    *,
    corpus: CorpusName = "agos",
    pictures: Pictures = None,
    sets: str = "",
    system: str = "",
    listener: str = "",
    device: str = Settings.device,
    precision: Precision = "float32",  # so that a file gets the same scores on every machine
) -> Report:
    """Score a system's output.

    Args:
        file: A table of expressions, or JSON Lines in the authors' format.
        sets: Score only these image sets, such as dogs,cars.
        system: Which of several systems in the file, if not rerank.
        listener: A SigLIP or CLIP model, or open_clip:ARCHITECTURE/TAG.
    """
    data = load_corpus(corpus, pictures)
    choices = regnb.read_output(file, data)
    systems = list(choices["system"].unique())
    system = system or (systems[0] if len(systems) == 1 else "rerank")
    if system not in systems:
        raise RegnbError(f"{file} has no system {system!r}. Give --system one of: {', '.join(systems)}.")
    targets = (data.only(*split_names(sets)) if sets else data).targets
    choices = choices[(choices["system"] == system) & choices["mention"].isin({mention.id for mention in targets})]
    if choices.empty:
        raise RegnbError(f"{file} has no row in the sets {sets}.")
    if len(choices) < len(targets):
        logging.getLogger("regnb").warning("The file covers %d of the %d mentions.", len(choices), len(targets))
    if listener and (undescribed := list(choices["mention"][choices["description"].isna()])):
        raise RegnbError(f"{file}: mention {undescribed[0]} has no description for the listener to score.")
    model = regnb.build_listener(Settings(listener=listener, device=device, precision=precision)) if listener else None
    return json.loads(regnb.summarise(regnb.score(choices, targets, model)).iloc[0].to_json())
