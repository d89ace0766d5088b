"""Where candidates come from: the focus, the pair's own names, the picture's details, and earlier games."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from regnb.corpus import Picture
from regnb.corpus.forms import claims
from regnb.partner import english
from regnb.partner.english import content, gloss, split, undetermined, with_article
from regnb.partner.hearing.hearer import Hearer
from regnb.partner.memory.experience import SEVERAL
from regnb.partner.memory.state import Heard, Miss
from regnb.partner.saying.details import ORDER, Detail, Sight
from regnb.partner.saying.pronouns import pronoun
from regnb.partner.saying.shortener import Form, Name

# Each candidate costs a pass of the listener, and each finalist a question about each rival.
NAMES, FORMS, FINALISTS, JOINED, REMEMBERED, RIVALS = 3, 3, 6, 3, 3, 3
DOUBT = 0.05  # what a detail's doubtful truth costs it on the way to the final, as a cosine
CLOSE = 0.05  # how near a rival's cosine with the subject is to the target's
LONGEST = 12  # words of a description from experience


class Proposal(NamedTuple):
    words: str
    source: str
    cues: dict[str, float]
    """What its source knows of it."""


@dataclass
class Slot:
    """The place after `lead` in a message of ours. `hearer` is a copy that has heard the lead."""

    hearer: Hearer
    sight: Sight
    lead: str
    target: Picture
    alone: bool = False
    """Whether the words are all that the message is for, as in a game."""
    offered: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """What we have lately offered for pictures."""

    @cached_property
    def place(self) -> int:
        return self.hearer.memory.place(self.target.id)

    @cached_property
    def miss(self) -> Miss:
        """What has not worked. To ask what somebody means, their own words are no use either."""
        memory, talk = self.hearer.memory, self.hearer.memory.talk
        miss = memory.misses.get(self.place, Miss())
        unclear = talk and not talk.last.ours and (talk.waiting or english.GUESSING.search(self.lead))
        return Miss(miss.rivals, miss.tried | talk.words) if talk and unclear else miss

    @cached_property
    def names(self) -> list[Heard]:
        """What the picture has been called, other than by what it is not."""
        own = [name for name in self.hearer.memory.standing_names() if name.place == self.place]
        return [name for name in own if name.affirmed and not english.OTHER.search(name.text)]

    def phrased(self, words: str, new: bool = False) -> str:
        """With the article that the lead calls for."""
        if english.DETERMINED.search(self.lead):
            return words
        return with_article(words, "a" if new and english.INTRODUCING.search(self.lead) else "the")


def pointing(slot: Slot) -> Iterator[Proposal]:
    memory, lead = slot.hearer.memory, slot.lead
    last = memory.recent[-1] if memory.recent and not memory.group else None
    if not last or last.place != slot.place or last.scene != memory.scene or slot.alone or slot.miss.tried:
        return
    # Where the other side may not have the picture, there is nothing to point at until we say whether we do.
    if (
        english.DETERMINED.search(lead)
        or english.CONTRASTING.search(lead)
        or (memory.apart and memory.answered < memory.turn)
    ):
        return
    ago = memory.turn - last.turn
    words, share = pronoun(slot.hearer.parts.weights("pronouns"), lead, last.ours, ago, not last.words)
    yield Proposal(words, "pronoun", {"share": np.log(share), "focus": last.belief[slot.place], "ago": np.log1p(ago)})


def renaming(slot: Slot) -> Iterator[Proposal]:
    """The latest names as they stand, and the likeliest shorter forms of the one that is most in use."""
    names = slot.names
    weights = np.array([name.belief[slot.place] for name in names]) * 0.6 ** np.arange(len(names))[::-1]

    def agreement(words: frozenset[str]) -> float:
        return (
            weights @ [2 * len(words & name.words) / (len(words) + len(name.words)) for name in names] / weights.sum()
        )

    latest = list({name.words: name for name in names[-2 * NAMES :]}.values())
    for rank, name in enumerate(sorted(latest, key=lambda name: -agreement(name.words))[:NAMES]):
        for form in _forms(slot, name)[: 1 if rank else None]:
            length = len(split(form.words))
            cues = {"likelihood": form.logprob, "whole": form.whole, "keeps its head": form.headed}
            cues |= {"belief": name.belief[slot.place], "agreement": agreement(content(form.words))}
            cues |= {"latest": name is names[-1], "words, by uses": length * np.log(len(names)) / 4}
            yield Proposal(_called(slot, name, form.words), "name", cues)


def describing(slot: Slot, closer: bool = False) -> Iterator[Proposal]:
    """The most telling details that the speaker stands by, each tried on the rivals, and two at once."""
    hearer, memory = slot.hearer, slot.hearer.memory
    [details] = slot.sight.details([slot.target], closer)
    if not (details := [detail for detail in details if detail.truth >= 0.5] or details[:1]):
        return
    hearer.parts.listener.prepare([gloss(detail.words) for detail in details])
    others, untrue = memory.in_play & ~memory.only([slot.place]), memory.untrue.get(slot.place, frozenset())

    def fits(words: str) -> np.ndarray:
        return np.append(-np.inf, memory.vectors @ hearer.parts.listener.text(gloss(words)))

    def lead(detail: Detail) -> float:
        return fits(detail.words)[slot.place] - fits(detail.words)[others].max(initial=0)

    def promise(detail: Detail) -> tuple[bool, bool, float]:
        words = content(detail.words)
        return not words & untrue, bool(words - slot.miss.tried), lead(detail) + DOUBT * np.log(detail.truth + 0.01)

    subject = np.where(others, fits(details[0].words), -np.inf)
    close = [n for n in np.argsort(-subject)[:RIVALS] if subject[n] > fits(details[0].words)[slot.place] - CLOSE]
    rivals = [memory.seen[place - 1] for place in dict.fromkeys([*sorted(slot.miss.rivals), *close]) if place]
    finalists = list(dict.fromkeys([*sorted(details, key=promise, reverse=True)[:FINALISTS], details[0]]))
    shared = dict(zip(finalists, slot.sight.truths(finalists, rivals), strict=True))

    def proposal(detail: Detail, kinds: Sequence[str], theirs: np.ndarray) -> Proposal:
        usage = [hearer.parts.lexicon.usage(word) / 8 for word in content(detail.words)]
        own, rival = fits(detail.words)[slot.place], theirs.max(initial=0)
        cues = {f"kind = {kind}": 1.0 for kind in kinds} | {"joined": len(kinds) > 1, "rarest word": min(usage)}
        cues |= {"truth": _odds(detail.truth), "echo": detail.echo, "confidence": detail.confidence}
        cues |= {"gain": 50 * (own - fits(details[0].words)[slot.place]), "lead": np.tanh(30 * lead(detail))}
        cues |= {"true of a rival": rival, "odds of a rival": _odds(rival), "rivals": np.log1p(theirs.sum())}
        return Proposal(slot.phrased(detail.words, not slot.names), "detail", cues)

    yield from (proposal(detail, [detail.kind], shared[detail]) for detail in finalists)
    telling = [detail for detail in finalists if detail.before or detail.after][:JOINED]
    for one, other in combinations(sorted(telling, key=lambda detail: ORDER.index(detail.kind)), 2):
        if joined := _joined(one, other):
            yield proposal(joined, [one.kind, other.kind], np.minimum(shared[one], shared[other]))


def recalling(slot: Slot) -> Iterator[Proposal]:
    """Other people's first words, if several games or our own look bear out every one of them."""
    known = slot.hearer.experience.of(slot.target)
    if slot.names or not known.openings:
        return
    [details] = slot.sight.details([slot.target])
    seen = content(" ".join(detail.words for detail in details if detail.truth >= 0.5))
    support = {}
    for text in known.openings:
        words = content(text)
        if len(split(text)) <= LONGEST and all(known.counts[word] >= SEVERAL or word in seen for word in words):
            shares = [known.counts[word] / len(known.games) for word in words]
            support[" ".join(split(undetermined(text)))] = np.mean(np.log(shares)), sum(shares)
    for text in sorted(support, key=lambda text: sum(support[text]), reverse=True)[:REMEMBERED]:
        cues = {"usual": support[text][0], "covers": support[text][1], "games": np.log(len(known.games))}
        yield Proposal(slot.phrased(text, new=True), "experience", cues)


