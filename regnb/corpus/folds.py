"""Which mentions a run scores, and which sets are held out together."""

import logging
from collections.abc import Sequence
from typing import TypeVar

from regnb.corpus.model import Corpus, Mention
from regnb.errors import RegnbError
from regnb.settings import split_names

FOLDS = 5

Item = TypeVar("Item")
Folds = dict[tuple[str, ...], list[Mention]]

logger = logging.getLogger("regnb")


def scored_folds(corpus: Corpus, held_out: str | Sequence[str], limit: int, pictured: bool) -> Folds:
    """`limit` targets (0 for all) of the `held_out` sets (none for all). `pictured` leaves out sets that lack some."""
    chosen = corpus.only(*split_names(held_out)) if held_out else corpus
    if pictured and (lacking := sorted({dialogue.set for dialogue in chosen.dialogues if not dialogue.pictured})):
        logger.warning("Left out, because pictures are missing: %s.", ", ".join(lacking))
    mentions = [mention for mention in chosen.targets if mention.dialogue.pictured or not pictured]
    if not mentions:
        raise RegnbError(f"{corpus.name} has no mention of a single picture in play, in a set with all its pictures.")
    return folds_of(mentions, limit)


def folds_of(mentions: Sequence[Mention], limit: int = 0) -> Folds:
    """The mentions by the sets that their fold holds out. Each set is a fold, but more than five are dealt into five.

    The folds share the `limit` equally, as far as each has enough, and each spreads its share evenly.
    """
    names = sorted({mention.dialogue.set for mention in mentions})
    dealt = [tuple(names[start::FOLDS]) for start in range(min(FOLDS, len(names)))]
    place = {name: number % FOLDS for number, name in enumerate(names)}
    folds = {fold: [m for m in mentions if place[m.dialogue.set] == number] for number, fold in enumerate(dealt)}
    left = limit or len(mentions)
    for done, fold in enumerate(sorted(folds, key=lambda fold: len(folds[fold]))):
        share = left // (len(folds) - done)
        folds[fold] = spread(folds[fold], share) if share else []
        left -= len(folds[fold])
    return {fold: chosen for fold, chosen in folds.items() if chosen}


def in_order(corpus: Corpus, folds: Folds) -> list[Mention]:
    chosen = {mention for mentions in folds.values() for mention in mentions}
    return [mention for mention in corpus.mentions if mention in chosen]


def spread(items: Sequence[Item], limit: int) -> list[Item]:
    count = min(limit or len(items), len(items))
    return [items[place * len(items) // count] for place in range(count)]
