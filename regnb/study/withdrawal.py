"""Removing one participant from a study's database and its export."""

import logging
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from regnb.corpus.sheets import read_sheet
from regnb.errors import RegnbError
from regnb.pages.visits.links import read_reference
from regnb.pages.visits.privacy import PRIVATE, delete_drafts, without
from regnb.records.atomic import write_files
from regnb.records.tables import read_results
from regnb.study.answers import pseudonyms
from regnb.study.export import ANSWERS, WHO
from regnb.study.folder import Study
from regnb.study.store import DATABASE, Store

logger = logging.getLogger("regnb")


def withdraw(study: Study, reference: str) -> dict[str, Any]:
    """Remove every sitting of the participant who has this pseudonym, or a sitting with it.

    The export is edited, not made again, so it needs no LimeSurvey file and keeps the user's own columns.
    """
    reference, answers = read_reference(reference), study.folder / ANSWERS
    exports = [path for path in (answers, answers.with_suffix(".csv"), study.folder / PRIVATE) if path.exists()]
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store(study))) if (study.folder / DATABASE).exists() else None
        stored = {tuple(pseudonyms(study, s).values()): s for s in (store.sittings() if store else ())}
        known = {*stored, *(who for path in exports for who in _listed(path))}
        if not (participant := next((who[0] for who in known if reference in who), None)):
            raise RegnbError(
                f"{study.folder} has no participant or sitting {reference!r}. Nothing was changed. "
                f"{PRIVATE} has each id's pseudonyms."
            )
        theirs = {who for who in known if who[0] == participant}
        # The export goes first: if this is cut off, the database still knows the reference.
        write_files({path: without(path, "participant", [participant]) for path in exports})
        delete_drafts(study.folder)
        if store:
            store.withdraw(int(stored[who].id) for who in theirs & stored.keys())
    if theirs - stored.keys():
        logger.warning("Delete their responses in LimeSurvey and its files too, or the next export brings them back.")
    return {"participant": participant, "sittings": len(theirs), "exports": len(exports)}


def _listed(path: Path) -> set[tuple[str, ...]]:
    rows = read_results(path).to_dict("records") if path.suffix == ".jsonl" else dict(read_sheet(path, WHO)).values()
    return {tuple(row[name] for name in WHO) for row in rows if all(map(row.get, WHO))}
