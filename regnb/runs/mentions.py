"""Which mentions a run scores."""

import logging
from collections.abc import Sequence
from typing import TypeVar

from regnb.corpus import Corpus, Mention
from regnb.errors import RegnbError

FOLDS = 5

Item = TypeVar("Item")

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


def folds(corpus: Corpus, held_out: str, limit: int, pictured: bool) -> dict[tuple[str, ...], list[Mention]]:
    """The sets that each fold holds out, and `limit` of their targets (0 for all), spread evenly over them.

    Each set is a fold, but more than five are dealt into five.
    """
    chosen = corpus.only(*split_names(held_out)) if held_out else corpus
    mentions = scored_mentions(chosen) if pictured else chosen.targets
    names = sorted({mention.dialogue.set for mention in mentions})
    dealt = [tuple(names[start::FOLDS]) for start in range(min(FOLDS, len(names)))]
    return {fold: spread([m for m in mentions if m.dialogue.set in fold], limit) for fold in dealt}


def spread(items: Sequence[Item], limit: int) -> list[Item]:
    count = min(limit or len(items), len(items))
    return [items[place * len(items) // count] for place in range(count)]


def split_names(typed: str | Sequence[str]) -> list[str]:
    return [name.strip() for name in typed.split(",") if name.strip()] if isinstance(typed, str) else list(typed)
