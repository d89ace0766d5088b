"""Whether a picture in focus gets a pronoun, and which, judged from the words before the slot."""

import numpy as np
from scipy.special import softmax

from regnb.corpus.phrases import tag
from regnb.models.choice import Weights, indicators, weigh
from regnb.partner.english import OWNING, SUBJECT

# What can follow a mention: one of another picture, or of the same picture by name or by either pronoun.
SEQUELS = ("another", "name", "it", "that one")


def sequel_cues(lead: str, ours: bool, ago: int, bare: bool) -> list[list[str]]:
    """For each of `SEQUELS`: the words just before the slot, and who made the last mention, when and how."""
    since = f"{'we' if ours else 'they'} said it {min(ago, 3)} messages ago"
    found = ["always", since, "after a pronoun" if bare else "after a name"]
    if tokens := tag(lead):
        found += [f"starts with {tokens[0].word}", f"after {tokens[-1].word}", f"after a {tokens[-1].tag}"]
        found += sorted({f"near {token.word}" for token in tokens[-4:]})
    else:
        found += ["opens the message", f"opens the message, {since}"]
    return [[f"{number} = {cue}" for cue in found] for number in range(len(SEQUELS))]


def pronoun(weights: Weights, lead: str, ours: bool, ago: int, bare: bool) -> tuple[str, float]:
    """The form that fits the lead, and the share of people who would say a pronoun for the same picture again."""
    chances = softmax(weigh(weights, indicators(sequel_cues(lead, ours, ago, bare))))
    if OWNING.search(lead):
        return "its", 1.0
    return SEQUELS[2 + np.argmax(chances[2:])], float(chances[2:].sum() / chances[1:].sum())


def plural_pronoun(lead: str) -> str:
    return "their" if OWNING.search(lead) else "they" if SUBJECT.search(lead) else "them"
