"""Training the finder on marked dialogues, PhotoBook's automatic links and made-up chat."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from regnb.corpus import Corpus, Mention
from regnb.partner.english import content
from regnb.partner.models.finder import INSIDE, ONE, OUTSIDE, SEVERAL, TAGS, Act, Tagger
from regnb.partner.training.made_up import UNKNOWN, Chat, Marked
from regnb.progress import progress

ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
STRETCH, BATCH, LEVELS = 64, 5, 7
MADE_UP, LINKED = 2600, 350  # messages in each epoch

# PhotoBook links only descriptions, and not all of those, so it says nothing about these words.
UNLINKED = re.compile(r"\b((?:that|this|the|your) (?:\w+ )?one|that|it|its|him|her|he|she|they|them|those)\b", re.I)
# No corpus marks acts. These openings label its plain cases, and leave those that could be anything unlabelled.
OPENINGS = {
    UNKNOWN: re.compile(r".*\b(?:other one|meant?|wrong|which)\b|\W*(?:and |but )?(?:it|s?he|they|ok\w*|with)\b", re.I),
    Act.YES: re.compile(r"\W*(?:y[eu][sap]h?|agreed?|sure|exactly)\b", re.I),
    Act.NO: re.compile(r"\W*(?:no|nope|nah)\b", re.I),
}

Row = tuple[list[int], list[int], list[int]]
"""A stretch of dialogue: its tokens, their tags, and the act at each separator."""


def train_tagger(tagger: Tagger, agos: Corpus, photobook: Corpus, chains: Corpus, epochs: int, rate: float) -> None:
    """Each epoch has all of AGOS, half of PhotoBook's marked games, and fresh draws of the rest."""
    chooser = random.Random(epochs)
    torch.manual_seed(0)
    said = [*agos.targets * 6, *chains.targets]  # AGOS has the names that are parts of sentences
    names = [m.expression for m in said if len(m.expression.split()) < 13 and content(m.expression)]
    chat, linked = Chat([name for name in names if "?" not in name], chooser), list(_exchanges(chains))
    whole, partly = _marked(agos, partly=False), _marked(photobook, partly=True)
    batches = []
    for _ in range(epochs):
        real = [*whole, *chooser.sample(partly, len(partly) // 2), sum(chooser.sample(linked, LINKED), [])]
        dialogues = [[chat.with_remark(message, 0.06) for message in dialogue] for dialogue in real]
        dialogues.append([chat.message() for _ in range(MADE_UP)])
        rows = sorted((row for d in dialogues for row in _stretches(tagger, d, chooser)), key=lambda row: len(row[0]))
        own = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
        batches += chooser.sample(own, len(own))
    _descend(tagger, batches, rate)


def save_tagger(tagger: Tagger, base: Tagger, path: Path) -> None:
    """A matrix's change is rounded to 15 levels a row, which compress to about three bits a weight."""
    stored: dict[str, Any] = {}
    before = base.state_dict()
    for name, after in tagger.state_dict().items():
        change = (after if name.startswith("head") else after - before[name]).numpy()
        if change.any():
            levels = LEVELS if change.ndim == 2 and not name.startswith("head") else 127
            scale = np.abs(change).max(axis=-1, keepdims=True).clip(min=1e-12) / levels
            stored |= {name: (change / scale).round().astype(np.int8), f"{name}.scale": scale}
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, **stored)


def _marked(corpus: Corpus, partly: bool) -> list[list[Marked]]:
    mentions = defaultdict(list)
    for mention in corpus.mentions:
        mentions[mention.dialogue, mention.position].append(mention)
    return [[_mark(m.text, mentions[d, n], partly) for n, m in enumerate(d.messages)] for d in corpus.dialogues]


def _mark(text: str, mentions: Sequence[Mention], partly: bool) -> Marked:
    def outside(text: str) -> list[tuple[str, int]]:
        parts = UNLINKED.split(text) if partly else [text]
        return [(part, UNKNOWN if n % 2 else OUTSIDE) for n, part in enumerate(parts)]

    pieces, place = [], 0
    for mention in sorted(mentions, key=lambda m: (m.start, -m.end)):
        if mention.start >= place:
            # The links that are no targets are answers and afterthoughts, and their derived spans are rough.
            begins = UNKNOWN if not mention.scored else SEVERAL if len(mention.referents) > 1 else ONE
            pieces += [*outside(text[place : mention.start]), (mention.expression, begins)]
            place = mention.end
    other = Act.PLAIN if mentions else UNKNOWN
    return Marked(pieces + outside(text[place:]), next((a for a, p in OPENINGS.items() if p.match(text)), other))


def _exchanges(chains: Corpus) -> Iterator[list[Marked]]:
    """A description and a common answer, which is a yes if those who gave it mostly had the picture."""
    answered, had = [], Counter[str]()
    for mention in chains.targets:
        for answer in mention.dialogue.messages[mention.position + 1 : mention.position + 2]:
            if answer.speaker != mention.message.speaker:
                answered.append((mention, answer.text))
                had[answer.text.lower()] += 1 if mention.target in answer.context else -1
    for mention, text in answered:
        if abs(lead := had[text.lower()]) > 2:
            marked = _mark(text, [], partly=True)._replace(act=Act.YES if lead > 0 else Act.NO)
            yield [_mark(mention.message.text, [mention], partly=True), marked]


def _stretches(tagger: Tagger, dialogue: Sequence[Marked], chooser: random.Random) -> list[Row]:
    rows: list[Row] = []
    room = chooser.randrange(STRETCH)
    for message, act in dialogue:
        tokens = tagger.read("".join(text for text, _ in message))
        pieces = [(number, begins) for number, (text, begins) in enumerate(message) for _ in text]
        starts = [pieces[start] for start, _ in tokens.offset_mapping]
        tags = [
            INSIDE if piece == before and piece[1] in (ONE, SEVERAL) else piece[1]
            for before, piece in zip([None, *starts], starts, strict=False)
        ]
        # Some messages open a row, as a conversation's first has no history.
        if not rows or len(rows[-1][0]) + len(tags) >= room:
            room = STRETCH if rows else room
            rows.append(([tagger.tokenizer.cls_token_id], [UNKNOWN], [UNKNOWN]))
        own = [*tokens.input_ids, tagger.tokenizer.sep_token_id], [*tags, UNKNOWN], [*[UNKNOWN] * len(tags), act]
        for column, values in zip(rows[-1], own, strict=True):
            column.extend(values)
    return rows


def _descend(tagger: Tagger, batches: Sequence[Sequence[Row]], rate: float) -> None:
    tagger.encoder.embeddings.requires_grad_(False)
    groups = [{"params": tagger.encoder.encoder.parameters()}, {"params": tagger.head.parameters(), "lr": 10 * rate}]
    optimiser = torch.optim.AdamW(groups, lr=rate, weight_decay=0.0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 25, 1 - step / len(batches)))
    tagger.train()
    with progress("Finder: training", len(batches)) as bar:
        for batch in batches:
            ids, tags, acts = (
                pad_sequence(list(map(torch.tensor, column)), batch_first=True, padding_value=padding)
                for column, padding in zip(zip(*batch, strict=True), (0, UNKNOWN, UNKNOWN), strict=True)
            )
            logits = tagger(ids).flatten(0, 1)
            loss = cross_entropy(logits[:, : len(TAGS)], tags.flatten(), reduction="sum")
            loss += 3 * cross_entropy(logits[:, len(TAGS) :], acts.flatten(), reduction="sum")  # one for many tokens
            (loss / (BATCH * STRETCH)).backward()
            torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            bar.update()
    tagger.eval()
