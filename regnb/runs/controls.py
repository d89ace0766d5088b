"""Expressions and histories that a fair judge must mark down, or that must fail on naturalness."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.corpus.forms import is_bare


def control_expressions(corpus: Corpus, mentions: Sequence[Mention], seed: int) -> pd.DataFrame:
    """A table for `score` with the systems always-it, other-picture and long-caption.

    The last two borrow what people said in the same image set, in another dialogue or earlier in this one. A
    mention with nothing to borrow from has no such row.
    """
    chooser, by_set = random.Random(seed), defaultdict(list)
    for donor in corpus.targets:
        if donor.expression and not is_bare(donor.expression):
            by_set[donor.dialogue.set].append(donor)
    rows = []
    for mention in mentions:
        donors = [donor for donor in by_set[mention.dialogue.set] if not _gives_away(donor, mention)]
        rows.append((mention.id, "always-it", "it"))
        if others := [d.expression for d in donors if d.target != mention.target and d.target in mention.context]:
            rows.append((mention.id, "other-picture", chooser.choice(others)))
        if captions := [d.description or d.expression for d in donors if d.target == mention.target]:
            rows.append((mention.id, "long-caption", max(captions, key=len)))
    return pd.DataFrame(rows, columns=["mention", "system", "expression"]).assign(finished=True)


def shuffle_histories(mentions: Sequence[Mention], seed: int) -> list[Mention]:
    """The mentions, each with all the messages before its own in a random order."""
    chooser, shuffled = random.Random(seed), []
    for mention in mentions:
        messages, position = mention.dialogue.messages, mention.position
        reordered = (*chooser.sample(messages[:position], position), *messages[position:])
        shuffled.append(replace(mention, dialogue=replace(mention.dialogue, messages=reordered)))
    return shuffled


def _gives_away(donor: Mention, mention: Mention) -> bool:
    return donor.dialogue is mention.dialogue and donor.position >= mention.position
