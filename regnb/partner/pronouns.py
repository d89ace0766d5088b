"""Whether a picture in focus gets a pronoun, and which, judged from the words before the slot."""

import re

import numpy as np
from scipy.special import softmax

from regnb.corpus.phrases import tag
from regnb.partner.memory import Memory

FORMS = ("", "it", "that one")  # the first stands for a name
OWNING = re.compile(r"\b(?:because of|due to|thanks to|given|despite|judging (?:by|from))\s*$", re.IGNORECASE)
SUBJECT = re.compile(r"(?:^|[^\w\s]|\b(?:and|but|so|because|since|as|if|think|guess|agree|yes|yeah|maybe))\s*$", re.I)


def slot_cues(memory: Memory, lead: str) -> list[str]:
    """The words just before the slot, and who last mentioned the picture, how and when."""
    last = memory.recent[-1]
    since = f"{'we' if last.ours else 'they'} said it {min(memory.turn - last.turn, 3)} messages ago"
    found = ["always", since, "after a pronoun" if last.vector is None else "after a name"]
    if not (tokens := tag(lead)):
        return [*found, "opens the message", f"opens the message, {since}"]
    found += [f"starts with {tokens[0].word}", f"after {tokens[-1].word}", f"after a {tokens[-1].tag}"]
    return found + sorted({f"near {token.word}" for token in tokens[-4:]})


def pronoun(weights: dict[str, list[float]], memory: Memory, lead: str) -> tuple[str, float]:
    """The form that fits the lead, and the chance that a person would use a pronoun at all."""
    chances = softmax(np.sum([weights[cue] for cue in slot_cues(memory, lead) if cue in weights], axis=0))
    return "its" if OWNING.search(lead) else FORMS[1 + chances[1:].argmax()], float(1 - chances[0])


def plural_pronoun(lead: str) -> str:
    return "their" if OWNING.search(lead) else "they" if SUBJECT.search(lead) else "them"
