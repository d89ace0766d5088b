"""`regnb read`, and the tables that it prints as `compare` and `games` do."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from regnb.cli.parsing import Report
from regnb.settings import is_served

if TYPE_CHECKING:
    import pandas as pd


def read(folder: Path, /) -> list[Report]:
    """Score the answers to a blind read that --reader wrote to a folder."""
    from regnb.evaluation.reader.folder import read_answers
    from regnb.games import by_round
    from regnb.metrics.comparison import comparison
    from regnb.records.folder import Folder
    from regnb.records.sheets import csv_bytes
    from regnb.records.tables import results_bytes

    folder = folder.expanduser()
    answers = read_answers(folder)
    games = "director" in answers
    table = by_round(answers) if games else comparison(answers, baseline=answers["system"][0]).reset_index()
    Folder(folder).write({"read.jsonl": results_bytes(answers, "regnb read", None), "table.csv": csv_bytes(table)})
    print_rounds(table) if games else print_systems(table.set_index("system"))
    print(f"\nThe answers and the intervals are in {folder}.")
    return json.loads(table.to_json(orient="records"))


def print_systems(table: "pd.DataFrame") -> None:
    from regnb.metrics.printing import with_intervals

    print(with_intervals(table).to_string(float_format="%.3f", na_rep="-", index_names=False))


def print_rounds(table: "pd.DataFrame") -> None:
    print(
        table.filter(regex="(?<!_low)(?<!_high)(?<!^reader)$").to_string(float_format="%.2f", na_rep="-", index=False)
    )


def print_reader(reader: str | None) -> None:
    if reader and is_served(reader):
        print("The columns read_found, untrue and found_and_fine are model-labelled.")
    elif reader:
        print(f"Give each part of {reader} to another reader, and then run: regnb read {reader}")