def _odds(chance: float) -> float:
    return np.log((chance + 0.01) / (1.01 - chance)) / 4


def _forms(slot: Slot, name: Heard) -> list[Form]:
    """The whole name first. What is denied, or in another language, is not cut."""
    if name.denied or slot.hearer.parts.lexicon.is_foreign(name.text):
        return [
            Form(
                undetermined(
                    name.text if name.ours else claims(name.text)[0].strip(", ") if "," in name.text else name.text
                ),
                -1.0,
                True,
                True,
            )
        ]
    forms = sorted(Name(name.text).forms(slot.hearer.parts.weights("shortener")), key=lambda form: form.logprob)
    *shorter, whole = sorted(
        {content(form.words): form for form in forms}.values(), key=lambda form: content(form.words) == name.words
    )
    shorter.sort(key=lambda form: form.logprob, reverse=True)
    headed = [form for form in shorter if form.headed and len(content(form.words)) > 1]
    brief = [form for form in shorter if len(content(form.words)) == 2]
    return [whole, *list(dict.fromkeys([*headed[:1], *brief[:1], *shorter]))[:FORMS]]


def _called(slot: Slot, name: Heard, form: str) -> str:
    """A pair that leaves out articles, or has a proper name, is followed in that."""
    bare, opening = name.text == undetermined(name.text), name.at[1] == 0
    if slot.hearer.parts.lexicon.is_foreign(name.text) or (bare and name.text.istitle() and not opening):
        return form
    if not slot.lead.strip() and (bare or name.standing == "settled") and not form.startswith("one "):
        return form
    return slot.phrased(form[0].lower() + form[1:] if bare and form[1:].islower() else form)


def _joined(one: Detail, other: Detail) -> Detail | None:
    """Two details as one phrase, if both are still said of its subject."""
    news = [content(detail.words) - content(detail.subject) for detail in (one, other)]
    if (
        one.subject != other.subject
        or news[0] & news[1]
        or (one.after and one.kind not in ("clothes", "part") and other.kind != "background")
    ):
        return None
    link = other.after.partition(" ")[0]
    after = f"and{other.after.removeprefix(link)}" if one.after.startswith(f"{link} ") else other.after
    facts = {name: min(getattr(one, name), getattr(other, name)) for name in ("confidence", "truth", "echo")}
    return one._replace(after=f"{one.after} {after}".strip(), **facts)
