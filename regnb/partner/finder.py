"""Finding the mentions in a message, with a small text encoder that tags each token."""

import hashlib
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from regnb.models.checkpoint import Checkpoint
from regnb.models.text import inert
from regnb.partner.shipped import SHIPPED, read_card
from regnb.records.cache import Cache

OUTSIDE, ONE, SEVERAL, INSIDE = TAGS = range(4)
HISTORY = 24  # tokens of the earlier messages
PIECE = 160  # tokens of a message that are read at once
# Emoji are not in the encoder's vocabulary, and would take the word that they touch with them. They count
# as a full stop, and so does the end of a line.
SYMBOL = re.compile(r"[^\w\s!-~’“”]|\n")
WORDS = re.compile(r"[\"“(]?\w(?:.*\w)?[\"”)]?", re.DOTALL)
PLURAL = re.compile(r"\ws\b|\d|\b(?:both|the[ym]|their|th[eo]se|rest|remaining|two|three|four|five|all$)\b", re.I)
DANGLING = re.compile(r"(?:(?:^|\s+)(?:and|or|but|with|of|the|a))+\W*$", re.IGNORECASE)


class Span(NamedTuple):
    start: int
    end: int
    several: bool = False


class Tagger(torch.nn.Module):
    """A token sees its own message and the earlier ones, so one pass can train on a whole stretch of dialogue."""

    def __init__(self, base: Checkpoint) -> None:
        super().__init__()
        self.tokenizer = base.load(transformers.AutoTokenizer)
        self.encoder = base.load_model(transformers.AutoModel)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(TAGS), device=self.encoder.device)

    def read(self, text: str) -> Any:
        """The tokens of a message, with their offsets."""
        plain = SYMBOL.sub(".", text)
        if inert(self.tokenizer, plain) != plain:
            plain = plain.replace("[", "(")
        return self.tokenizer(plain, add_special_tokens=False, return_offsets_mapping=True, verbose=False)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """[rows, tokens] of messages that each end in a separator, to [rows, tokens, tags]."""
        ids = ids.to(self.encoder.device)
        ends = ids == self.tokenizer.sep_token_id
        message = ends.cumsum(dim=1) - ends.long()
        unseen = message[:, None, :, None] < message[:, None, None, :]
        mask = torch.zeros(unseen.shape, device=ids.device).masked_fill(unseen, torch.finfo(torch.float32).min)
        return self.head(self.encoder(ids, attention_mask=mask).last_hidden_state)


class Finder:
    """`weights` holds how far training moved each weight from the base encoder's, in whole steps of a row's scale."""

    def __init__(self, folder: Path = SHIPPED, *, device: str = "auto", cache: str | Path | None = None) -> None:
        self.card, self._weights = read_card(folder / "finder.json"), folder / "finder.npz"
        self._base, self._cache = Checkpoint(self.card["model"], device, "float32"), Cache(cache)

    def find(self, text: str, earlier: Sequence[str] = ()) -> list[Span]:
        """The mentions in `text`, in order."""
        if not text.strip():
            return []
        [spans] = self._cache.map("Finder", self._identity, [[list(earlier[-3:]), text]], self._tag, 1)
        return [Span(*span) for span in spans]

    @cached_property
    def _identity(self) -> list[Any]:
        return [self._base.identity, hashlib.sha256(self._weights.read_bytes()).hexdigest(), HISTORY, PLURAL.pattern]

    @cached_property
    def tagger(self) -> Tagger:
        tagger = Tagger(self._base)
        state = tagger.state_dict()
        with np.load(self._weights) as stored:
            for name in state.keys() & stored.keys():
                change = torch.from_numpy(stored[name] * stored[f"{name}.scale"]).to(state[name])
                state[name].copy_(change if name.startswith("head") else state[name] + change)
        return tagger.eval()

    @torch.inference_mode()
    def _tag(self, items: list[Any]) -> list[list[Span]]:
        [(earlier, text)] = items
        tagger, separator = self.tagger, self.tagger.tokenizer.sep_token_id
        history = [token for message in earlier for token in (*tagger.read(message).input_ids, separator)]
        before, tokens = [tagger.tokenizer.cls_token_id, *history[-HISTORY:]], tagger.read(text)
        pieces = [tokens.input_ids[start : start + PIECE] for start in range(0, len(tokens.input_ids), PIECE)]
        logits = [tagger(torch.tensor([[*before, *piece, separator]]))[0, len(before) : -1] for piece in pieces]
        return [_spans(text, tokens, torch.cat(logits).log_softmax(dim=1).cpu().numpy()) if logits else []]


def _spans(text: str, tokens: Any, logprobs: np.ndarray) -> list[Span]:
    """The likeliest tags that mark whole words."""
    words = [tokens.word_to_chars(word) for word in dict.fromkeys(tokens.word_ids())]
    firsts = [tokens.word_to_tokens(word).start for word in dict.fromkeys(tokens.word_ids())]
    spans: list[Span] = []
    for word, tag in zip(words, best_tags(logprobs[firsts]), strict=True):
        if tag == INSIDE:
            spans[-1] = spans[-1]._replace(end=word.end)
        elif tag != OUTSIDE:
            spans.append(Span(word.start, word.end, tag == SEVERAL))
    return [trim for span in spans if (trim := _trimmed(text, span))]


def _trimmed(text: str, span: Span) -> Span | None:
    """Without the punctuation around it, or a last word that leads on to something else."""
    dangling = DANGLING.search(text, span.start, span.end)
    found = WORDS.search(text, span.start, dangling.start() if dangling else span.end)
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
