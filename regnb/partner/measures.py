"""The partner on a corpus whose mentions are marked: how well it hears them, and what it would say in their place."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from regnb.corpus import Corpus, Dialogue, Mention, Picture
from regnb.partner.finder import Span
from regnb.partner.hearing import Reference
from regnb.partner.parts import Parts, shared_parts
from regnb.partner.replay import turns
from regnb.partner.shipped import refuse_seen
from regnb.progress import progress


def hear_corpus(
    corpus: Corpus, given_spans: bool = False, *, device: str = "auto", allow_seen: bool = False
) -> pd.DataFrame:
    """A row for each marked mention, and one for each other span that the partner finds. It is told no links.

    Each message is judged from the hearer's side, so the right answer to a picture that only the speaker has is none.
    """
    if not allow_seen:
        refuse_seen(corpus.dialogues)
    return heard_by(shared_parts(device, None), corpus, given_spans)


def heard_by(parts: Parts, corpus: Corpus, given_spans: bool = False) -> pd.DataFrame:
    rows, targets = [], set(corpus.targets)
    with progress("Partner: hearing", len(corpus.dialogues)) as bar:
        for dialogue in corpus.dialogues:
            mentions = [mention for mention in corpus.mentions if mention.dialogue is dialogue and mention.expression]
            times: Counter[tuple[Picture, ...]] = Counter()
            for position, found in sorted(_references(parts, corpus, dialogue, given_spans).items()):
                place = {"dialogue": dialogue.id, "position": position}
                marked = [mention for mention in mentions if mention.position == position]
                for mention in marked:
                    counts = {"target": mention in targets, "earlier": times[mention.referents]}
                    rows.append(place | counts | _answer(mention, found))
                    times[mention.referents] += 1
                spans = {(mention.start, mention.end) for mention in marked}
                unmarked = {"mention": None, "target": False, "exact": False, "right": False}
                rows += [place | unmarked | asdict(r) for r in found if (r.start, r.end) not in spans]
            bar.update()
    return pd.DataFrame(rows)


def _references(parts: Parts, corpus: Corpus, dialogue: Dialogue, given_spans: bool) -> dict[int, list[Reference]]:
    """By message, as a side that did not write it hears it."""
    heard = {}
    for side in [*dialogue.letters][:2] if len(dialogue.letters) > 1 else [""]:
        hearer = parts.hearer()
        for position, turn in enumerate(turns(corpus, dialogue, side)):
            hearer.show(turn.pictures)
            spans = hearer.find(turn.text)
            if given_spans:  # whether a span means several pictures is a part of its link, so the finder must tell
                plurals = [span for span in spans if span.several]
                spans = [Span(a, b, any(a <= plural.start < b for plural in plurals)) for a, b, _ in turn.links]
            found = hearer.hear(turn.text, turn.ours, spans)
            if not turn.ours:
                heard[position] = found
    return heard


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
    return row | {"exact": exact, "right": meant == set(answer.pictures)} | asdict(answer)


def span_f1(heard: pd.DataFrame, with_pictures: bool = False) -> float:
    """Exact-span F1 over the rows of `hear_corpus`. `with_pictures`, a span also needs the right pictures."""
    marked = heard["mention"].notna()
    hits = heard["exact"] & heard["right"] if with_pictures else heard["exact"]
    return float(2 * hits.sum() / (marked.sum() + heard["exact"].sum() + (~marked).sum()))


def say_corpus(corpus: Corpus, mentions: Sequence[Mention], parts: Parts, told: bool = False) -> pd.DataFrame:
    """The partner's words for each mention, after the raw text up to it, on the side of whoever made it.

    What the person then said is what goes into its memory. Only if it is `told` does it read the earlier links.
    """
    wanted: dict[tuple[Dialogue, str], dict[int, list[Mention]]] = defaultdict(lambda: defaultdict(list))
    for mention in mentions:
        wanted[mention.dialogue, mention.message.speaker][mention.position].append(mention)
    choices = {}
    with progress("Partner: saying", len(mentions)) as bar:
        for (dialogue, side), slots in wanted.items():
            hearer = parts.hearer()
            for position, turn in enumerate(turns(corpus, dialogue, side)):
                hearer.show(turn.pictures)
                links = turn.links if told else None
                for mention in slots.pop(position, []):
                    choices[mention] = parts.slot(hearer, turn.text[: mention.start], links).choose(mention.referents)
                    bar.update()
                if not slots:
                    break
                hearer.hear(turn.text, turn.ours, None if links is None else list(links), links)
    return pd.DataFrame([{"mention": mention.id, **choices[mention]._asdict()} for mention in mentions])
