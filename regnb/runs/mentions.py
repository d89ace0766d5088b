"""Which mentions a run scores."""

import logging

from regnb.corpus import Corpus, Mention
from regnb.errors import RegnbError

logger = logging.getLogger("regnb")


def scored_mentions(corpus: Corpus, held_out: str = "", limit: int = 0) -> list[Mention]:
    """The first `limit` targets (0 for all) of the `held_out` sets (comma-separated, or empty for all).

    The speaker and the listener need pictures, so sets that lack some are left out.
    """
    chosen = corpus.only(*split_names(held_out)) if held_out else corpus
    mentions = [mention for mention in chosen.targets if mention.dialogue.pictured]
    if lacking := sorted({dialogue.set for dialogue in chosen.dialogues if not dialogue.pictured}):
        logger.warning("Left out, because pictures are missing: %s.", ", ".join(lacking))
    if not mentions:
        raise RegnbError(f"{corpus.name} has no mention of a single picture in play, in a set with all its pictures.")
    return mentions[: limit or None]


def split_names(typed: str) -> list[str]:
    return [name.strip() for name in typed.split(",") if name.strip()]
