"""A folder's games as the files of `regnb games`, and the removal of a participant from both."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus.sheets import read_sheet
from regnb.errors import RegnbError
from regnb.games.record import FILES, report_files
from regnb.pages.visits.links import read_reference
from regnb.play import Plan
from regnb.play.players import LEARNED, trials
from regnb.play.store import DATABASE, RATINGS, Entry, Sitting, Store
from regnb.records.folder import Folder
from regnb.records.sheets import csv_bytes
from regnb.records.tables import read_results

LIST, PRIVATE = "participants.csv", "participants-private.csv"
LISTED = ["participant", "sitting", "platform", "game", "board", "player", "finished", "experience", *RATINGS]
PAYROLL = ["id", "study_id", "session_id", "participant", "sitting", "finished", "minutes", "link"]
# What a row of each file is known by. The first column says whose it is.
KEYS = {
    "games.jsonl": ["game", "trial", "expression", "pick"],
    "games.csv": ["dialogue", "trial"],
    LIST: ["sitting", "game"],
    PRIVATE: ["sitting"],
}


def export_games(plan: Plan) -> dict[str, Any]:
    with closing(Store(plan)) as store:
        return _export(store, leaving=[])


def withdraw(plan: Plan, reference: str) -> dict[str, Any]:
    """Remove every sitting of the participant who has this pseudonym, or a sitting with it."""
    reference = read_reference(reference)
    with closing(Store(plan)) as store:
        who = {visit: store.pseudonyms(visit) for visit in store.visits()}
        if not (participant := next((own["participant"] for own in who.values() if reference in own.values()), None)):
            raise RegnbError(
                f"{store.path} has no participant or sitting {reference!r}. Nothing was changed. "
                f"{PRIVATE} has each id's pseudonyms."
            )
        theirs = [visit for visit, own in who.items() if own["participant"] == participant]
        # The export goes first: if this is cut off, the database still knows the reference.
        if exported := any((plan.folder / name).exists() for name in (*FILES, *KEYS)):
            _export(store, leaving=theirs)
        store.withdraw(visit.sitting for visit in theirs)
    for path in plan.folder.glob(LEARNED.format("*")):  # which a killed server may have left
        path.unlink(missing_ok=True)
    return {"participant": participant, "sittings": len(theirs), "exported_again": exported}


def _export(store: Store, leaving: Sequence[Sitting]) -> dict[str, Any]:
    plan, gone, stored = store.plan, {visit.sitting for visit in leaving}, store.entries()
    visits = {visit.sitting: visit for visit in reversed(store.visits()) if visit.sitting not in gone}
    entries = [entry for entry in stored if entry.sitting in visits]
    listed = pd.DataFrame([_listed(store, visits[entry.sitting], entry) for entry in entries], columns=LISTED)
    payroll = pd.DataFrame([_payment(store, visit) for visit in visits.values()], columns=PAYROLL)
    if len(table := trials(store, entries)):
        table = table.merge(listed[["game", "participant", "sitting", "finished"]], on="game")

    theirs = {store.pseudonyms(v)["sitting"] for v in leaving} | {f"game{e.id}" for e in stored if e.sitting in gone}
    for name, new in zip(KEYS, (table, table.rename(columns={"game": "dialogue"}), listed, payroll), strict=True):
        old = _keys(_rows(plan.folder / name, KEYS[name]), KEYS[name])
        if lost := {row for row in old if row[0] not in theirs} - _keys(new.to_dict("records"), KEYS[name]):
            raise RegnbError(
                f"{plan.folder / name} holds {len(lost)} rows that this export lacks. Nothing was changed. "
                f"Restore {DATABASE}. To export less on purpose, move the last export's files elsewhere."
            )

    files = {LIST: csv_bytes(listed), PRIVATE: csv_bytes(payroll)}
    if len(table):
        pictures = {picture for entry in entries for picture in plan.boards[entry.board].pictures}
        made = report_files(table, pictures, plan.rules.model_dump())
        files |= {name: made[name] for name in FILES}  # the pictures are there already
    Folder(plan.folder, "play").write(files)
    for name in set(FILES) - files.keys():  # the last games have been withdrawn
        (plan.folder / name).unlink(missing_ok=True)
    timed = payroll["minutes"][payroll["finished"].astype(bool)]
    counts = {"started": len(payroll), "finished": len(timed), "games": len(listed), "trials": len(table)}
    return {"folder": str(plan.folder)} | counts | {"minutes": float(timed.median()) if len(timed) else None}


def _listed(store: Store, visit: Sitting, entry: Entry) -> dict[str, Any]:
    experience = "|".join([*(Path(path).name for path in entry.experience), *(f"game{id}" for id in entry.learned)])
    about = {"platform": visit.platform, "game": f"game{entry.id}", "board": entry.board, "player": entry.name}
    about |= {"experience": experience}
    return {**store.pseudonyms(visit), **about, "finished": bool(entry.finished), **store.ratings(visit.sitting)}


def _payment(store: Store, visit: Sitting) -> dict[str, Any]:
    own = store.entries(visit.sitting)
    minutes = round((own[-1].latest - own[0].started) / 60, 1) if own else None
    ids = {"id": visit.person, "study_id": visit.study_id, "session_id": visit.session_id, **store.pseudonyms(visit)}
    return {**ids, "finished": visit.finished, "minutes": minutes, "link": f"sitting-{visit.token}"}


def _rows(path: Path, key: Sequence[str]) -> Iterable[Any]:
    if not path.exists():
        return []
    try:
        if path.suffix == ".jsonl":
            return read_results(path).to_dict("records")
        return [row for _, row in read_sheet(path, key)]
    except RegnbError as error:
        raise RegnbError(f"{error} An export replaces only an export, so move that file elsewhere.") from error


def _keys(rows: Iterable[Any], key: Sequence[str]) -> set[tuple[str, ...]]:
    return {tuple(str(row.get(name)) for name in key) for row in rows}
