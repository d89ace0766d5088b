"""Finding the mentions in a message, and what the message does, with a small text encoder that tags each token."""

import hashlib
import re
import threading
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from regnb.models.chat import inert
from regnb.models.checkpoint import Checkpoint
from regnb.models.devices import inference
from regnb.partner.english import NO_WORDS, PLURAL
from regnb.records.cache import Cache

OUTSIDE, ONE, SEVERAL, INSIDE = TAGS = range(4)
HISTORY = 24  # tokens of the earlier messages
PIECE, MARGIN = 160, 40  # tokens of a message that are read at once, and how many of them at a seam are only context
SURE = 0.5  # the chance from which a message counts as doing anything but mention
ACCENTS = "\u0300-\u036f"
# Emoji are not in the encoder's vocabulary, and would take the word that they touch with them. They count
# as a full stop, and so does the end of a line.
SYMBOL = re.compile(rf"[^\w\s!-~{ACCENTS}]|\n")
STRAIGHT = str.maketrans("‘’“”", "''\"\"")
WORDS = re.compile(rf"[\"“(]?\w(?:.*[\w{ACCENTS}])?[\"”)]?", re.DOTALL)
DANGLING = re.compile(r"(?:(?:^|\s+)(?:and|or|but|with|of|the|a))+\W*$", re.IGNORECASE)


class Act(IntEnum):
    """What a message does, beside mentioning pictures. It is the tag of the separator that ends the message."""

    PLAIN = 0
    CHAT = 1
    YES = 2
    NO = 3
    WRONG = 4
    PUZZLED = 5
    MORE = 6
    """It adds to a description: "he has a backpack"."""


class Span(NamedTuple):
    start: int
    end: int
    several: bool = False


class Found(NamedTuple):
    spans: list[Span]
    act: Act = Act.PLAIN


class Tagger(torch.nn.Module):
    """A token sees its own message and the earlier ones, so one pass can train on a whole stretch of dialogue."""

    def __init__(self, base: Checkpoint) -> None:
        super().__init__()
        self.tokenizer = base.load(transformers.AutoTokenizer)
        self.encoder = base.load_model(transformers.AutoModel)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(TAGS) + len(Act), device=self.encoder.device)

    def read(self, text: str) -> Any:
        """The tokens of a message, with their offsets."""
        plain = SYMBOL.sub(".", NO_WORDS.sub(lambda found: ".".ljust(len(found[0])), text).translate(STRAIGHT))
        if inert(self.tokenizer, plain) != plain:
            plain = plain.replace("[", "(")
        return self.tokenizer(plain, add_special_tokens=False, return_offsets_mapping=True, verbose=False)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """[rows, tokens] of messages that each end in a separator, to [rows, tokens, tags and then acts]."""
        ids = ids.to(self.encoder.device)
        ends = ids == self.tokenizer.sep_token_id
        message = ends.cumsum(dim=1) - ends.long()
        unseen = message[:, None, :, None] < message[:, None, None, :]
        mask = torch.zeros(unseen.shape, device=ids.device).masked_fill(unseen, torch.finfo(torch.float32).min)
        return self.head(self.encoder(ids, attention_mask=mask).last_hidden_state)


