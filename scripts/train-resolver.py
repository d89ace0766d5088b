"""Fit the weights with which the partner resolves a mention.

    python scripts/train-resolver.py outputs/partner-dev --develop
    python scripts/train-resolver.py regnb/adapters/partner

`--develop` leaves out the cars and PhotoBook's dev part. The dogs and PhotoBook's test part are never read.
The cues come from the partner's own memory, mistakes and all, so replaying and fitting take turns.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import logsumexp

import regnb
from regnb.partner.cues import Cues, cues
from regnb.partner.finder import Span
from regnb.partner.hearing import Hearer
from regnb.partner.memory import UNSEEN, Memory
from regnb.partner.replay import Turn, small_games, turns
from regnb.partner.shipped import write_card
from regnb.partner.words import content, gloss

ROUNDS, PENALTY = 3, 1.0


def games(agos: regnb.Corpus, photobook: regnb.Corpus) -> Iterator[list[Turn]]:
    """Every dialogue from both sides, without the pictures that are not on disk and the mentions of them."""
    for corpus in (agos, photobook):
        for dialogue in corpus.dialogues:
            for side in "AB":
                yield [
                    turn._replace(
                        pictures=tuple(picture for picture in turn.pictures if picture.path),
                        links={span: meant for span, meant in turn.links.items() if all(p.path for p in meant)},
                    )
                    for turn in turns(corpus, dialogue, side)
                ]
    # Now and then, words for a picture of quite another kind, to which the answer is none.
    strangers, chooser = [m for m in agos.targets if m.target.path and content(m.expression)], random.Random(0)
    strangers += photobook.targets
    for game in small_games(photobook):
        stray = chooser.choice(strangers)
        if stray.target not in game[0].pictures:
            turn = Turn(game[0].pictures, stray.expression, False, {Span(0, len(stray.expression)): stray.referents})
            game.insert(chooser.randrange(len(game)), turn)
        yield game


def examples(game: list[Turn], hearer: Hearer, told: bool) -> Iterator[tuple[Cues, int]]:
    memory = hearer.memory
    for turn in game:
        hearer.show(turn.pictures)
        if turn.ours:
            memory.answer(turn.text)
        for span, meant in turn.links.items() if turn.pictures else ():
            if not span.several:
                heard = memory.read(turn.text[span.start : span.end], turn.ours, turn.text)
                yield cues(memory, heard), memory.place(meant[0]) if meant[0] in memory.seen else UNSEEN
            hearer.follow(turn.text, span, turn.ours, meant if told else None)
        memory.end_message(turn.text)


def fit(found: list[tuple[Cues, int]]) -> dict[str, float]:
    names = sorted({name for row, _ in found for name in row})
    width = max(len(values) for row, _ in found for values in row.values())
    values, absent = np.zeros((len(found), width, len(names))), np.zeros((len(found), width))
    for number, (row, _) in enumerate(found):
        for name, column in row.items():
            values[number, : len(column), names.index(name)] = column
        absent[number, len(column) :] = -np.inf
    right = values[np.arange(len(found)), [place for _, place in found]].sum(axis=0)
    flat = csr_array(values.reshape(-1, len(names)))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (flat @ weights).reshape(absent.shape) + absent
        totals = logsumexp(scores, axis=1, keepdims=True)
        expected = np.exp(scores - totals).ravel() @ flat
        return totals.sum() - right @ weights + PENALTY * weights @ weights, expected - right + 2 * PENALTY * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="BFGS", options={"gtol": 0.2}).x
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def train(played: list[list[Turn]], listener: regnb.Listener) -> dict[str, float]:
    said = {turn.text[span.start : span.end] for game in played for turn in game for span in turn.links}
    listener.embed_texts(sorted({gloss(text) for text in said if content(text)}))
    weights: dict[str, float] = {}
    for _ in range(ROUNDS):
        hearers = (Hearer(None, weights, Memory(listener)) for _ in played)
        weights = fit([row for game in played for row in examples(game, next(hearers), told=not weights)])
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("--develop", action="store_true")
    arguments = parser.parse_args()
    agos = regnb.load_corpus("agos").only("paintings", *([] if arguments.develop else ["cars"]))
    photobook = regnb.load_corpus("photobook").only("train", *([] if arguments.develop else ["dev"]))
    weights = train(list(games(agos, photobook)), regnb.LocalListener(precision="float32"))
    write_card(arguments.output / "resolver.json", agos.dialogues + photobook.dialogues, weights=weights)
