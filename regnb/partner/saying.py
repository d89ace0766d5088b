"""Choosing the words for a picture: a pronoun, the pair's own name, or a fresh description."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from regnb.corpus import Picture
from regnb.corpus.phrases import tag
from regnb.partner.hearing import Hearer
from regnb.partner.memory import UNSEEN, Heard
from regnb.partner.pronouns import plural_pronoun, pronoun, sequels
from regnb.partner.shortening import DETERMINER, body, phrases, shorter_forms
from regnb.partner.words import ASSENT, DENIAL, content, split

IN_FOCUS = 0.7  # the belief that the last mention was of this picture, from which a pronoun is safe
OWNED, TRUSTED = 0.5, 0.85  # the beliefs from which a name may be this picture's, and surely is
RECENCY = 0.6  # the weight of a name against the one after it
FOLLOW_UP = 0.3  # that of a name which only answers or adds to another, such as "with a scarf?"
SHRINK, SHORTEST = 0.8, 3  # a name's length against the last one's, as in PhotoBook's train part
# The words of a first mention that is a message of its own, or a part of a sentence, or can name a kind of thing.
ALONE, EMBEDDED, KIND = 11, 7, 3
CLEAR, PLAIN = 0.8, 0.6  # the chances of being found that are enough, with the dialogue and without it
PASSABLE = 0.4  # what is enough for an agreed name, where the alternative is to describe afresh
DOUBT = 0.15  # the cost of a word that no other caption bears out, against a length's log ratio
TRIES = 3  # candidates of each source that are heard, since each costs a pass of the listener

PUZZLED = re.compile(
    r"\b(?:which (?:one|\w+ do you mean)|what do you mean|huh|(?:don'?t|not) (?:understand|follow))\b", re.I
)
DETERMINED = re.compile(r"\b(?:the|an?|my|your|another)\s*$", re.IGNORECASE)
INTRODUCING = re.compile(
    r"\b(?:have|got|see|there'?s|there is|is there|(?:one|picture|photo|image) (?:of|is))\s*$", re.I
)


class Choice(NamedTuple):
    expression: str
    source: str
    """ "pronoun", "name" or "caption"."""
    chance: float
    """That the partner itself would find the picture from these words."""


class _Trial(NamedTuple):
    choice: Choice
    plain: float
    """The chance of being found from the bare words, by somebody who has not followed the dialogue."""
    true: float
    """The belief that the words are this picture's."""
    settled: bool
    """Whether the pair has used these very words, and no picture has come into play since."""

    @property
    def clear(self) -> bool:
        agreed = self.settled and self.true >= TRUSTED
        return self.choice.chance >= CLEAR and (agreed or self.plain >= PLAIN)


