"""Where candidates come from: the focus, the pair's own names, the picture's details, and earlier games."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from regnb.corpus.forms import claims
from regnb.method.speaker.trained import Detail
from regnb.partner import english
from regnb.partner.english import content, gloss, split, undetermined
from regnb.partner.memory.experience import SEVERAL
from regnb.partner.memory.state import Heard
from regnb.partner.saying.pronouns import pronoun
from regnb.partner.saying.slot import Slot

# Each candidate costs a pass of the listener, and each finalist a pass of the speaker for each rival.
NAMES, FINALISTS, REMEMBERED = 3, 8, 3
TRUSTED = 10.0  # the log-odds that the user's description, or their own speaker's, is true
LONGEST = 12  # words of a description from experience


class Proposal(NamedTuple):
    words: str
    source: str
    cues: dict[str, float]
    """What its source knows of it."""


def length_of(words: str) -> int:
    """Three words are as brief as need be. Readers call many shorter names odd, such as "sky"."""
    return max(3, len(split(words)))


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
    """The latest names as they stand, and the speaker's shorter forms of the one that is most in use."""
    names = slot.names
    weights = np.array([name.belief[slot.place] for name in names]) * 0.6 ** np.arange(len(names))[::-1]

    def agreement(words: frozenset[str]) -> float:
        overlaps = [2 * len(words & name.words) / (len(words) + len(name.words)) for name in names]
        return weights @ overlaps / weights.sum()

    latest = {name.words: name for name in names[-2 * NAMES :]}.values()
    for rank, name in enumerate(sorted(latest, key=lambda name: -agreement(name.words))[:NAMES]):
        forms = {_whole(name): 0.0} | (_shorter(slot, name) if rank == 0 else {})
        head = set(split(english.phrases(name.text)[0])[-1:])
        for form, logprob in forms.items():
            words = _called(slot, name, form)
            cues = {"likelihood": logprob, "whole": logprob == 0, "one word": len(content(form)) == 1}
            cues |= {"belief": name.belief[slot.place], "agreement": agreement(content(form))}
            cues |= {"latest": name is names[-1], "words, by uses": length_of(form) * np.log(len(names)) / 4}
            cues |= {f"headless, {slot.hearer.memory.setting}": head.isdisjoint(split(words))}
            yield Proposal(words, "name", cues)


def describing(slot: Slot) -> Iterator[Proposal]:
    """The likeliest true details, with how well each tells the target from its rivals by both listeners."""
    parts = slot.hearer.parts
    if not (details := _details(slot)):
        return
    texts, told = [detail.words for detail in details], slot.descriptions or parts.chat_speaker
    truths = np.full(len(texts), TRUSTED) if told else parts.speaker.truths(slot.target, texts)
    leads = _leads(slot, texts)
    promise = [detail.logprob - 20 * slot.has_failed(detail.words) for detail in details] + truths + leads[:, 0]
    finalists = np.argsort(-promise)[:FINALISTS]
    likelihoods = parts.speaker.likelihoods([slot.target, *slot.rivals], [details[n].words for n in finalists])
    for n, (own, *theirs) in zip(finalists, likelihoods.T, strict=True):
        detail, lead = details[n], own - max(theirs, default=own)
        cues = {f"aspect = {detail.aspect}": 1.0, "likelihood": detail.logprob, "truth": -np.logaddexp(0, -truths[n])}
        cues |= {"speaker's lead": np.tanh(lead / 8), "fit": leads[n, 1]}
        yield Proposal(slot.phrased(detail.words), "detail", cues)


def recalling(slot: Slot) -> Iterator[Proposal]:
    """Other people's first words, if several games or our own look bear out every one of them."""
    known = slot.hearer.experience.of(slot.target)
    if slot.names or not known.openings:
        return
    seen = content(" ".join(detail.words for detail in _details(slot)))
    support = {}
    for text in known.openings:
        words = content(text)
        if len(split(text)) <= LONGEST and all(known.counts[word] >= SEVERAL or word in seen for word in words):
            shares = [known.counts[word] / len(known.games) for word in words]
            support[" ".join(split(undetermined(text)))] = np.mean(np.log(shares)), sum(shares)
    for text in sorted(support, key=lambda text: sum(support[text]), reverse=True)[:REMEMBERED]:
        cues = {"usual": support[text][0], "covers": support[text][1], "games": np.log(len(known.games))}
        yield Proposal(slot.phrased(text), "experience", cues)


def _details(slot: Slot) -> list[Detail]:
    """After a miss, the words that failed come back with one detail more."""
    parts, failed = slot.hearer.parts, slot.miss.words
    told = slot.descriptions or (parts.chat_speaker and parts.chat_speaker.details(slot.target, slot.rivals))
    if told:
        details = [Detail(words, "main", 0.0) for words in told if content(words)]
        return [d._replace(words=f"{failed}, {d.words}") if _adds(d.words, failed) else d for d in details]
    if failed and (longer := parts.speaker.extended(slot.target, failed)):
        return longer
    return [detail for detail in parts.speaker.details([slot.target])[0] if content(detail.words)]


def _adds(words: str, failed: str) -> bool:
    return bool(failed) and len(split(words)) < len(split(failed))


def _leads(slot: Slot, texts: Sequence[str]) -> np.ndarray:
    """[texts, 2]: by the listener, each one's lead over the best rival, and its fit beside the other texts'."""
    memory, listener = slot.hearer.memory, slot.hearer.parts.listener
    listener.prepare(list(map(gloss, texts)))
    fits = 100 * np.array([listener.text(gloss(text)) for text in texts]) @ memory.vectors.T
    own, others = fits[:, slot.place - 1], fits[:, (memory.in_play & ~memory.only([slot.place]))[1:]]
    leads = own - others.max(axis=1) if others.size else 0 * own
    return np.column_stack([leads.clip(max=6), np.log(softmax(own / 2))])


def _whole(name: Heard) -> str:
    """Their "the bus, not the red one" was for that moment, so we say only "the bus"."""
    aside = name.denied and not name.ours and "," in name.text
    return undetermined(claims(name.text)[0].strip(", ") if aside else name.text)


def _shorter(slot: Slot, name: Heard) -> dict[str, float]:
    """A shorter form brings no word of its own. What is denied, or in another language, is not cut."""
    parts = slot.hearer.parts
    if len(name.words) < 2 or name.denied or parts.lexicon.is_foreign(name.text):
        return {}
    forms = parts.speaker.shorter(name.text.lower())
    return {undetermined(f.expression): f.logprob for f in forms if set() < content(f.expression) < name.words}


def _called(slot: Slot, name: Heard, form: str) -> str:
    """A pair that leaves out articles, or has a proper name, is followed in that."""
    bare, opening = name.text == undetermined(name.text), name.at[1] == 0
    if slot.hearer.parts.lexicon.is_foreign(name.text) or (bare and name.text.istitle() and not opening):
        return form
    if not slot.lead.strip() and (bare or name.standing == "settled") and not form.startswith("one "):
        return form
    return slot.phrased(form[0].lower() + form[1:] if bare and form[1:].islower() else form)
