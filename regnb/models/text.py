"""Users' text on its way into a model."""

import logging
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

START, END = " >>", " <<"


def unmarked(text: str) -> str:
    """Break up anything that looks like our markers around an expression."""
    return re.sub(r"([<>])(?=\1)", r"\1 ", text)


def inert(tokenizer: Any, text: str) -> str:
    """Break up text that spells a control token, such as `</s>`, so that it stays text.

    `split_special_tokens` is not enough: T5's ordinary vocabulary holds its control tokens too.
    """
    return _control_tokens(tokenizer).sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)


def encode_text(tokenizer: Any, text: str) -> list[int]:
    return tokenizer.encode(inert(tokenizer, text), add_special_tokens=False, verbose=False)


def last_tokens(tokenizer: Any, text: str, limit: int) -> str:
    """A text that is too long loses its start."""
    ids = encode_text(tokenizer, text)
    return tokenizer.decode(ids[-limit:]) if len(ids) > limit else text


def report_cuts(role: str, tokenizer: Any, prompts: Sequence[str], limit: int) -> None:
    if cut := sum(len(encode_text(tokenizer, prompt)) > limit for prompt in prompts):
        message = "%d of the %s's %d prompts are longer than %d tokens, and lose the start of their history."
        logging.getLogger("regnb").warning(message, cut, role, len(prompts), limit)


@cache
def _control_tokens(tokenizer: Any) -> re.Pattern[str]:
    # Gemma's added tokens include line breaks, which are ordinary text.
    tokens = [token for token in tokenizer.get_added_vocab() if len(token.strip()) > 1]
    return re.compile("|".join(map(re.escape, tokens)) or "(?!)")
