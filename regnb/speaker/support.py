"""Support examples for in-context learning (Appendix C)."""

import random
from itertools import cycle, islice

from regnb.corpus import Corpus, Mention
from regnb.corpus.forms import FORMS, form
from regnb.errors import RegnbError


def support_examples(corpus: Corpus, shots: int, *, seed: int = 0) -> list[Mention]:
    """Draw a description, a pronoun, a one-anaphor and a bare proform, and then go round again.

    Pass the training sets only: `corpus.without("dogs")`. With one seed, more shots extend the same examples.
    """
    usable = [mention for mention in corpus.targets if mention.target.path and mention.expression]
    random.Random(seed).shuffle(usable)
    support: list[Mention] = []
    for name in islice(cycle(FORMS), shots):
        if (example := next((m for m in usable if form(m.expression) == name and m not in support), None)) is None:
            raise RegnbError(f"{shots} shots need another {name} with a picture than the training sets hold.")
        support.append(example)
    return support
