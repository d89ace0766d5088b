"""The partner on a corpus whose mentions are marked: how well it hears them, and what it would say in their place."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus import Candidate, Corpus, Dialogue, Mention, Picture
from regnb.partner.conversation import joining, turns
from regnb.partner.hearing.hearer import Reference
from regnb.partner.memory.experience import Experience
from regnb.partner.models.cards import refuse_seen
from regnb.partner.models.finder import Span
from regnb.partner.models.parts import Parts, shared_parts
from regnb.partner.saying.choice import choose, ranked
from regnb.partner.saying.slot import Slot
from regnb.progress import progress


def hear_corpus(
    corpus: Corpus,
    given_spans: bool = False,
    *,
    device: str = "auto",
    allow_seen: bool = False,
    experience: Any = None,
    weights: str | Path | None = None,
) -> pd.DataFrame:
    """A row for each marked mention, and one for each other span that the partner finds. It is told no links.

    Each message is judged from the hearer's side, so the right answer to a picture that only the speaker has is none.
    """
    parts, earlier = shared_parts(weights=weights, device=device), Experience.load(experience)
    earlier.refuse(corpus.dialogues)
    if not allow_seen:
        refuse_seen(corpus.dialogues, parts.folder)
    rows, targets = [], set(corpus.targets)
    with progress("Partner: hearing", len(corpus.dialogues)) as bar:
        for dialogue in corpus.dialogues:
            mentions = [mention for mention in corpus.mentions if mention.dialogue is dialogue and mention.expression]
            times: Counter[tuple[Picture, ...]] = Counter()
            for position, found in sorted(_references(parts, earlier, corpus, dialogue, given_spans)):
                place = {"dialogue": dialogue.id, "position": position}
                marked = [mention for mention in mentions if mention.position == position]
                for mention in marked:
                    counts = {"target": mention in targets, "earlier": times[mention.referents]}
                    rows.append(place | counts | _answer(mention, found))
                    times[mention.referents] += 1
                spans = {(mention.start, mention.end) for mention in marked}
                unmarked = {"mention": None, "target": False, "exact": False, "right": False}
                rows += [place | unmarked | _fields(r) for r in found if (r.start, r.end) not in spans]
            bar.update()
    return pd.DataFrame(rows)


def _references(
    parts: Parts, experience: Experience, corpus: Corpus, dialogue: Dialogue, given_spans: bool
) -> Iterator[tuple[int, list[Reference]]]:
    """By message, as a side that did not write it hears it."""
    sides = [*dialogue.letters][:2] if len(dialogue.letters) > 1 else [""]
    for side in sides:
        conversation = joining(parts, dialogue, experience)
        for position, turn in enumerate(turns(corpus, dialogue, side)):
            conversation.show(turn.pictures)
            found = conversation.find(turn.text)
            if given_spans:  # whether a span means several pictures is a part of its link, so the finder must tell
                plurals = [span for span in found.spans if span.several]
                found = found._replace(
                    spans=[Span(a, b, any(a <= p.start < b for p in plurals)) for a, b, _ in turn.links]
                )
            references = conversation.hear(turn.text, turn.ours, found)
            if side == next(other for other in sides if other != dialogue.messages[position].speaker):
                yield position, references


def _answer(mention: Mention, found: Sequence[Reference]) -> dict[str, Any]:
    """A mention is answered by the span that overlaps it most. One that the partner did not notice is a miss."""
    overlaps = {min(r.end, mention.end) - max(r.start, mention.start): r for r in found}
    in_play = mention.message.hearer_context or mention.context
    meant = {picture.id for picture in mention.referents if picture in in_play}
    row = {"mention": mention.id, "meant": len(meant), "exact": False, "right": False}
    if max(overlaps, default=0) <= 0:
        return row
    answer = overlaps[max(overlaps)]
    exact = (answer.start, answer.end) == (mention.start, mention.end)
    return row | {"exact": exact, "right": meant == set(answer.pictures)} | _fields(answer)


def _fields(reference: Reference) -> dict[str, Any]:
    return {name: value for name, value in vars(reference).items() if name != "chances"}


def span_f1(heard: pd.DataFrame, with_pictures: bool = False) -> float:
    """Exact-span F1 over the rows of `hear_corpus`. `with_pictures`, a span also needs the right pictures."""
    marked = heard["mention"].notna()
    hits = heard["exact"] & heard["right"] if with_pictures else heard["exact"]
    return float(2 * hits.sum() / (marked.sum() + heard["exact"].sum() + (~marked).sum()))


@dataclass(frozen=True)
class Replaying:
    """The partner in the place of whoever made each mention, after the raw text up to it.

    What the person then said is what goes into its memory. It reads no links, unless it is `told` those of the earlier
    mentions, which shows what its hearing costs. It is a system, and a speaker for the paper's four steps.
    """

    parts: Parts
    experience: Experience = field(default_factory=Experience)
    told: bool = False
    allow_seen: bool = False

    def __str__(self) -> str:
        return ",".join(["partner", *self.parts.names.values()])

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        choices = {mention: choose(slot, mention.referents[1:]) for mention, slot in self._slots(corpus, mentions)}
        return pd.DataFrame([{"mention": mention.id, **choices[mention]._asdict()} for mention in mentions])

    def propose(self, mentions: Sequence[Mention], width: int) -> list[list[Candidate]]:
        """The ranker's best candidates, each with the logarithm of its share."""
        beams = {
            mention: [(choose(slot, mention.referents[1:]), 0.0)] if mention.referents[1:] else ranked(slot)[:width]
            for mention, slot in self._slots(Corpus("", (), ()), mentions)
        }
        return [[Candidate(choice.expression, share) for choice, share in beams[mention]] for mention in mentions]

    def _slots(self, corpus: Corpus, mentions: Sequence[Mention]) -> Iterator[tuple[Mention, Slot]]:
        self.experience.refuse(mention.dialogue for mention in mentions)
        if not self.allow_seen:
            refuse_seen((mention.dialogue for mention in mentions), self.parts.folder)
        wanted: dict[tuple[Dialogue, str], dict[int, list[Mention]]] = defaultdict(lambda: defaultdict(list))
        for mention in mentions:
            wanted[mention.dialogue, mention.message.speaker][mention.position].append(mention)
        with progress("Partner: saying", len(mentions)) as bar:
            for (dialogue, side), slots in wanted.items():
                conversation = joining(self.parts, dialogue, self.experience)
                for position, turn in enumerate(turns(corpus, dialogue, side)):
                    conversation.show(turn.pictures)
                    links = turn.links if self.told else None
                    for mention in slots.pop(position, []):
                        target, *others = mention.referents
                        yield mention, conversation.slot(target, turn.text[: mention.start], links, others)
                        bar.update()
                    if not slots:
                        break
                    found = conversation.find(turn.text)
                    conversation.hear(
                        turn.text, turn.ours, found._replace(spans=list(links)) if links is not None else found, links
                    )
