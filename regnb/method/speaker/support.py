"""Support examples for in-context learning (Appendix C)."""

import random
from itertools import cycle, islice

from regnb.corpus import Corpus, Mention
from regnb.corpus.forms import FORMS, form
from regnb.errors import RegnbError


def support_examples(corpus: Corpus, shots: int, *, seed: int = 0) -> list[Mention]:
    """Draw a description, a pronoun, a one-anaphor and a bare proform, and then go round again.

    Where a form has run out, an example of another takes its place.
    Pass the training sets only: `corpus.without("dogs")`. With one seed, more shots extend the same examples.
    """
    usable = [mention for mention in corpus.targets if mention.target.path and mention.expression]
    if len(usable) < shots:
        raise RegnbError(f"{shots} shots need more than the training sets' {len(usable)} expressions with a picture.")
    random.Random(seed).shuffle(usable)
    support: list[Mention] = []
    for name in islice(cycle(FORMS), shots):
        place = next((place for place, mention in enumerate(usable) if form(mention.expression) == name), 0)
        support.append(usable.pop(place))
    return support
