"""Systems that test the judge. It must mark most of them down, and the others must fail on naturalness."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from regnb.corpus import Corpus, Mention
from regnb.corpus.forms import is_bare
from regnb.evaluation.judges import Question, questions_of
from regnb.evaluation.systems import Entrant


@dataclass(frozen=True)
class Always:
    expression: str

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> list[str]:
        return [self.expression] * len(mentions)


@dataclass(frozen=True)
class OtherPicture:
    """What a player called another picture, if possible one that is in play. With none to borrow, it is silent."""

    seed: int

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> list[str]:
        said = []
        for mention, donors in _donors(corpus, mentions):
            others = [donor for donor in donors if donor.target != mention.target]
            others = [donor for donor in others if donor.target in mention.context] or others
            said.append(random.Random(f"{self.seed}:{mention.id}").choice(others).expression if others else "")
        return said


class LongCaption:
    """The longest description of the right picture that there is to borrow, or else this mention's own."""

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> list[str]:
        said = []
        for mention, donors in _donors(corpus, mentions):
            same = [donor for donor in donors if donor.target == mention.target] or [mention]
            said.append(max((donor.description or donor.expression for donor in same), key=len))
        return said


class LastName:
    """What the players last called the picture, pronouns aside. At a first mention it has the player's own words."""

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> list[str]:
        said = []
        for question in questions_of(corpus, mentions, [""] * len(mentions)):
            names = [m for m in question.earlier if m.referents == question.mention.referents]
            said.append([question.mention, *(m for m in names if not is_bare(m.expression))][-1].expression)
        return said


@dataclass(frozen=True)
class Echo:
    """The player's words, after a `lead` such as "not "."""

    lead: str = ""

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> list[str]:
        return [self.lead + mention.expression for mention in mentions]


def shuffled_history(seed: int) -> Entrant:
    """The players' words, which the judge hears after the earlier messages in a random order."""
    return Entrant(Echo(), retell=lambda question: shuffled(question, random.Random(f"{seed}:{question.mention.id}")))


def shuffled(question: Question, chooser: random.Random) -> Question:
    """Each message takes its links along. The mention's own message stays whole, and last."""
    mention, messages = question.mention, question.mention.dialogue.messages
    order = [*chooser.sample(range(mention.position), mention.position), *range(mention.position, len(messages))]
    dialogue = replace(mention.dialogue, messages=tuple(messages[old] for old in order))
    moved = {old: new for new, old in enumerate(order)}
    earlier = [replace(m, dialogue=dialogue, position=moved[m.position]) for m in question.earlier]
    return Question(replace(mention, dialogue=dialogue), question.expression, sorted(earlier, key=lambda m: m.position))


def _donors(corpus: Corpus, mentions: Sequence[Mention]) -> Iterator[tuple[Mention, list[Mention]]]:
    """What each mention may borrow from: names in the same set, in another dialogue or earlier in its own."""
    by_set = defaultdict(list)
    for donor in corpus.targets:
        if donor.expression and not is_bare(donor.expression):
            by_set[donor.dialogue.set].append(donor)
    for m in mentions:
        yield m, [d for d in by_set[m.dialogue.set] if d.dialogue is not m.dialogue or d.position < m.position]
