"""Users' text on its way into a model."""

import re
from functools import cache
from typing import Any

START, END = " >>", " <<"


def unmarked(text: str) -> str:
    """Break up anything that looks like our markers around an expression."""
    return re.sub(r"([<>])(?=\1)", r"\1 ", text)


def encode_text(tokenizer: Any, text: str) -> list[int]:
    """Tokenise so that text which spells a control token, such as `</s>`, stays text.

    `split_special_tokens` is not enough: T5's ordinary vocabulary holds its control tokens too.
    """
    spaced = _control_tokens(tokenizer).sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)
    return tokenizer.encode(spaced, add_special_tokens=False, verbose=False)


@cache
def _control_tokens(tokenizer: Any) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, tokenizer.get_added_vocab())))
