"""Fit the weights with which the partner foresees, from a lead, "it", "that one", a name or another picture.

    python scripts/train-pronouns.py outputs/partner-dev --develop
    python scripts/train-pronouns.py regnb/adapters/partner

It needs no pictures and no model. The dogs and PhotoBook's test part are never read.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from sklearn.linear_model import LogisticRegression

import regnb
from regnb.corpus.forms import form, is_bare
from regnb.partner.pronouns import SEQUELS, slot_cues
from regnb.partner.replay import Turn, small_games, turns
from regnb.partner.shipped import write_card

MIN_COUNT = 3
CLASSES = {"pronoun": "it", "bare proform": "that one"}


def examples(game: list[Turn]) -> Iterator[tuple[list[str], int]]:
    """Our own mentions, and how each follows the one before, while the same pictures are in play."""
    last = None
    for number, turn in enumerate(game):
        for span, meant in turn.links.items():
            said = turn.text[span.start : span.end]
            if turn.ours and last and len(meant) == 1 and last.pictures == turn.pictures:
                memory = SimpleNamespace(recent=[last], turn=number)
                sequel = CLASSES.get(form(said), "name") if last.meant == meant else "another"
                yield slot_cues(memory, turn.text[: span.start]), SEQUELS.index(sequel)
            vector = None if is_bare(said) else said
            last = SimpleNamespace(meant=meant, pictures=turn.pictures, ours=turn.ours, turn=number, vector=vector)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("--develop", action="store_true")
    arguments = parser.parse_args()
    agos = regnb.load_corpus("agos").without("dogs", *(["cars"] if arguments.develop else []))
    photobook = regnb.load_corpus("photobook").only("train")
    games = [list(turns(agos, dialogue, side)) for dialogue in agos.dialogues for side in "AB"]
    games += [[turn._replace(ours=True) for turn in game] for game in small_games(photobook)]
    found, forms = zip(*(example for game in games for example in examples(game)), strict=True)
    names = sorted(cue for cue, times in Counter(cue for row in found for cue in row).items() if times >= MIN_COUNT)
    model = LogisticRegression(fit_intercept=False).fit(
        np.array([[cue in row for cue in names] for row in found]), forms
    )
    weights = dict(zip(names, model.coef_.T.round(2).tolist(), strict=True))
    write_card(arguments.output / "pronouns.json", agos.dialogues + photobook.dialogues, weights=weights)
    print(f"{len(forms)} mentions:", np.bincount(forms))