@dataclass
class Slot:
    """The place after `lead` in a message of ours. It works on a copy of the hearer, so nothing is remembered."""

    hearer: Hearer
    captions: Callable[[Picture], list[list[str]]]
    pronouns: dict[str, list[float]]
    lead: str

    def choose(self, pictures: Sequence[Picture]) -> Choice:
        return self._one(pictures[0]) if len(pictures) == 1 else self._group(pictures)

    def _one(self, picture: Picture, may_point: bool = True) -> Choice:
        """The most natural option that is clear enough, or else the clearest. A caption is the last resort."""
        memory, place = self.hearer.memory, self.hearer.memory.place(picture)
        if may_point and (pointing := self._point(place)):
            return pointing
        names = [name for name in memory.names if name.belief[place] >= OWNED and content(body(name.text))]
        tried = []
        for trial in self._renamed(names, place) if names else ():
            if trial.clear and (trial.plain >= PLAIN / 2 or not memory.apart):
                return trial.choice
            tried.append(trial)
        agreed = [(trial.choice.chance * trial.true, trial.choice) for trial in tried if trial.settled]
        if agreed and max(agreed)[0] >= PASSABLE and not memory.apart:
            return max(agreed)[1]
        for trial in self._described(picture, place, new=not names):
            if trial.clear:
                return trial.choice
            tried.append(trial)
        return max(tried, key=lambda trial: trial.choice.chance * trial.plain * trial.true).choice

    def _group(self, pictures: Sequence[Picture]) -> Choice:
        memory = self.hearer.memory
        if set(pictures) == set(memory.group) and not DETERMINED.search(self.lead):
            return Choice(plural_pronoun(self.lead), "pronoun", 1.0)
        if set(pictures) == set(memory.playing()) and not DETERMINED.search(self.lead):
            return Choice("both" if len(pictures) == 2 else "all of them", "pronoun", 1.0)
        rest = Slot(self.hearer, self.captions, self.pronouns, "and")
        parts = [(rest if n else self)._one(picture, may_point=False) for n, picture in enumerate(pictures)]
        *others, last = (part.expression for part in parts)
        return Choice(f"{', '.join(others)} and {last}", "group", float(np.prod([part.chance for part in parts])))

    def _point(self, place: int) -> Choice | None:
        """A pronoun, if the picture is in focus.

        That we want this picture after this lead is itself evidence: "yes, let's take" goes on about the last one.
        """
        memory = self.hearer.memory
        if not memory.recent or memory.group or self._puzzled() or DETERMINED.search(self.lead):
            return None
        if memory.recent[-1].scene != memory.scene or memory.turn - memory.recent[-1].turn > 3:
            return None
        chances = sequels(self.pronouns, memory, self.lead)
        if not memory.apart:
            memory.refocus(place, np.log((1 - chances[0]) / chances[0] * max(1, len(memory.playing()) - 1)))
        focus, words = float(memory.recent[-1].belief[place]), pronoun(chances, self.lead)
        if memory.apart and not DENIAL.search(self.lead) and not ASSENT.search(self.lead):
            return None  # the other side may not have it, and then there is nothing to point at
        return Choice(words, "pronoun", focus) if words and focus >= IN_FOCUS else None

    def _puzzled(self) -> bool:
        return any(PUZZLED.search(text) for text in self.hearer.memory.earlier[-1:])

    def _renamed(self, names: list[Heard], place: int) -> Iterator[_Trial]:
        """Forms of the earlier names, by their overlap with all of them at about the length that is now due."""
        weights = np.array([name.belief[place] ** 2 for name in names]) * RECENCY ** np.arange(len(names))[::-1]
        follows = [self.hearer.memory.apart and one.scene == other.scene for one, other in pairwise(names)]
        weights[1:] *= np.where(follows, FOLLOW_UP, 1)
        weights /= weights.sum()
        due = self._later_length(names, weights, uses=len(names) - sum(follows))
        sources = defaultdict(list)
        for name in names:
            for form in shorter_forms(name.text):
                sources[form].append(name)

        def natural(form: str) -> float:
            overlap = weights @ [_overlap(f"the {form}", f"the {body(name.text)}") for name in names]
            excess = np.log((len(split(form)) + 1) / due)
            return overlap - max(excess, -0.5 * excess)

        whole = next(shorter_forms(names[weights.argmax()].text))
        for form in dict.fromkeys([*_growing(sorted(sources, key=natural, reverse=True)), whole]):
            same = [name for name in sources[form] if content(body(name.text)) == content(form)]
            settled = any(name.among == len(self.hearer.memory.seen) for name in same) and not self._puzzled()
            true = max(name.belief[place] for name in sources[form])
            yield self._try(self._with_article(form, sources[form][-1]), "name", place, true, settled)

    def _described(self, picture: Picture, place: int, new: bool) -> Iterator[_Trial]:
        """Forms of the captions at about the length that is due. A word that only one prompt gave is often untrue."""
        answers = self.captions(picture)
        captions = [text for answer in answers for text in answer]
        ranks = {form: rank for rank, text in reversed(list(enumerate(captions))) for form in shorter_forms(text)}
        votes = Counter(word for answer in answers for word in content(" ".join(answer)))
        due = self._first_length(captions[0], place) * (1 if new else SHRINK)

        def natural(form: str) -> float:
            doubtful = sum(votes[word] == 1 for word in content(form))
            return -abs(np.log((len(split(form)) + 1) / due)) - DOUBT * doubtful - 0.04 * ranks[form]

        for form in _growing(sorted(ranks, key=natural, reverse=True)):
            yield self._try(self._article(form, new) + form, "caption", place)

    def _later_length(self, names: list[Heard], weights: np.ndarray, uses: int) -> float:
        """A little less with each use of a name, and less if the pair's other names are shorter by now."""
        lengths = np.array([len(split(name.text)) for name in names])
        if self._puzzled():
            return lengths.max()
        due = min(SHRINK * (weights @ lengths), SHRINK * (lengths[-1] + 2), SHRINK**uses * lengths.max())
        usual = np.mean([len(split(name.text)) for name in self.hearer.memory.names[-8:]])
        return max(SHORTEST, min(due, (due + usual) / 2))

    def _first_length(self, caption: str, place: int) -> float:
        """What the pictures call for, drawn towards the length of this pair's own first mentions."""
        memory, head = self.hearer.memory, phrases(caption)[0]
        alone = memory.apart or not self.lead.strip() or INTRODUCING.search(self.lead)
        kind = not memory.apart and self._chances(head.split()[-1] if alone else head, place)[1] > 0.95
        firsts = {int(name.scores.argmax()): len(split(name.text)) for name in reversed(memory.names)}
        firsts.pop(UNSEEN, None)
        return (3 * (KIND if kind else ALONE if alone else EMBEDDED) + sum(firsts.values())) / (3 + len(firsts))

    def _try(self, words: str, source: str, place: int, true: float = 1.0, settled: bool = False) -> _Trial:
        chance, plain = self._chances(words, place)
        return _Trial(Choice(words, source, chance), plain, true, settled)

    def _chances(self, words: str, place: int) -> tuple[float, float]:
        """That the picture is found among those in play: by one who followed the dialogue, and from the bare words."""
        memory = self.hearer.memory
        heard = self.hearer.resolve(memory.read(words, ours=True, message=self.lead))
        if heard.vector is None:
            return 0.0, 0.0
        fits = np.append(0, 0.5 * memory.listener.scale * memory.vectors @ heard.vector)
        chance, plain = (softmax(np.where(memory.in_play, scores, -np.inf))[place] for scores in (heard.scores, fits))
        return float(chance), float(plain)

    def _with_article(self, form: str, name: Heard) -> str:
        """A pair that leaves out articles, or has a proper name, is followed in that."""
        bare = not DETERMINER.match(name.text) and not form.startswith("one ")
        if bare and (not self.lead.strip() or (name.text.istitle() and not name.message.startswith(name.text))):
            return form
        last = tag(form)[-1]
        if form[1:].islower() and (name.message.startswith(form[:3]) or tag(form.lower())[0].tag == "JJ"):
            form = form.lower()
        return self._article(form, new=False) + form + (" one" if last.tag == "JJ" and len(split(form)) < 3 else "")

    def _article(self, form: str, new: bool) -> str:
        if DETERMINED.search(self.lead):
            return ""
        scene = len(phrases(form)) > 1 and (self.hearer.memory.apart or not self.lead.strip())
        if form.startswith("one ") or not (new and (scene or INTRODUCING.search(self.lead))):
            return "the "
        head = tag(phrases(form)[0])
        if head[0].tag == "CD" or (head[-1].tag == "NNS" and not any(token.word in ("of", "and") for token in head)):
            return ""
        return "an " if form[0].lower() in "aeiou" else "a "


def _growing(forms: list[str]) -> Iterator[str]:
    """The first few, without any that only leaves out words of one that was not clear enough."""
    tried: list[frozenset[str]] = []
    for form in forms:
        if len(tried) < TRIES and content(form) and not any(content(form) <= words for words in tried):
            tried.append(content(form))
            yield form


def _overlap(one: str, other: str) -> float:
    words, others = Counter(split(one)), Counter(split(other))
    return 2 * (words & others).total() / (words.total() + others.total())
