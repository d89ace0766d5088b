"""The describer turns an expression in its dialogue into a description that stands alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from regnb.corpus import Mention
from regnb.corpus.forms import is_bare


class Describer(Protocol):
    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> Sequence[str]:
        """A description of each expression, read in the place of the mention beside it."""
        ...


class NoDescriber:
    """Passes expressions through: the ablation without discourse."""

    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[str]:
        return list(expressions)


@dataclass(frozen=True)
class PronounsOnly:
    """Asks `describer` once a mention what "it" would mean, for all its pronouns. Other expressions stand alone.

    A mention of several pictures is described in full, since "both" and "the other two" do not stand alone.
    """

    describer: Describer

    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[str]:
        pairs = [(m, "it" if is_bare(said) else said) for m, said in zip(mentions, expressions, strict=True)]
        asked = list(dict.fromkeys((m, said) for m, said in pairs if said == "it" or len(m.referents) > 1))
        answers = self.describer.describe(*zip(*asked, strict=True)) if asked else []
        described = dict(zip(asked, answers, strict=True))
        return [described.get((mention, said), said) for mention, said in pairs]