class Finder:
    """`weights` holds how far training moved each weight from the base encoder's, in whole steps of a row's scale."""

    def __init__(self, base: Checkpoint, weights: Path, cache: Cache) -> None:
        self.base, self._weights, self._cache, self._lock = base, weights, cache, threading.Lock()

    def find(self, text: str, earlier: Sequence[str] = ()) -> Found:
        """The mentions in `text` in order, and its act."""
        if not re.search(r"[\w?]", NO_WORDS.sub("", text)):
            return Found([], Act.CHAT)
        with self._lock:
            [(spans, acts)] = self._cache.map(
                "Finder: tags", self._identity, [[list(earlier[-3:]), text]], self._tag, 1
            )
        act = Act(int(np.argmax(acts)) if max(acts) > SURE else Act.PLAIN)
        return Found([trim for span in spans if act != Act.CHAT and (trim := _trimmed(text, Span(*span)))], act)

    @cached_property
    def _identity(self) -> list[Any]:
        weights = hashlib.sha256(self._weights.read_bytes()).hexdigest()
        return [self.base.identity, weights, HISTORY, PIECE, MARGIN, NO_WORDS.pattern]

    @cached_property
    def tagger(self) -> Tagger:
        tagger = Tagger(self.base)
        state = tagger.state_dict()
        with np.load(self._weights) as stored:
            for name in state.keys() & stored.keys():
                change = torch.from_numpy(stored[name] * stored[f"{name}.scale"]).to(state[name])
                if name.startswith("head"):  # the finder of partner card 1 has no rows for acts, so it finds none
                    state[name].zero_()
                state[name][: len(change)] += change
        return tagger.eval()

    @inference()
    def _tag(self, items: list[Any]) -> list[tuple[list[Span], list[float]]]:
        [(earlier, text)] = items
        tagger, separator = self.tagger, self.tagger.tokenizer.sep_token_id
        history = [token for message in earlier for token in (*tagger.read(message).input_ids, separator)]
        before, tokens = [tagger.tokenizer.cls_token_id, *history[-HISTORY:]], tagger.read(text)
        ids, step, rows, acts = tokens.input_ids, PIECE - 2 * MARGIN, [], []
        for start in range(0, max(1, len(ids) - 2 * MARGIN), step):
            logits = tagger(torch.tensor([[*before, *ids[start : start + PIECE], separator]]))[0, len(before) :]
            rows.append(
                logits[MARGIN if start else 0 : PIECE - MARGIN if start + PIECE < len(ids) else -1, : len(TAGS)]
            )
            acts.append(logits[-1, len(TAGS) :].softmax(dim=0).tolist())
        return [(_spans(tokens, torch.cat(rows).log_softmax(dim=1).cpu().numpy()), acts[0])]


def _spans(tokens: Any, logprobs: np.ndarray) -> list[Span]:
    """The likeliest tags that mark whole words."""
    firsts = {word: place for place, word in reversed(list(enumerate(tokens.word_ids())))}
    spans: list[Span] = []
    for word, tag in zip(sorted(firsts), best_tags(logprobs[sorted(firsts.values())]), strict=True):
        start, end = tokens.word_to_chars(word)
        if tag == INSIDE:
            spans[-1] = spans[-1]._replace(end=end)
        elif tag != OUTSIDE:
            spans.append(Span(start, end, tag == SEVERAL))
    return spans


def _trimmed(text: str, span: Span) -> Span | None:
    """Without the punctuation around it, or a last word that leads on to something else."""
    end = re.compile(f"[{ACCENTS}]*").match(text, span.end).end()  # type: ignore[union-attr]
    dangling = DANGLING.search(text, span.start, end)
    found = WORDS.search(text, span.start, dangling.start() if dangling else end)
    return Span(*found.span(), span.several and bool(PLURAL.search(found[0]))) if found else None


def best_tags(logprobs: np.ndarray) -> list[int]:
    """Viterbi over [words, tags], where the only rule is that a mention begins before it goes on."""
    closed: tuple[float, list[int]] = (0.0, [])
    opened: tuple[float, list[int]] = (-np.inf, [])
    for row in logprobs.tolist():
        score, tags = max(closed, opened)
        begun = (score + np.logaddexp(row[ONE], row[SEVERAL]), [*tags, ONE if row[ONE] >= row[SEVERAL] else SEVERAL])
        opened = max(begun, (opened[0] + row[INSIDE], [*opened[1], INSIDE]))
        closed = (score + row[OUTSIDE], [*tags, OUTSIDE])
    return max(closed, opened)[1]
