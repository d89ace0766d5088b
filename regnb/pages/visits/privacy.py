"""Keeping real ids and secrets to the researcher, and taking one person's rows out of an export."""

import csv
import io
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from regnb.corpus.files import read_text, tidy
from regnb.corpus.names import column_name
from regnb.errors import RegnbError
from regnb.records.atomic import Private, write_files

PRIVATE = "participants-private.csv"
SECRETS = ("*-private*", "*.sqlite*", "play.json", "study.json")


def keep_private(folder: Path) -> None:
    """Keep the folder's real ids and secrets from other users, and out of git."""
    for path in (path for pattern in SECRETS for path in folder.glob(pattern)):
        with suppress(OSError):  # some disks have no permissions
            path.chmod(path.stat().st_mode & 0o700)
    ignore = folder / ".gitignore"
    lines = read_text(ignore).splitlines() if ignore.exists() else []
    if missing := [pattern for pattern in SECRETS if pattern not in lines]:
        write_files({ignore: "\n".join([*lines, *missing, ""]).encode()})


def delete_drafts(folder: Path) -> None:
    """An export that was killed may have left some, with anybody's words."""
    for draft in folder.glob(".*.part"):
        draft.unlink(missing_ok=True)


def without(path: Path, column: str, values: Collection[str]) -> bytes:
    """An exported table without the rows that have one of `values` in `column`. The user's own columns stay."""
    from regnb.records.tables import read_results, results_bytes  # pandas would hold up the first page

    if path.suffix == ".jsonl":
        table = read_results(path)
        return results_bytes(table[~table[column].isin(values)], **table.attrs)
    rows, place = _rows(path, column)
    kept = [row for row in rows if len(row) <= place or tidy(row[place]) not in values]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(kept)
    return (Private if path.name == PRIVATE else bytes)(text.getvalue().encode())


def _rows(path: Path, column: str) -> tuple[list[list[str]], int]:
    """The cells as they are stored, with the apostrophes that guard formulas, and the column's place among them."""
    text = read_text(path)
    for separator in ",;\t":  # a spreadsheet may have saved it
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        for names in ([column_name(cell) for cell in row] for row in rows):
            if column_name(column) in names:
                return rows, names.index(column_name(column))
    raise RegnbError(f"{path} has no column {column!r}, which says whose rows are whose. Nothing was changed.")
