"""Whether a picture in focus gets a pronoun, and which, judged from the words before the slot."""

import re

import numpy as np
from scipy.special import softmax

from regnb.corpus.phrases import tag
from regnb.partner.memory import Memory

# What can follow a mention: one of another picture, or of the same picture by name or by either pronoun.
SEQUELS = ("another", "name", "it", "that one")
ENOUGH = 0.2  # the share of people who would use a pronoun, from which we do
CONTRASTING = re.compile(r"\b(?:or|than|vs|versus|mean|meant|while|whereas)\W*$", re.IGNORECASE)
OWNING = re.compile(r"\b(?:because of|due to|thanks to|given|despite|judging (?:by|from))\s*$", re.IGNORECASE)
SUBJECT = re.compile(r"(?:^|[^\w\s]|\b(?:and|but|so|because|since|as|if|think|guess|agree|yes|yeah|maybe))\s*$", re.I)


def slot_cues(memory: Memory, lead: str) -> list[str]:
    """The words just before the slot, and who made the last mention, how and when."""
    last = memory.recent[-1]
    since = f"{'we' if last.ours else 'they'} said it {min(memory.turn - last.turn, 3)} messages ago"
    found = ["always", since, "after a pronoun" if last.vector is None else "after a name"]
    if not (tokens := tag(lead)):
        return [*found, "opens the message", f"opens the message, {since}"]
    found += [f"starts with {tokens[0].word}", f"after {tokens[-1].word}", f"after a {tokens[-1].tag}"]
    return found + sorted({f"near {token.word}" for token in tokens[-4:]})


def sequels(weights: dict[str, list[float]], memory: Memory, lead: str) -> np.ndarray:
    """The chance of each of `SEQUELS` after the last mention."""
    return softmax(np.sum([weights[cue] for cue in slot_cues(memory, lead) if cue in weights], axis=0))


def pronoun(chances: np.ndarray, lead: str) -> str | None:
    """The form that fits the lead, unless people would mostly say a name here."""
    if OWNING.search(lead):
        return "its"
    if CONTRASTING.search(lead) or chances[2:].sum() < ENOUGH * chances[1:].sum():
        return None
    return SEQUELS[2 + chances[2:].argmax()]


def plural_pronoun(lead: str) -> str:
    return "their" if OWNING.search(lead) else "they" if SUBJECT.search(lead) else "them"
