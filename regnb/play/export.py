"""A folder's games as the files of `regnb games`, and the removal of a participant from both."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus.sheets import read_sheet
from regnb.errors import RegnbError
from regnb.games.record import FILES, report_files
from regnb.pages.visits.links import read_reference
from regnb.pages.visits.privacy import PRIVATE, delete_drafts, keep_private, without
from regnb.play import Plan
from regnb.play.players import trials
from regnb.play.store import DATABASE, MODELS, RATINGS, Entry, Sitting, Store
from regnb.records.atomic import Private
from regnb.records.folder import Folder
from regnb.records.sheets import csv_bytes
from regnb.records.tables import read_results

LIST, REPLAY = "participants.csv", "replay.html"
LISTED = [
    *("participant", "sitting", "platform", "game", "board", "player", "finished", "experience"),
    *(*RATINGS, "played", *MODELS),
]
PAYROLL = ["id", "study_id", "session_id", "participant", "sitting", "finished", "minutes", "link"]
# What a row of each file is known by, and the column that says whose it is.
KEYS = {
    "games.jsonl": ["game", "trial", "target", "pick"],
    "games.csv": ["dialogue", "trial"],
    LIST: ["sitting", "game"],
    PRIVATE: ["sitting"],
}
WHOSE = {name: key[0] for name, key in KEYS.items()} | {"refbank.csv": "game_id"}

logger = logging.getLogger("regnb")


def export_games(plan: Plan) -> dict[str, Any]:
    with closing(Store(plan)) as store:
        visits = {visit.sitting: visit for visit in reversed(store.visits())}
        entries = _told_apart([entry for entry in store.entries() if entry.sitting in visits])
        listed = pd.DataFrame([_listed(store, visits[entry.sitting], entry) for entry in entries], columns=LISTED)
        payroll = pd.DataFrame([_payment(store, visit) for visit in visits.values()], columns=PAYROLL)
        if len(table := trials(store, entries)):
            table = table.merge(listed[["game", "participant", "sitting", "finished"]], on="game")
    for name, new in zip(KEYS, (table, table.rename(columns={"game": "dialogue"}), listed, payroll), strict=True):
        _refuse_losses(plan.folder / name, new, KEYS[name])
    for path in plan.changed():
        logger.warning("%s has changed since it was played. The tables are right, and the replay shows it as is.", path)

    files = {LIST: csv_bytes(listed), PRIVATE: Private(csv_bytes(payroll))}
    if len(table):
        players = {entry.name: entry.models for entry in entries}
        files |= _report(plan, table, plan.rules.model_dump() | {"players": players})
    folder = Folder(plan.folder, "play")
    folder.write(files)
    for earlier in folder.earlier():
        keep_private(earlier)
    timed = payroll["minutes"][payroll["finished"].astype(bool)]
    counts = {"started": len(payroll), "finished": len(timed), "games": len(listed), "trials": len(table)}
    return {"folder": str(plan.folder)} | counts | {"minutes": float(timed.median()) if len(timed) else None}


def withdraw(plan: Plan, reference: str) -> dict[str, Any]:
    """Remove every sitting of the participant who has this pseudonym, or a sitting with it.

    The export is edited, not made again, so it keeps the user's own columns.
    """
    reference, home = read_reference(reference), Folder(plan.folder, "play")
    with closing(Store(plan)) as store:
        who = {visit.sitting: store.pseudonyms(visit) for visit in store.visits()}
        if not (participant := next((own["participant"] for own in who.values() if reference in own.values()), None)):
            raise RegnbError(
                f"{store.path} has no participant or sitting {reference!r}. Nothing was changed. "
                f"{PRIVATE} has each id's pseudonyms."
            )
        theirs = {sitting: own["sitting"] for sitting, own in who.items() if own["participant"] == participant}
        names = [*theirs.values(), *(f"game{entry.id}" for entry in store.entries() if entry.sitting in theirs)]
        amended = {path: _without(path, names) for path in (plan.folder, *home.earlier())}
        # The exports go first: if this is cut off, the database still knows the reference.
        for path, contents in amended.items():
            Folder(path).amend(contents)
            (path / REPLAY).unlink(missing_ok=True)
            delete_drafts(path)
        store.withdraw(theirs)
    for path in plan.folder.glob(".learned-*.csv"):  # which a killed server of release 0.1 may have left
        path.unlink()
    if "games.jsonl" in amended[plan.folder]:
        _summarise_again(plan, home)
    return {"participant": participant, "sittings": len(theirs), "exports": sum(map(len, amended.values()))}


def _told_apart(entries: Sequence[Entry]) -> list[Entry]:
    """A player that came back with other models is "partner (2)", so that no figure mixes the two."""
    seen, named = defaultdict[str, list[dict[str, str]]](list), []
    for entry in entries:
        if entry.models not in seen[entry.name]:
            seen[entry.name].append(entry.models)
        number = seen[entry.name].index(entry.models) + 1
        named.append(entry._replace(name=entry.name if number == 1 else f"{entry.name} ({number})"))
    return named


def _without(folder: Path, names: Sequence[str]) -> dict[str, bytes]:
    return {name: without(folder / name, column, names) for name, column in WHOSE.items() if (folder / name).exists()}


def _summarise_again(plan: Plan, folder: Folder) -> None:
    if len(table := read_results(plan.folder / "games.jsonl")):
        folder.write({name: content for name, content in _report(plan, table, {}).items() if name not in WHOSE})
    else:
        for name in FILES:
            (plan.folder / name).unlink(missing_ok=True)


def _report(plan: Plan, table: pd.DataFrame, settings: dict[str, Any]) -> dict[str, bytes]:
    boards = plan.boards
    return report_files(table, {picture for name in set(table["board"]) for picture in boards[name].pictures}, settings)


def _listed(store: Store, visit: Sitting, entry: Entry) -> dict[str, Any]:
    experience = [*(Path(path).name for path in entry.experience), *(f"game{id}" for id in store.learned(entry))]
    game = {"game": f"game{entry.id}", "board": entry.board, "played": bool(entry.finished)}
    player = {"player": entry.name, **entry.models, "experience": "|".join(experience)}
    sitting = {**store.pseudonyms(visit), "platform": visit.platform, "finished": visit.finished}
    return sitting | game | player | store.ratings(visit.sitting)


def _payment(store: Store, visit: Sitting) -> dict[str, Any]:
    own = store.entries(visit.sitting)
    minutes = round((own[-1].latest - own[0].started) / 60, 1) if own else None
    ids = {"id": visit.person, "study_id": visit.study_id, "session_id": visit.session_id, **store.pseudonyms(visit)}
    return {**ids, "finished": visit.finished, "minutes": minutes, "link": f"sitting-{visit.token}"}


def _refuse_losses(path: Path, new: pd.DataFrame, key: Sequence[str]) -> None:
    if not path.exists():
        return
    try:
        old = read_results(path).to_dict("records") if path.suffix == ".jsonl" else dict(read_sheet(path, key)).values()
    except RegnbError as error:
        raise RegnbError(f"{error} An export replaces only an export, so move that file elsewhere.") from error
    if lost := _keys(old, key) - _keys(new.to_dict("records"), key):
        raise RegnbError(
            f"{path} holds {len(lost)} rows that this export lacks. Nothing was changed. "
            f"Restore {DATABASE}. To export less on purpose, move the last export's files elsewhere."
        )


def _keys(rows: Iterable[Any], key: Sequence[str]) -> set[tuple[str, ...]]:
    return {tuple(str(row.get(name)) for name in key) for row in rows}
