"""Between a table's rows and a corpus's mentions."""

from collections.abc import Sequence

import pandas as pd

from regnb.corpus import Mention
from regnb.corpus.marks import write_id
from regnb.errors import RegnbError


def look_up(mentions: Sequence[Mention], table: pd.DataFrame) -> list[Mention]:
    """The mention of each row. An id only counts rows, so a row that has a fingerprint must match that too."""
    by_id = {mention.id: mention for mention in mentions}
    try:
        owners = [by_id[name] for name in table["mention"]]
    except KeyError as error:
        raise RegnbError(f"The table has a row for {error.args[0]!r}, which is not among the mentions.") from None
    for mention, fingerprint in zip(owners, table.get("fingerprint", ()), strict=False):
        if isinstance(fingerprint, str) and fingerprint.lower() != mention.fingerprint:
            raise RegnbError(
                f"The corpus has changed since the table was made: mention {mention.id} has another fingerprint. "
                "Use the corpus as it was, or make the table again."
            )
    return owners


def to_fill_in(mentions: Sequence[Mention], window: int) -> pd.DataFrame:
    """A row for each mention with what a system may know there, and an empty `expression`."""
    return pd.DataFrame(
        {"mention": m.id, "expression": "", "history": m.transcript(window), "target": m.target.id}
        | {"pictures": "|".join(write_id(picture.id) for picture in m.context), "target_file": str(m.target.path or "")}
        | {"dialogue": m.dialogue.id, "set": m.dialogue.set, "fingerprint": m.fingerprint}
        for m in mentions
    )
