"""The candidates of `best`, each with the terms that its selection weighs."""

from collections.abc import Sequence

import pandas as pd
from scipy.special import softmax

from regnb.corpus import Corpus, Mention
from regnb.errors import RegnbError
from regnb.legacy.best.hints import hints
from regnb.legacy.best.memory import SOFTNESS, Memory, recall
from regnb.legacy.best.names import MESSAGES, gloss
from regnb.legacy.best.pronouns import predict_pronouns
from regnb.method.listener import Listener, picture_cosines
from regnb.metrics import retrieval
from regnb.records.mentions import look_up

NAMES = 12
REWORDED = 4


def best_pool(
    listener: Listener,
    corpus: Corpus,
    mentions: Sequence[Mention],
    *,
    window: int = MESSAGES,
    vocabulary: Sequence[str] | None = None,
) -> pd.DataFrame:
    """For each mention: the target's likeliest names in the last `window` messages, the listener's hints, a pronoun.

    `vocabulary` lists the kinds of thing that a hint may name. The default is ImageNet's classes.
    """
    _check(mentions, window, vocabulary)
    memories, rows = recall(listener, mentions, window), []
    for mention, memory, hinted in zip(
        mentions, memories, hints(listener, mentions, memories, vocabulary), strict=True
    ):
        names = list(memory.names)[:NAMES]
        names += [" ".join("one" if word == memory.noun else word for word in n.split()) for n in names[:REWORDED]]
        rows += [(mention.id, "name", name) for name in names] + [(mention.id, "hint", hint) for hint in hinted]
    named = pd.DataFrame(rows, columns=["mention", "origin", "expression"]).drop_duplicates(["mention", "expression"])
    pronouns = pd.DataFrame(predict_pronouns(corpus, mentions), columns=["expression", "chance"]).assign(
        mention=[mention.id for mention in mentions], origin="pronoun", focus=[memory.focus for memory in memories]
    )
    return pd.concat([rate(listener, mentions, memories, named), pronouns], ignore_index=True).assign(finished=True)


def rate(
    listener: Listener, mentions: Sequence[Mention], memories: Sequence[Memory], candidates: pd.DataFrame
) -> pd.DataFrame:
    """Add `echo`, `clarity` (the TIM of the expression itself, with no describer) and whether the target is `found`."""
    owners, memory_of = look_up(mentions, candidates), dict(zip(mentions, memories, strict=True))
    pairs = [(memory_of[owner], text) for owner, text in zip(owners, candidates["expression"], strict=True)]
    cosines = picture_cosines(listener, owners, [gloss(text, memory.noun) for memory, text in pairs])
    shares = [softmax(SOFTNESS * listener.scale * row) for row in cosines]
    targets = [owner.context.index(owner.target) for owner in owners]
    return candidates.assign(
        echo=[memory.echo(text) for memory, text in pairs],
        clarity=[row[target] for row, target in zip(shares, targets, strict=True)],
        found=[retrieval(row, target)["accuracy"] for row, target in zip(shares, targets, strict=True)],
    )


def _check(mentions: Sequence[Mention], window: int, vocabulary: Sequence[str] | None) -> None:
    if not mentions:
        raise RegnbError("There are no mentions to generate expressions for.")
    if stray := [mention.id for mention in mentions if mention.target not in mention.context]:
        raise RegnbError(f"The picture of mention {stray[0]} is not in play. Use `corpus.targets`.")
    if not 0 <= window <= MESSAGES:
        raise RegnbError(f"window is {window}; it must be between 0 and {MESSAGES}.")
    if isinstance(vocabulary, str):
        raise RegnbError('vocabulary must be a list of words, such as ["husky", "pug"].')
