"""What a new export would lose of the last one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from regnb.corpus.sheets import read_sheet
from regnb.errors import RegnbError
from regnb.records.tables import read_results
from regnb.study.answers import Sitting, pseudonyms
from regnb.study.folder import Study
from regnb.study.limesurvey_answers import NAMESAKE

WHO = ["participant", "sitting"]
REMEDY = (
    "Nothing was changed. Restore answers.sqlite, and give every LimeSurvey file again with --limesurvey. "
    "To export without them, move the last export's three files elsewhere."
)


def refuse_losses(study: Study, sittings: Sequence[Sitting], path: Path, new: pd.DataFrame, key: Sequence[str]) -> None:
    """Raise unless each column of the file at `path`, and each row by its sitting and `key`, is also in `new`."""
    if not path.exists():
        return
    try:
        old = read_results(path) if path.suffix == ".jsonl" else pd.DataFrame(row for _, row in read_sheet(path, WHO))
    except RegnbError as error:
        raise RegnbError(f"{error} An export replaces only an export, so move that file elsewhere.") from error
    if added := [name for name in old if name not in new]:
        raise RegnbError(f"{path} has a column {added[0]!r} of your own, which would be lost. Move the file elsewhere.")
    # Which of LimeSurvey's namesakes comes first depends on the order of the files.
    first = {_who(study, s): _who(study, replace(s, id=s.id.partition(NAMESAKE)[0])) for s in sittings}

    def count(table: pd.DataFrame) -> Counter[tuple[object, ...]]:
        rows = table.reindex(columns=[*WHO, *key]).map(str).itertuples(index=False)
        return Counter((first.get(row[:2], row[:2]), *row[2:]) for row in rows)

    if lost := (count(old) - count(new)).total():
        raise RegnbError(f"{path} holds {lost} {'answers' if key else 'sittings'} that this export lacks. {REMEDY}")


def _who(study: Study, sitting: Sitting) -> tuple[str, ...]:
    return tuple(pseudonyms(study, sitting).values())
